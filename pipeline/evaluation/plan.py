"""Which systems and metrics an evaluation has. With it, no stage depends on their registries."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pipeline.errors import PageqaError
from pipeline.evaluation.metrics.entry import MetricEntry
from pipeline.registry import Recipe, Registry, SystemEntry

ORACLE = "oracle"  # The reference, scored as if it were a system.
SWAPPED_CONTROLS = {"page": "page_swapped"}  # A system, and itself given another user's history.
# Those that take neither a model nor a person.
FIXED_CONTROLS = ("echo", "constant", "echo_constant", "stock", "always_yes", "random_fact")
CONTROLS = (*FIXED_CONTROLS, "other_answer", *SWAPPED_CONTROLS.values(), ORACLE)
# Those of scored.parquet besides the metrics.
COLUMNS = (
    *("system", "seed", "example_id", "question_id", "answer", "history"),
    *("citations", "confidence", "verdict", "abstained", "ranking"),
    *("pieces", "sources", "reference_nll", "warning"),
)


@dataclass(frozen=True)
class EvaluationPlan:
    labels: dict[str, str]  # By system.
    baselines: list[str]
    seeds: list[int]
    metrics: dict[str, MetricEntry]
    metric_recipes: list[Recipe]

    @classmethod
    def make(
        cls,
        systems: Registry[SystemEntry],
        metrics: Registry[MetricEntry],
        params: Mapping[str, Any],
    ) -> "EvaluationPlan":
        listed = params["systems"]
        taken = [name for name in listed if name in CONTROLS]
        taken += [key for key in metrics if key in COLUMNS]
        if taken:
            raise PageqaError(
                f"rename {taken[0]}: the tables have a control or column of that name"
            )
        return cls(
            labels={name: systems[name].label for name in listed},
            baselines=[name for name in listed if systems[name].baseline],
            seeds=params["seeds"],
            metrics=dict(metrics),
            metric_recipes=metrics.recipes(params),
        )

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "EvaluationPlan":
        metrics = {key: MetricEntry(**entry) for key, entry in stored["metrics"].items()}
        recipes = [Recipe(**recipe) for recipe in stored["metric_recipes"]]
        return cls(stored["labels"], stored["baselines"], stored["seeds"], metrics, recipes)

    def metrics_in(self, table: str) -> list[str]:
        return [key for key, entry in self.metrics.items() if table in entry.tables]
