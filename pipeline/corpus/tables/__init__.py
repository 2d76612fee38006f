"""A user's own tables of answers, reviews and products."""
