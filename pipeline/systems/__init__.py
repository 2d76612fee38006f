"""The system seam: from a question, facts and history, as text, to an answer."""
