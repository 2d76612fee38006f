"""Which explanations people prefer, and whether that can be predicted."""
