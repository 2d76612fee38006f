"""The metric seam: from answers, with their examples, to a value for each."""
