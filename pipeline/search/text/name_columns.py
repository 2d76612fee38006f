"""Making the arrays that `Names` reads."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from pipeline.search.text.names import END, HYPHEN, STOP_WORD_WEIGHT, Columns
from pipeline.search.text.terms import parts_of, typed_words
from pipeline.search.text.titles import Role, compounds_of, family_name, parsed
from pipeline.search.text.variants import ROMAN
from pipeline.text.stop_words import STOP_WORDS

LONGEST_UNIT = 2  # As `gb` is.
DOUBT = 3  # Uses of a word, before it is half believed to name a host.
Arrays = dict[str, np.ndarray]


class Named(NamedTuple):
    names: Sequence[str]  # A product's own, which may be empty, and then its variants'.
    brand: str | None = None
    categories: Sequence[str] = ()


def name_columns(products: Sequence[Named]) -> Columns:
    titles = [title for each in products for title in each.names]
    counts = np.array([len(each.names) for each in products], int)
    split = parsed(titles)
    pieces: list[str] = []
    lengths, roles, title_lengths = [], [], []
    for parts in split:
        start = len(pieces)
        for part in parts:
            added = [piece for word in part.words.split() for piece in parts_of(word)]
            pieces += added
            lengths.append(len(added))
            roles.append(part.role)
        pieces.append(END)
        lengths.append(1)
        roles.append(Role.VARIANT)
        title_lengths.append(len(pieces) - start)
    others = {HYPHEN + each for title in titles if "-" in title for each in compounds_of(title)}
    # A slip is corrected to their words too.
    labels = {label for each in products for label in (each.brand or "", *each.categories)}
    words = sorted({END, *pieces, *others, *typed_words(" ".join(labels))})
    ids = {word: id for id, word in enumerate(words)}
    tokens = np.array([ids[piece] for piece in pieces], np.int32)
    starts_part = np.zeros(len(tokens), np.uint8)
    starts_part[np.cumsum(lengths, dtype=int) - np.array(lengths, int)] = 1
    firsts: dict[tuple[str | int, str | None], int] = {}
    own = (family_name(split[first]) for first in counts.cumsum() - counts)
    family = [firsts.setdefault((name or n, products[n].brand), n) for n, name in enumerate(own)]
    columns: Arrays = {
        "tokens": tokens,
        "roles": np.array(roles, np.uint8).repeat(lengths),
        "starts_part": starts_part,
        "owners": np.arange(len(products), dtype=np.int32).repeat(counts).repeat(title_lengths),
        "by_word": np.argsort(tokens, kind="stable").astype(np.int32),
        "family": np.array(family, np.int32),
    }
    columns |= _weights(words, columns, len(products))
    return {"words": pa.array(words)} | {name: pa.array(each) for name, each in columns.items()}


def _weights(words: list[str], columns: Arrays, products: int) -> Arrays:
    tokens, owners, is_main = columns["tokens"], columns["owners"], columns["roles"] == Role.MAIN
    uses = np.bincount(tokens, minlength=len(words))
    is_stop = np.array([word in STOP_WORDS for word in words])
    rarity = np.log1p(products / uses.clip(1)) * np.where(is_stop, STOP_WORD_WEIGHT, 1)
    rarity[0] = 0
    is_noun = np.array([word.isalpha() and len(word) > LONGEST_UNIT for word in words])
    # A Roman number has none, or `ffx` would stand for XIV too.
    initials = [0 if len(word) > 1 and word in ROMAN else ord(word[:1] or "\0") for word in words]
    weight, main_weight = (
        np.bincount(owners, rarity[tokens] * each, products) for each in (1, is_main)
    )
    return {
        "uses": uses,
        "is_stop": is_stop.astype(np.uint8),
        "initials": np.array(initials).clip(max=255).astype(np.uint8)[tokens],
        "rarity": rarity.astype(np.float32),
        "weight": weight.clip(1e-9).astype(np.float32),
        "main_weight": main_weight.clip(1e-9).astype(np.float32),
        "host": _hosts(columns, rarity * ~is_stop * is_noun, products).astype(np.float32),
    }


def _hosts(columns: Arrays, rarity: np.ndarray, products: int) -> np.ndarray:
    """From 0 to 1: how far each product is named like the things that others are for.

    `console` comes after `for` in other names, and is seldom itself for something. `stand` is the
    reverse. A name's value is that of its head noun, times the mean of all its words.
    """
    tokens, roles, owners = columns["tokens"], columns["roles"], columns["owners"]
    heads = np.flatnonzero((roles[:-1] == Role.MAIN) & columns["starts_part"][1:])
    heads = heads[np.diff(owners[heads], prepend=-1) > 0]  # Each product's first.
    is_for_something = np.bincount(owners[roles == Role.FOR], minlength=products) > 0
    as_host = np.bincount(tokens[roles == Role.FOR], minlength=len(rarity))
    as_accessory = np.bincount(tokens[heads], is_for_something[owners[heads]], len(rarity))
    values = as_host / (as_host + as_accessory + DOUBT)
    weights = rarity[tokens] * (roles == Role.MAIN)
    total, weighed = (np.bincount(owners, weights * each, products) for each in (1, values[tokens]))
    of_head = np.bincount(owners[heads], values[tokens[heads]], products)
    return of_head * weighed / total.clip(1e-9) * ~is_for_something
