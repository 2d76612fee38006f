"""Queries as shoppers type them: the benchmark of a store's search, and its weights."""
