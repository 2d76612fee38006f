"""A benchmark that others have built: lists of names, lists of links, and qrels. It has no text."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from pipeline.corpus.cleaning import clean_text
from pipeline.corpus.lines import MalformedError, decode_line, read_blocks
from pipeline.corpus.listing import RELATED
from pipeline.corpus.sources import gzipped_or_not
from pipeline.errors import PageqaError
from pipeline.search.benchmark.data import LINKS, Benchmark
from pipeline.search.benchmark.ragged import Ragged
from pipeline.search.benchmark.splits import Validation, hold_out_validation, with_new_queries
from pipeline.search.benchmark.words import index_texts, words_without_numbers
from pipeline.search.params import BenchmarkParams
from pipeline.text.stop_words import STOP_WORDS

NAME_FILES = {
    "user": "users.txt",
    "item": "product.txt",
    "query": "query_text.txt",
    "brand": "brand.txt",
    "category": "category.txt",
    "related": "related_product.txt",
}
LINK_FILES = {"brand": "brand_p_b.txt", "category": "category_p_c.txt"}
LINK_FILES |= {relation: f"{relation}_p_p.txt" for relation in RELATED}
MAX_LINE_MIB = 1
Judged = dict[tuple[int, int], set[int]]  # The queries of each user and item.


def read_benchmark(folder: Path, params: BenchmarkParams) -> Benchmark:
    names = {kind: _names(folder, kind) for kind in NAME_FILES}
    links = {relation: _links(folder, relation, names) for relation in LINKS}
    read = ["query", "brand", "category"] if params.names_as_text else ["query"]
    vocabulary, _ = index_texts([names[kind] for kind in read], min_count=1)
    train, test = _qrels(folder, "train", names), _qrels(folder, "test", names)
    leaked = train.keys() & test.keys()
    rest, tested = sorted(train.keys() - leaked), sorted(test)
    pairs, rng = np.array(rest, int).reshape(-1, 2), np.random.default_rng(params.seed)
    held = hold_out_validation(pairs[:, 0], np.ones(len(rest), bool), params.valid_share, rng)
    usual = Validation(held, Ragged.of(sorted(train[pair]) for pair in rest))
    held, queries = with_new_queries(usual, pairs, params, rng)

    items = len(names["item"])
    blank = {"review": (~held).sum(), "title": items, "description": items}
    words = {field: Ragged.of([()] * count) for field, count in blank.items()}
    return Benchmark(
        names | {"title": [""] * items},
        vocabulary,
        words | {"query": Ragged.of(map(vocabulary.query, names["query"]))},
        links,
        {"train": pairs[~held], "valid": pairs[held], "test": np.array(tested)},
        {
            "train": queries.where(~held),
            "valid": queries.where(held),
            "test": Ragged.of(sorted(test[pair]) for pair in tested),
        },
        {
            "subpaths": False,
            "names_as_text": params.names_as_text,
            "dropped": {"also_in_test": len(leaked)},
        },
    )


def _lines(folder: Path, name: str) -> tuple[Path, list[str]]:
    """The file's path and lines. Blank lines are kept, as a line's number is an id."""
    path = gzipped_or_not(folder / name) or folder / name
    lines: list[str] = []
    for block in read_blocks(path, MAX_LINE_MIB):
        for line in block.data.splitlines():
            try:
                lines.append(decode_line(line).strip())
            except MalformedError as error:
                raise PageqaError(f"{path}:{len(lines) + 1}: {error}") from None
    return path, lines


def _names(folder: Path, kind: str) -> list[str]:
    path, lines = _lines(folder, NAME_FILES[kind])
    if kind in LINKS.values():
        return list(map(clean_text, lines))
    while lines and not lines[-1]:
        lines.pop()
    seen = set()
    for number, name in enumerate(lines, 1):
        if not name or (name in seen and kind != "query"):
            problem = f"{name!r:.60} is listed twice" if name else "is blank"
            raise PageqaError(f"{path}:{number}: {problem}, but each line must name one {kind}")
        if kind == "query" and STOP_WORDS.issuperset(words_without_numbers(name)):
            raise PageqaError(f"{path}:{number}: {name!r:.60} has no word to search by")
        seen.add(name)
    return lines


def _links(folder: Path, relation: str, names: dict[str, list[str]]) -> Ragged:
    path, lines = _lines(folder, LINK_FILES[relation])
    items, kind = len(names["item"]), LINKS[relation]
    if len(lines) < items or any(lines[items:]):
        raise PageqaError(
            f"{path} has {len(lines):,} lines for {items:,} products. Each needs a line."
        )
    rows = []
    for number, line in enumerate(lines[:items], 1):
        ids = [_line_number(text, kind, names, f"{path}:{number}") for text in line.split()]
        rows.append([id for id in dict.fromkeys(ids) if names[kind][id]])
    return Ragged.of(rows)


def _qrels(folder: Path, split: str, names: dict[str, list[str]]) -> Judged:
    path, lines = _lines(folder, f"{split}.qrels")
    users = {name: id for id, name in enumerate(names["user"])}
    items = {name: id for id, name in enumerate(names["item"])}
    judged: Judged = defaultdict(set)
    for number, fields in enumerate(map(str.split, lines), 1):
        place = f"{path}:{number}"
        if not fields:
            continue
        if len(fields) != 4 or "_" not in fields[0] or fields[3] not in ("0", "1"):
            raise PageqaError(f"{place}: not of the form `USER_QUERY 0 ASIN 1`")
        topic, _, asin, relevance = fields
        user, _, query = topic.rpartition("_")
        if user not in users:
            raise PageqaError(f"{place}: {user!r:.60} is not in {NAME_FILES['user']}")
        if asin not in items:
            raise PageqaError(f"{place}: {asin!r:.60} is not in {NAME_FILES['item']}")
        if relevance == "1":
            judged[users[user], items[asin]].add(_line_number(query, "query", names, place))
    if not judged:
        raise PageqaError(f"{path} holds no relevant item")
    return judged


def _line_number(text: str, kind: str, names: dict[str, list[str]], place: str) -> int:
    if not (text.isdecimal() and len(text) < 10 and int(text) < len(names[kind])):
        raise PageqaError(
            f"{place}: {text!r:.30} is not a line of {NAME_FILES[kind]}, "
            f"whose {len(names[kind]):,} lines count from 0"
        )
    return int(text)
