"""What a word is, in any script. Retrieval, the leak guards, the metrics and search share this.

A word is a run of letters, their marks and digits. In a script that is written without spaces,
each character is a word, as in Unicode's default segmentation (UAX #29).
"""

import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from string import ascii_lowercase
from typing import Any

_UNSPACED = (
    r"[[\p{Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Line_Break=Complex_Context}]&&[\p{L}\p{Nl}]]"
)
# With the voicing marks of half-width katakana, which Unicode counts as letters.
_MARK = r"[[\p{M}\uff9e\uff9f]--\p{Variation_Selector}--\p{Me}]"
_SPACED = rf"[[\p{{L}}\p{{Nd}}]--{_UNSPACED}]"
_WORD = rf"{_UNSPACED}{_MARK}*|{_SPACED}[{_SPACED}{_MARK}]*"
_UNSPACED_WORD = rf"({_UNSPACED}{_MARK}*)"
_FIRST_IDEOGRAPH = "\u3400"
_ASCII_WORDS = bytes(
    ord(chr(code).lower() if code < 128 and chr(code).isalnum() else " ") for code in range(256)
)


def words_of(text: str) -> list[str]:
    """Without case, and the same however an accent or a full-width letter was typed."""
    if text.isascii():
        return spaced_words(text).split()
    return list(map(folded, _compiled(_WORD).findall(text)))


def spaced_words(text: str) -> str:
    """The same words with only spaces around them, for splitting many texts at once."""
    if text.isascii():
        return text.encode().translate(_ASCII_WORDS).decode()
    return " ".join(words_of(text))


def name_key(name: str) -> str:
    """A column's or a key's, the same for `User ID`, `userId` and `user_id`."""
    return "".join(words_of(name))


def has_word(text: str) -> bool:
    return (text.isascii() and text.isalnum()) or bool(_compiled(_WORD).search(text))


def is_unspaced(word: str) -> bool:
    return not word.isascii() and bool(_compiled(_UNSPACED_WORD).fullmatch(word))


def length_in_words(words: list[str]) -> float:
    """About as many as English would take, where a word is several characters of these scripts."""
    unspaced = list(filter(is_unspaced, words))
    ideographs = sum(word >= _FIRST_IDEOGRAPH for word in unspaced)
    return len(words) - len(unspaced) + 0.6 * ideographs + 0.3 * (len(unspaced) - ideographs)


def split_unspaced(text: str) -> list[str]:
    """Each word of a script without spaces, and whatever lies between them, as written."""
    return [text] if text.isascii() else list(filter(None, _compiled(_UNSPACED_WORD).split(text)))


def one_edit_from(word: str) -> Iterator[str]:
    """With a letter missing, added, changed, or swapped with the next."""
    letters = {*ascii_lowercase, *word}
    for place in range(len(word) + 1):
        head, tail = word[:place], word[place:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        for letter in letters:
            yield head + letter + tail
            yield head + letter + tail[1:]


@lru_cache(500_000)
def stem(word: str, language: str = "english") -> str:
    import snowballstemmer  # Here, as most stages stem nothing and it loads thirty languages.

    # A stemmer of its own each time, as one is not safe to share between threads.
    return snowballstemmer.stemmer(language).stemWord(word)


@lru_cache(100_000)
def folded(word: str) -> str:
    # Turkish İ folds to an i with a second dot.
    return unicodedata.normalize("NFKC", word).casefold().replace("i\u0307", "i")


@cache
def _compiled(pattern: str) -> Any:
    import regex  # Here, so that the GPU benchmark needs only torch, numpy and pyarrow.

    return regex.compile(pattern, regex.VERSION1)
