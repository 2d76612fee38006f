"""Where a fact comes from. An answer names this, and a citation carries it."""

from enum import StrEnum


class Source(StrEnum):
    REVIEW = "review"
    ANSWER = "answer"  # A customer's, to another question.
    TITLE = "title"
    DESCRIPTION = "description"
    FEATURE = "feature"
    ATTRIBUTE = "attribute"
    UNKNOWN = "unknown"
