"""The pageqa library, with one folder for each step. docs/code.md is its map."""
