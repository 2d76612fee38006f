"""What BM25 matches: the words of each token, stemmed or not, and pairs of unspaced words."""

from functools import lru_cache
from itertools import pairwise

from pipeline.params import Section
from pipeline.text.words import is_unspaced, stem, words_of

_PAIR = "\x00"  # Joins a pair. Cleaning leaves none in a text.


class TermParams(Section):
    class Retrieve(Section):
        stemmer: str | None = None

    retrieve: Retrieve = Retrieve()


def terms_in(tokens: str, stemmer: str | None) -> list[str]:
    return [term for token in with_pairs(tokens).split() for term in terms_of(token, stemmer)]


def with_pairs(tokens: str) -> str:
    """A word of Chinese, Japanese or Thai is one character, and two together say far more."""
    if tokens.isascii():
        return tokens
    pairs = (pair for pair in pairwise(tokens.split()) if all(map(is_unspaced, pair)))
    return " ".join([tokens, *map(_PAIR.join, pairs)])


@lru_cache(200_000)
def terms_of(token: str, stemmer: str | None) -> tuple[str, ...]:
    if _PAIR in token:
        return ("".join(words_of(token)),)
    # With no stemmer, English tokens stay as they are, as in the paper. 3.5 is always one term.
    if token.isascii() and not (stemmer and token.islower()):
        return (token,)
    words = words_of(token)
    # Korean has spaces, but no stemmer, and joins particles to its words.
    syllables = [a + b for word in words if "가" <= word[0] <= "힣" for a, b in pairwise(word)]
    return (*(stem(word, stemmer) if stemmer else word for word in words), *syllables)
