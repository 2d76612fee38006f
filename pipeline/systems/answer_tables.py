"""A system's answers to the test set, as a table."""

from collections.abc import Iterable, Iterator
from itertools import product
from pathlib import Path

import pandas as pd
import pyarrow as pa

from pipeline.layout import Paths
from pipeline.systems.base import System, read_split
from pipeline.systems.folds import held_out_parts
from pipeline.systems.messages import Example, check_replies

OTHER_HISTORIES = ("swapped", "none", "own_earlier", "swapped_earlier")
ANSWERS = pa.schema(
    {
        "history": pa.string(),  # Which the system was given: `own`, or one of `OTHER_HISTORIES`.
        "example_id": pa.string(),
        "answer": pa.string(),
        "citations": pa.list_(pa.int32()),
        "confidence": pa.float64(),
        "verdict": pa.string(),
        "yes_chance": pa.float64(),
        "abstained": pa.bool_(),
        "ranking": pa.list_(pa.int32()),
        "pieces": pa.list_(pa.string()),
        "sources": pa.list_(pa.string()),
        "reference_nll": pa.float64(),
        "warning": pa.string(),
    }
)


def answer_test_sets(system: System, label: str, paths: Paths) -> pa.Table:
    """A personalised system also answers with another user's history, and with none."""
    rows = []
    for history, by_id in _test_sets(system, paths, paths.model(label)):
        examples = list(by_id.values())
        replies = system.answer_test_set(examples, f"{label}, {history} history")
        check_replies(label, [example.question for example in examples], replies)
        rows += [
            vars(reply) | {"history": history, "example_id": example_id, "answer": reply.text}
            for example_id, reply in zip(by_id, replies, strict=True)
        ]
    rows.sort(key=lambda row: (row["history"], row["example_id"]))
    return pa.Table.from_pylist(rows, ANSWERS)


def _test_sets(
    system: System, paths: Paths, model: Path
) -> Iterator[tuple[str, dict[str, Example]]]:
    for part in held_out_parts(system, paths, model):
        yield "own", part
        if system.personalised:
            for history in OTHER_HISTORIES:
                changed = read_split(paths.swapped, history)
                yield history, {id: example for id, example in changed.items() if id in part}


def read_answers(paths: Paths, systems: Iterable[str], seeds: Iterable[int]) -> pd.DataFrame:
    """A system in `one_seed` has rows for the first seed alone."""
    return pd.concat(
        pd.read_parquet(paths.answers(f"{system}-{seed}")).assign(system=system, seed=seed)
        for system, seed in product(systems, seeds)
    )
