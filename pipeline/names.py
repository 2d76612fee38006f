"""Column and key names, as people spell them."""


def name_key(name: str) -> str:
    """The same for `User ID`, `userId` and `user_id`."""
    return "".join(filter(str.isalnum, name.casefold()))
