"""Whether a file of predictions answers every example once, for each of its seeds and histories."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from pipeline.errors import PageqaError
from pipeline.evaluation.history_use import EARLIER, WHOLE

OWN, NONE = "own", "none"
HISTORIES = (*WHOLE, *EARLIER)
MOST_SEEDS = 100
NAMED_IDS = 20
Row = dict[str, Any]


def checked_runs(
    path: Path, rows: list[Row], test_ids: Collection[str], swapped: Path, is_pilot: bool
) -> list[Row]:
    """The rows that count, in the order of their seeds. `swapped` has the other histories."""
    rows = _with_seeds(path, rows)
    if rows and all(row["history"] != OWN for row in rows):
        raise PageqaError(
            f"{path} has no answer whose `history` is `{OWN}`. If the system reads no history, "
            "leave that field out."
        )
    wanted = _wanted_ids({row["history"] for row in rows}, test_ids, swapped)
    # Without a history to leave out, an answer with none has nothing to be compared with.
    spare = set(test_ids) - wanted.get(NONE, set())
    rows = [row for row in rows if row["history"] != NONE or row["example_id"] not in spare]
    if is_pilot and (answered := {row["example_id"] for row in rows}):
        wanted = {history: ids & answered for history, ids in wanted.items()}
    runs = defaultdict(list)
    for row in rows:
        runs[row["seed"], row["history"]].append(row)
    seeds = sorted({seed for seed, _ in runs}) or [1]
    for seed, history in product(seeds, wanted):
        if problems := list(_problems(runs[seed, history], wanted[history])):
            examples = "test example" if history == OWN else f"`{history}` row of {swapped}"
            when = f", with seed {seed}" if len(seeds) > 1 else ""
            raise PageqaError(
                "\n  ".join([f"{path} must answer each {examples} once{when}", *problems])
            )
    return sorted(rows, key=lambda row: row["seed"])


def _with_seeds(path: Path, rows: list[Row]) -> list[Row]:
    """If no example is answered under two seeds, they are at most what each was sampled with."""
    seeds_of = defaultdict(set)
    for row in rows:
        seeds_of[row["history"], row["example_id"]].add(row["seed"])
    if all(len(seeds) == 1 for seeds in seeds_of.values()):
        return [row | {"seed": 1} for row in rows]
    if lacking := next((row for row in rows if row["seed"] is None), None):
        raise PageqaError(
            f"{path}:{lacking['line']}: needs a `seed` for the id {lacking['example_id']!r:.40}, "
            "as other answers have one"
        )
    if len({row["seed"] for row in rows}) > MOST_SEEDS:
        raise PageqaError(f"{path} has over {MOST_SEEDS} seeds. Give all of a run's answers one.")
    return rows


def _wanted_ids(given: set[str], test_ids: Collection[str], swapped: Path) -> dict[str, set[str]]:
    """By history. The two earlier ones are only ever compared with each other."""
    wanted = {OWN: set(test_ids)}
    if given & EARLIER.keys():
        given = given | EARLIER.keys()
    if others := [history for history in HISTORIES if history in given - {OWN}]:
        if not swapped.exists():
            raise PageqaError(f"{swapped} is missing. Run `dvc repro swap` in the project.")
        table = pd.read_parquet(swapped, columns=["split", "example_id"])
        wanted |= {name: set(table.loc[table["split"] == name, "example_id"]) for name in others}
    return wanted


def _problems(run: list[Row], wanted: set[str]) -> Iterator[str]:
    seen: set[str] = set()
    faults: dict[str, list[str]] = {"unknown": [], "repeated": []}
    for row in run:
        id = row["example_id"]
        if id in wanted and id not in seen:
            seen.add(id)
        else:
            faults["repeated" if id in seen else "unknown"].append(
                f"{id!r:.40} (line {row['line']})"
            )
    for fault, ids in (faults | {"missing": sorted(wanted - seen)}).items():
        if ids:
            named = ids if len(ids) <= NAMED_IDS else [*ids[:NAMED_IDS], "..."]
            yield f"{len(ids):,} {fault}: {', '.join(named)}"
