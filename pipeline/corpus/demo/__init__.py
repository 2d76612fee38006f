"""A seeded, synthetic corpus in Amazon's raw formats."""
