"""Matching a free-text query with products' words, in a project or a store."""
