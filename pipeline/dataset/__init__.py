"""From clean tables to examples: filter, split, chunk, retrieve, vectorize."""
