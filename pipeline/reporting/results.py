"""What the tables are made from: one category's results, and the paper's for comparison."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from pipeline.models.registry import SYSTEMS

UNAVAILABLE = "unavailable"


@dataclass(frozen=True)
class Results:
    category: str
    dataset: dict[str, Any]
    analysis: dict[str, Any]
    ratings: dict[str, Any]

    def without_ids(self, what: str) -> list[str]:
        """A note, if the data has no ids."""
        note = f"The data has no product or user ids, so {what} {UNAVAILABLE}."
        return [] if self.analysis["has_ids"] else [note]

    @cached_property
    def published(self) -> dict[str, Any]:
        """Empty unless the paper has this category."""
        paper = YAML(typ="safe").load(Path(__file__).with_name("published.yaml"))
        if self.category not in paper["scores"]:
            return {}
        scores = {
            system: dict(zip(paper["metrics"], figures, strict=True))
            for system, figures in paper["scores"][self.category].items()
        }
        return paper | {"scores": scores, "dataset": paper["dataset"][self.category]}


def label_of(name: str) -> str:
    if name == "oracle":
        return "ORACLE"
    return SYSTEMS[name].label if name in SYSTEMS else f"Control: {name}"
