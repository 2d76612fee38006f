"""Queries, purchases, judgements and the product graph."""
