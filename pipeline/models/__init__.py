"""The answer generators."""
