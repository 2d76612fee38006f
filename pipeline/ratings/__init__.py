"""Table 10 and Figure 1, which need people: blank sheets out, and filled ones back in."""
