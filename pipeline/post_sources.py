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


def listing_texts(
    title: str | None, description: list[str], features: list[str]
) -> list[tuple[Source, str]]:
    return [
        (Source.TITLE, title or ""),
        *((Source.DESCRIPTION, text) for text in description),
        *((Source.FEATURE, text) for text in features),
    ]
