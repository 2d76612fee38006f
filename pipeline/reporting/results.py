"""What the tables are made from: one category's results, and the paper's for comparison."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from pipeline.evaluation.plan import ORACLE, EvaluationPlan
from pipeline.io.files import read_json
from pipeline.layout import Paths
from pipeline.reporting.glossary import CONTROL

UNAVAILABLE = "unavailable"


@dataclass(frozen=True)
class Results:
    category: str
    dataset: dict[str, Any]
    analysis: dict[str, Any]
    ratings: dict[str, Any]
    plan: EvaluationPlan

    @classmethod
    def read(cls, paths: Paths) -> "Results":
        dataset, analysis = read_json(paths.dataset_summary), read_json(paths.analysis)
        plan = EvaluationPlan.from_json(analysis["plan"])
        return cls(paths.category, dataset, analysis, read_json(paths.rating_summary), plan)

    @property
    def own_systems(self) -> list[str]:
        """Those that the pipeline ran, without the files in predictions/."""
        return [name for name in self.plan.labels if name not in self.analysis["outside"]]

    def label_of(self, name: str) -> str:
        """Of a system or a control."""
        if name == ORACLE:
            return "ORACLE"
        return self.plan.labels.get(name, CONTROL + name)

    def shows(self, metric: str) -> bool:
        """A metric that needs labels or a model has no column where it has no value."""
        entry, estimates = self.plan.metrics[metric], self.analysis["estimates"].values()
        is_optional = entry.needs_labels or entry.needs_model
        return not is_optional or any(found[metric]["size"] for found in estimates)

    def metrics_in(self, table: str) -> list[str]:
        return list(filter(self.shows, self.plan.metrics_in(table)))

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
