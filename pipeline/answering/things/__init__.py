"""The asker's own things: what "my console" means for this user."""
