"""From Amazon's raw files to clean tables."""
