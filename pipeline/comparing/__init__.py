"""Whether the scores of two revisions differ by more than chance."""
