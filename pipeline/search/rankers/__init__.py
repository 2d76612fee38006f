"""The systems that rank by words and counts, the same for every user."""
