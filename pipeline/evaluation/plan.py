"""Which systems and metrics an evaluation has. With it, no stage depends on their registries."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

from pipeline.errors import PageqaError
from pipeline.evaluation.metrics.entry import MetricEntry
from pipeline.registry import Recipe, Registry, SystemEntry

PAGE = "page"
ORACLE = "oracle"  # The reference, scored as if it were a system.
TOP_HISTORY = "top_history"  # The one control that depends on the user.
# Those that take neither a text generator nor another person.
FIXED_CONTROLS = (
    *("echo", "yes_echo", "question_only", "constant", "echo_constant", "stock"),
    *("always_yes", "random_fact", TOP_HISTORY),
)
CONTROLS = (*FIXED_CONTROLS, "other_answer", "page_swapped", ORACLE)
# Those of scored.parquet besides the metrics.
COLUMNS = (
    *("system", "seed", "example_id", "question_id", "answer", "history"),
    *("citations", "confidence", "verdict", "yes_chance", "abstained", "ranking"),
    *("pieces", "sources", "reference_nll", "warning"),
)


@dataclass(frozen=True)
class EvaluationPlan:
    labels: dict[str, str]  # By system.
    subject: str | None  # Of the contrasts. None if it did not run.
    baselines: list[str]
    trained: list[str]  # The systems that might score differently with another seed.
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
        listed, chosen = params["systems"], params["evaluate"]
        left_out = systems.keys() - set(listed)
        subject = chosen["subject"] or PAGE
        usual = [name for name in listed if systems[name].baseline and name != subject]
        plan = cls(
            labels={name: systems[name].label for name in listed},
            subject=None if subject in left_out else subject,
            baselines=[name for name in chosen["baselines"] or usual if name not in left_out],
            trained=[name for name in listed if systems[name].is_trained(params)],
            seeds=params["seeds"],
            metrics=dict(metrics),
            metric_recipes=metrics.recipes(params),
        )
        taken = [name for name in listed if name in plan.controls]
        taken += [key for key in metrics if key in COLUMNS]
        if taken:
            raise PageqaError(
                f"rename {taken[0]}: the tables have a control or column of that name"
            )
        return plan

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "EvaluationPlan":
        metrics = {key: MetricEntry(**entry) for key, entry in stored["metrics"].items()}
        recipes = [Recipe(**recipe) for recipe in stored["metric_recipes"]]
        return replace(cls(**stored), metrics=metrics, metric_recipes=recipes)

    def with_outside(self, names: Collection[str]) -> "EvaluationPlan":
        """Only once the files in predictions/ are known can a param's name be called unknown."""
        labels = self.labels | {name: name for name in names}
        for param, given, known in [
            ("subject", filter(None, [self.subject]), [*labels]),
            ("baselines", self.baselines, [*labels, *FIXED_CONTROLS]),
        ]:
            if unknown := [name for name in given if name not in known]:
                raise PageqaError(
                    f"evaluate.{param}: {unknown[0]!r:.60} is neither a system nor a file in this "
                    f"category's predictions. Choose from {', '.join(known)}."
                )
        return replace(self, labels=labels, trained=[*self.trained, *names])

    @property
    def swapped_controls(self) -> dict[str, str]:
        """A system, and the name of its answers with another user's history."""
        return {name: f"{name}_swapped" for name in (PAGE, self.subject) if name}

    @property
    def controls(self) -> set[str]:
        return {*CONTROLS, *self.swapped_controls.values()}

    def metrics_in(self, table: str) -> list[str]:
        return [key for key, entry in self.metrics.items() if table in entry.tables]
