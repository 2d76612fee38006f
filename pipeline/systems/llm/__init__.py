"""`llm`: a language model behind an OpenAI-compatible endpoint, held to its evidence."""
