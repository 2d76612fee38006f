"""The learned model that says what a fact does for a question."""
