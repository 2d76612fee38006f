"""Examples that come already split and with their evidence, but with no ids."""

from itertools import repeat
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.corpus.records import PRESPLIT
from pipeline.corpus.sources import SPLITS
from pipeline.dataset.answers import is_distinctive, text_key
from pipeline.dataset.posts import MIN_SHARDS
from pipeline.dataset.selection import SELECTED
from pipeline.dataset.shards import POSTS, PRODUCT, USER, shard_of, write_sharded
from pipeline.dataset.split import short_hash
from pipeline.dataset.visibility import LAST_DAY, UNMARKED
from pipeline.errors import PageqaError, print_warning
from pipeline.facts import Fact, Source
from pipeline.io.arrow import TEXTS, table_from_rows


def is_presplit(answers: Path) -> bool:
    return "split" in pq.read_schema(answers).names


def select_presplit(answers: Path, posts: Path) -> tuple[pa.Table, dict[str, Any]]:
    """As `select`. Each example stands in for its own product and user."""
    read = pq.read_table(answers).to_pylist()
    # A labelled question may have no answer: a system should decline it.
    rows = [row for row in read if row["question"] and (row["answer"] or row["labels"])]
    empty_splits = sorted(set(SPLITS) - {row["split"] for row in rows})
    if empty_splits:
        raise PageqaError(f"the {empty_splits[0]} split holds no question with an answer")
    examples = []
    owned: list[tuple[str, Fact]] = []
    for row in rows:
        id = short_hash(row["split"], row["line"], row["question"], row["answer"])
        owned += zip(repeat(PRODUCT + id), _candidates(row))
        owned += zip(repeat(USER + id), map(Fact, row["history"]))
        examples.append(
            row
            | dict.fromkeys(["example_id", "parent_asin", "history_owner"], id)
            | {"question_id": short_hash(text_key(row["question"])), "helpful": True}
            | {"history_posts": len(row["history"])}
        )
    numbered = [
        (shard_of(owner, MIN_SHARDS), owner, UNMARKED, UNMARKED, LAST_DAY, UNMARKED, *post)
        for owner, post in owned
    ]
    write_sharded([table_from_rows(numbered, POSTS)], posts)
    if leaked := _count_leaked(rows):
        print_warning(
            f"{leaked:,} validation or test answers are also in training, or in their own "
            "facts or history. They are kept as given, and will inflate the scores."
        )
    table = pa.Table.from_pylist(examples, SELECTED)
    if any(row["labels"] is not None for row in rows):
        # `facts` will hold only the best few snippets, so the labelled texts stay beside it.
        texts = [[each.in_full for each in _candidates(row)] for row in rows]
        table = table.append_column("candidates", pa.array(texts, TEXTS))
        for name in ("labels", "written", "fold"):
            column = pa.array([row[name] for row in rows], PRESPLIT.field(name).type)
            table = table.append_column(name, column)
    return table, {
        "answers_read": len(read),
        "answers_helpful": len(read),
        "dropped": {"no_text": len(read) - len(rows)},
        "posts_withheld": 0,
        "held_out_leaked": leaked,
    }


def _candidates(row: dict[str, Any]) -> list[Fact]:
    """Each one's id is its place, by which its snippets find their label."""
    sources = row["sources"] or repeat(Source.UNKNOWN.value)
    given = zip(row["facts"], sources, row["questions"] or repeat(""), strict=False)
    return [
        Fact(text, source, id=str(place), question=question)
        for place, (text, source, question) in enumerate(given)
    ]


def _count_leaked(rows: list[dict[str, Any]]) -> int:
    def pair(row: dict[str, Any]) -> tuple[str, str]:
        return text_key(row["question"]), text_key(row["answer"])

    def in_own_evidence(row: dict[str, Any]) -> bool:
        if row["written"]:  # People wrote these answers from the evidence.
            return False
        answer, evidence = pair(row)[1], map(text_key, row["facts"] + row["history"])
        distinctive = is_distinctive(answer)
        return any(answer in text if distinctive else answer == text for text in evidence)

    trained = {pair(row) for row in rows if row["split"] == "train"}
    held_out = (row for row in rows if row["split"] != "train" and row["answer"])
    return sum(pair(row) in trained or in_own_evidence(row) for row in held_out)
