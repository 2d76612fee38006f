"""Column and key names, as people spell them."""

from pipeline.words import words_of


def name_key(name: str) -> str:
    """The same for `User ID`, `userId` and `user_id`."""
    return "".join(words_of(name))
