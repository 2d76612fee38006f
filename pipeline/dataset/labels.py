"""What people said of an example's candidates, carried over to the facts that were retrieved."""

from collections.abc import Mapping
from typing import Any, NamedTuple

ANSWERS_IT, HELPS = 2, 1  # Labels. Any other candidate is irrelevant.


class Judgement(NamedTuple):
    label: int
    written: str  # The answer that a person wrote from this candidate, if any.

    @property
    def answers_it(self) -> bool:
        return self.label == ANSWERS_IT


def judgements_of(row: Mapping[str, Any]) -> list[Judgement]:
    """One for each fact of a row of examples.parquet, or none if it has no labels."""
    if not row.get("labels"):
        return []
    written = row["written"] or [""] * len(row["labels"])
    places = (int(details["id"]) for details in row["facts_details"])
    return [Judgement(row["labels"][place], written[place]) for place in places]


def references_of(row: Mapping[str, Any]) -> list[str]:
    """All the answers that people wrote for this example."""
    return list(filter(None, row.get("written") or [row["answer"]]))
