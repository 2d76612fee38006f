"""Known-item queries: a product's title, as someone who wants that product might type it."""

import math
from collections.abc import Callable
from random import Random
from string import ascii_lowercase

FEWEST_WORDS, SHORTEST_MISTYPED = 3, 4


def whole(title: str, rng: Random) -> str | None:
    return title


def shortened(title: str, rng: Random) -> str | None:
    """The first half of its words, and at least three. None if that is the whole title."""
    words = [word for word in title.split() if any(map(str.isalnum, word))]
    kept = max(FEWEST_WORDS, math.ceil(len(words) / 2))
    return " ".join(words[:kept]) if kept < len(words) else None


def mistyped(title: str, rng: Random) -> str | None:
    """In one word of four letters or more, a letter is dropped, added, changed or swapped."""
    words = title.split()
    long = [n for n, word in enumerate(words) if word.isalpha() and len(word) >= SHORTEST_MISTYPED]
    if not long:
        return None
    chosen = rng.choice(long)
    word = words[chosen] = words[chosen].lower()
    while words[chosen] == word:
        place, letter = rng.randrange(len(word)), rng.choice(ascii_lowercase)
        head, tail = word[:place], word[place:]
        slips = [tail[1:], letter + tail, letter + tail[1:], tail[1:2] + tail[:1] + tail[2:]]
        words[chosen] = head + rng.choice(slips)
    return " ".join(words)


FORMS: dict[str, Callable[[str, Random], str | None]] = {
    "whole": whole,
    "shortened": shortened,
    "mistyped": mistyped,
}
