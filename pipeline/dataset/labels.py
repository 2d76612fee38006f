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
    candidates = [" ".join(text.split()) for text in row["candidates"]]
    written = row["written"] or [""] * len(candidates)
    places = (_place_of(fact, candidates) for fact in row["facts"])
    return [Judgement(row["labels"][place], written[place]) for place in places]


def references_of(row: Mapping[str, Any]) -> list[str]:
    """All the answers that people wrote for this example."""
    return list(filter(None, row.get("written") or [row["answer"]]))


def _place_of(fact: str, candidates: list[str]) -> int:
    """A long candidate is cut into several facts, which all take its label."""
    if fact in candidates:
        return candidates.index(fact)
    holders = [place for place, text in enumerate(candidates) if fact in text]
    return max(holders, key=lambda place: len(candidates[place]))
