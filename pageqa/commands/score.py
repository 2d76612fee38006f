"""`pageqa score`."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pageqa.commands.handover import hand_over
from pageqa.commands.options import Category, Json
from pipeline.corpus.params.source import GENERATED
from pipeline.errors import PageqaError, print_note
from pipeline.evaluation.params import FITTED, SPACY
from pipeline.layout import in_project

if TYPE_CHECKING:
    from pandas import DataFrame

    from pipeline.evaluation.plan import EvaluationPlan


def score(
    context: typer.Context,
    predictions: Annotated[
        Path, typer.Argument(help="JSON Lines, CSV or Parquet, of example_id and answer.")
    ],
    against: Annotated[
        list[str] | None,
        typer.Option(help="A trained system, in place of the usual ones. Repeatable."),
    ] = None,
    pilot: Annotated[
        bool, typer.Option("--pilot", help="Score only the test examples that the file answers.")
    ] = False,
    as_json: Json = False,
    category: Category = None,
) -> None:
    """Score any system's answers to the test set, beside the controls and with significance."""
    hand_over(context, Path())

    import pandas as pd

    from pageqa.folders import Project
    from pipeline.evaluation.history_use import history_tests
    from pipeline.evaluation.metrics.registry import METRICS
    from pipeline.evaluation.plan import EvaluationPlan
    from pipeline.evaluation.prediction_files import read_predictions
    from pipeline.evaluation.predictions import YOURS, compare_predictions, on_pilot
    from pipeline.evaluation.scoring import score_controls, score_runs, scorer_for
    from pipeline.io.arrow import rows_of
    from pipeline.reporting.prediction_tables import prediction_tables
    from pipeline.reporting.tables import as_markdown
    from pipeline.systems.registry import SYSTEMS

    project = Project(Path(), category)
    params, name = project.params.evaluate, project.category
    SYSTEMS.require(project.params.systems, "systems")
    plan = EvaluationPlan.make(SYSTEMS, METRICS, project.params.sections())
    examples = pd.read_parquet(project.made_by(f"retrieve@{name}", project.paths.examples))
    test = examples[examples["split"] == "test"]
    facts = dict(rows_of(test, "example_id", "facts"))
    answers = read_predictions(predictions, facts, project.paths.swapped, pilot).assign(
        system=YOURS
    )
    answered = answers["example_id"].unique()
    vectors, device = _vectors(params.vectors), project.params.run.device
    scorer = scorer_for(examples, plan, answers["answer"], vectors, device)
    rivals = _with_systems(score_controls(scorer), project.paths.scored, against, plan)
    if len(answered) < len(test):
        rivals = on_pilot(rivals, answered, scorer)
    found = compare_predictions(score_runs(answers, scorer), rivals, plan, params.resamples)
    found |= history_tests(answers, scorer.test, [], params.resamples)
    found |= {"answered": len(answered), "test_examples": len(test)}
    synthetic = project.params.data.source == GENERATED
    if as_json:
        print(json.dumps({"category": name, "synthetic": synthetic, **found}, allow_nan=False))
    else:
        tables = prediction_tables(name, plan, found, params.resamples)
        print("\n".join(as_markdown(table, synthetic) for table in tables), end="")


def _vectors(choice: str) -> Path | str | None:
    if choice.startswith(SPACY):
        return choice.removeprefix(SPACY).strip()
    return None if choice == FITTED else in_project(choice)


def _with_systems(
    controls: "DataFrame", path: Path, wanted: list[str] | None, plan: "EvaluationPlan"
) -> "DataFrame":
    """The controls need no training, so a project that has trained nothing can still score."""
    import pandas as pd

    from pipeline.evaluation.predictions import is_comparable

    stored = pd.read_parquet(path) if path.exists() else None
    if stored is None or not is_comparable(stored, controls, plan.metrics):
        problem = "the project's own systems have no current scores. `dvc repro` makes them."
        if wanted:
            raise PageqaError(f"--against: {problem}")
        print_note(problem)
        return controls
    unknown = sorted(set(wanted or []) - set(stored["system"]))
    if unknown:
        choices = ", ".join(stored["system"].unique())
        raise PageqaError(f"--against {unknown[0]}: choose from {choices}")
    usual = ["page", "grounded", plan.subject]
    shown = {*(wanted or usual), "page_swapped"} - set(controls["system"])
    return pd.concat([controls, stored[stored["system"].isin(shown)]])
