"""spaCy's tokens joined back into text. ROUGE counts "does n't" as other words than "doesn't"."""

import re
from collections.abc import Iterable
from itertools import pairwise

from pipeline.text.words import is_unspaced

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


def detokenise(tokens: Iterable[str]) -> str:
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
