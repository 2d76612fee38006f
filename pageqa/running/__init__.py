"""`pageqa run`: DVC decides what to run and records it, and Ray runs it."""
