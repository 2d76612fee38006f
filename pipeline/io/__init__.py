"""Files: written whole, and read as CSV, Arrow or SQLite."""
