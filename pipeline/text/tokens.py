"""spaCy's English tokens, without building a Doc for every text.

spaCy splits each run of non-space characters on its own, so each distinct run goes through it
once. In a script without spaces, each character is a token. A *piece* is a token with the space
that follows it, so joining pieces gives the text back.
"""

import re
from collections.abc import Iterable
from functools import cache
from itertools import chain, pairwise
from typing import Any

from pipeline.text.words import is_unspaced, split_unspaced

# spaCy takes quadratic time over a long run of punctuation, so longer runs are cut first.
MAX_WORD_CHARS = 200
MAX_CACHED_WORDS = 500_000
_PLAIN_WORD = re.compile(r"([A-Za-z]*[a-z])([.,!?]?)")
_JOINS = [
    re.compile(r" (?=(?:n['’]t|['’](?:s|m|d|re|ve|ll)|[.,!?;:%)\]}…]+)(?: |$))"),
    re.compile(r"(?<=[(\[{$£€#]) "),
    re.compile(r"(?<=\w) (?=[-/] \w)|(?<=\w [-/]) (?=\w)"),
]
# What spaCy splits although there is no apostrophe.
_SPLIT_WORDS = re.compile(
    r"\b(?:(?:do|does|did|is|are|was|were|has|have|had|ca|wo|ai|could|would|should) nt"
    r"|(?:that|there|what|who|he|she) s|(?:you|they) (?:re|ve|ll|d)|i (?:m|ve|d)|it ll"
    r"|can not|gon na|got ta|\d+ (?:[kmgt]b|[kcm]?m|[km]?g|lb|ft|mph|[ap]m))\b"
)
_WIDE_MARKS = frozenset("。，、！？：；（）「」")
_QUOTED = re.compile(r'" ([^"]*) "')


class _Splitter(dict[str, tuple[str, ...]]):
    """A cache of each word's pieces. It is a dict, so that a hit runs no Python code."""

    def __init__(self) -> None:
        self._start_afresh()

    def __missing__(self, word: str) -> tuple[str, ...]:
        if len(self) >= MAX_CACHED_WORDS:
            self._start_afresh()
        runs = [word] if word.rstrip(".,") in self._exceptions else split_unspaced(word)
        if len(runs) > 1:  # A whole sentence, perhaps, which is not worth keeping.
            *tokens, last = (piece.rstrip() for run in runs for piece in self[run])
            return (*tokens, f"{last} ")
        starts = range(0, len(word), MAX_WORD_CHARS)
        parts = (word[start : start + MAX_WORD_CHARS] for start in starts)
        *tokens, last = chain.from_iterable(map(self._split, parts))
        pieces = (*tokens, f"{last} ")
        self[word] = pieces
        return pieces

    def _split(self, word: str) -> Iterable[str]:
        plain = _PLAIN_WORD.fullmatch(word)
        if plain and word not in self._exceptions and plain[1] not in self._exceptions:
            return filter(None, plain.groups())
        return (token.text for token in self._tokenizer(word))

    def _start_afresh(self) -> None:
        # Here, so that `import pageqa` need not wait for spaCy.
        import spacy
        from spacy.tokenizer import Tokenizer
        from spacy.vocab import Vocab

        self.clear()
        english: Any = spacy.blank("en").tokenizer
        affixes = english.prefix_search, english.suffix_search, english.infix_finditer
        self._exceptions = english.rules
        # A bare Vocab works out no word shapes or flags, which nothing here reads.
        self._tokenizer = Tokenizer(Vocab(), english.rules, *affixes, url_match=english.url_match)


@cache
def splitter() -> _Splitter:
    return _Splitter()


class _Lines(dict[str, str]):
    """As `_Splitter`, but of each word's token line."""

    def __missing__(self, word: str) -> str:
        if len(self) >= MAX_CACHED_WORDS:
            self.clear()
        line = token_line(splitter()[word])
        if len(word) <= MAX_WORD_CHARS:
            self[word] = line
        return line


_LINES = _Lines()


def tokens_of(text: str) -> str:
    """The token line of the text's pieces, without making them."""
    return " ".join(map(_LINES.__getitem__, text.split()))


def pieces_of(text: str) -> list[str]:
    return list(chain.from_iterable(map(splitter().__getitem__, text.split())))


def token_line(pieces: Iterable[str]) -> str:
    """The tokens, lower-cased and joined by single spaces."""
    return " ".join(pieces).replace("  ", " ").rstrip().lower()


def detokenise(tokens: Iterable[str]) -> str:
    """For scoring too, as ROUGE counts "does n't" as other words than "doesn't"."""
    text = " ".join(tokens)
    if not text.isascii():
        text = _join_unspaced(text.split(" "))
    for join in _JOINS:
        text = join.sub("", text)
    text = _SPLIT_WORDS.sub(lambda word: word[0].replace(" ", ""), text)
    return _QUOTED.sub(r'"\1"', text)


def _join_unspaced(tokens: list[str]) -> str:
    is_tight = [is_unspaced(token) or token in _WIDE_MARKS for token in tokens]
    gaps = ("" if all(pair) else " " for pair in pairwise(is_tight))
    return tokens[0] + "".join(gap + token for gap, token in zip(gaps, tokens[1:], strict=True))
