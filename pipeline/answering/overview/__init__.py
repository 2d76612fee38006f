"""What customers say about a product: its aspects, and who is for and against each."""
