"""spaCy's tokens joined back into text. ROUGE counts "does n't" as other words than "doesn't"."""

import re
from collections.abc import Iterable

_JOINS = [
    re.compile(r" (?=(?:n['’]t|['’](?:s|m|d|re|ve|ll)|[.,!?;:%)\]}…]+)(?: |$))"),
    re.compile(r"(?<=[(\[{$£€#]) "),
    re.compile(r"(?<=\w) (?=[-/] \w)|(?<=\w [-/]) (?=\w)"),
    # Words that spaCy splits although they have no apostrophe.
    re.compile(r" (?=nt\b)|(?<=\bcan) (?=not\b)|(?<=\bgon) (?=na\b)|(?<=\bgot) (?=ta\b)"),
    re.compile(r"(?<=\bi) (?=(?:m|ve)\b)"),
]
_QUOTED = re.compile(r'" ([^"]*) "')


def detokenise(tokens: Iterable[str]) -> str:
    text = " ".join(tokens)
    for join in _JOINS:
        text = join.sub("", text)
    return _QUOTED.sub(r'"\1"', text)
