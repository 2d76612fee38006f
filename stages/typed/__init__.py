"""The stages of the benchmark of typed queries."""
