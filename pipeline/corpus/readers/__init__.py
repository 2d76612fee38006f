"""The reader seam: from the files in `data.source` to the standard tables."""
