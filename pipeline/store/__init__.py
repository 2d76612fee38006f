"""A shop's products and posts in one folder, which can be updated while it answers."""
