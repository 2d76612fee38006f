"""The benchmark's queries. A model wrote them, and labelled them from the catalogues."""

import csv
from collections import defaultdict
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple


class Part(StrEnum):
    """Queries that share a wanted product are in the same one."""

    DESIGN = "design"  # To design on, and to learn the weights from.
    KNOWN = "known"  # On products whose failures were known, and so guided the design.
    MEANING = "meaning"  # Needs in words that titles avoid, to decide on the sentence encoder.
    REPORT = "report"


class Query(NamedTuple):
    category: str
    part: Part
    kind: str
    text: str
    wanted: tuple[str, ...]  # Any one of these products will do.


def by_category() -> dict[str, list[Query]]:
    queries = defaultdict(list)
    with Path(__file__).with_name("queries.tsv").open(encoding="utf-8", newline="") as file:
        _, *rows = csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
    for category, part, kind, text, wanted in rows:
        queries[category].append(Query(category, Part(part), kind, text, tuple(wanted.split())))
    return queries
