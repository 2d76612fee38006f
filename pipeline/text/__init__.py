"""Words, tokens and sentences, the same for every step."""
