"""`pageqa score`."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pageqa.commands.options import Category, Json
from pipeline.config import FITTED, GENERATED, SPACY
from pipeline.errors import PageqaError, short_errors
from stages.common import in_project

if TYPE_CHECKING:
    from pandas import DataFrame


def score(
    predictions: Annotated[Path, typer.Argument(help="JSON Lines of example_id and answer.")],
    against: Annotated[
        list[str] | None, typer.Option(help="A trained system, in place of page. Repeatable.")
    ] = None,
    as_json: Json = False,
    category: Category = None,
) -> None:
    """Score any system's answers to the test set, beside the controls and with significance."""
    import pandas as pd

    from pageqa.folders import Project
    from pipeline.evaluation.outside import compare_outside, read_predictions, score_controls
    from pipeline.evaluation.scoring import scorer_for
    from pipeline.reporting.outside_tables import outside_tables
    from pipeline.reporting.tables import as_markdown

    with short_errors():
        project = Project(Path(), category)
        params, name = project.params.evaluate, project.category
        path = project.made_by(f"retrieve@{name}", project.artifacts / "examples.parquet")
        examples = pd.read_parquet(path)
        test_ids = set(examples.loc[examples["split"] == "test", "example_id"])
        answers = read_predictions(predictions, test_ids)
        scorer = scorer_for(examples, answers, _vectors(params.vectors), params.history_weight)
        rivals = _with_systems(
            score_controls(scorer), project.artifacts / "scored.parquet", against
        )
        found = compare_outside(scorer(answers), rivals, params.resamples)
    synthetic = project.params.data.source == GENERATED
    if as_json:
        print(json.dumps({"category": name, "synthetic": synthetic, **found}, allow_nan=False))
    else:
        print("\n".join(as_markdown(t, synthetic) for t in outside_tables(name, found)), end="")


def _vectors(choice: str) -> Path | str | None:
    if choice.startswith(SPACY):
        return choice.removeprefix(SPACY).strip()
    return None if choice == FITTED else in_project(choice)


def _with_systems(controls: "DataFrame", path: Path, wanted: list[str] | None) -> "DataFrame":
    """The controls need no training, so a project that has trained nothing can still score."""
    import pandas as pd

    from pipeline.evaluation.outside import is_comparable

    stored = pd.read_parquet(path) if path.exists() else None
    if stored is None or not is_comparable(stored, controls):
        problem = "the project's own systems have no current scores. `dvc repro` makes them."
        if wanted:
            raise PageqaError(f"--against: {problem}")
        print(f"note: {problem}", file=sys.stderr)
        return controls
    for name in sorted(set(wanted or []) - set(stored["system"])):
        raise PageqaError(f"--against {name}: choose from {', '.join(stored['system'].unique())}")
    shown = {*(wanted or ["page"]), "page_swapped"} - set(controls["system"])
    return pd.concat([controls, stored[stored["system"].isin(shown)]])
