"""The generators of `models/`, as systems."""
