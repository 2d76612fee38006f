"""One HTML page that needs no other file: tables, curves, topics and every test answer."""

from itertools import groupby
from typing import Any

import pandas as pd

from pipeline.evaluation.plan import ORACLE
from pipeline.reporting.catalogue import all_tables
from pipeline.reporting.charts import TEMPLATES, curve_figure, precision_figure, survey_figure
from pipeline.reporting.results import Results
from pipeline.reporting.tables import SYNTHETIC

SOURCES = {
    "vocabulary": "Vocabulary",
    "question": "Question",
    "facts": "Facts",
    "history": "History",
    "persona": "Persona words",
}
CURVES = {"valid_nll": "Validation NLL per token", "train_nll": "Training NLL per token"}


def render_report(
    results: Results, test: pd.DataFrame, scored: pd.DataFrame, curves: dict[str, pd.DataFrame]
) -> str:
    """Curves and answers are those of the first seed."""
    trained = {results.label_of(system): curve for system, curve in curves.items() if len(curve)}
    figures = []
    for column, title in CURVES.items():
        points = {label: curve[["step", column]].dropna() for label, curve in trained.items()}
        lines = {label: line.to_numpy().tolist() for label, line in points.items() if len(line)}
        if lines:
            figures.append(curve_figure(title, lines))
    return TEMPLATES.get_template("report.html").render(
        results=results,
        warning=SYNTHETIC if results.dataset["synthetic"] else "",
        tables=all_tables(results),
        curves=figures,
        survey=survey_figure(results),
        precision=precision_figure(results) or "",
        sources=SOURCES,
        examples=_examples(results, test, scored),
    )


def _examples(results: Results, test: pd.DataFrame, scored: pd.DataFrame) -> list[dict[str, Any]]:
    """Answers to one question come together, so that stepping through them compares users."""
    examples = {
        row.example_id: {
            "id": row.example_id,
            "asin": "" if pd.isna(row.asin) else row.asin,
            "question": row.question,
            "facts": list(row.facts),
            "history": list(row.history),
            "reference": row.answer,
            "answers": [],
        }
        for row in test.sort_values(["question_id", "example_id"]).itertuples()
    }
    shown = scored[scored["system"] != ORACLE].drop_duplicates(["system", "example_id"])
    for row in shown.itertuples():
        rouge = "–" if pd.isna(row.rougeL) else f"{row.rougeL:.1f}"
        answer = [results.label_of(row.system), rouge, _spans(row)]
        examples[row.example_id]["answers"].append(answer)
    return list(examples.values())


def _spans(row: Any) -> list[tuple[str, str]]:
    """The answer as runs of words from one source."""
    if pd.api.types.is_scalar(row.sources) or not len(row.sources):
        cited = [] if pd.api.types.is_scalar(row.citations) else row.citations
        return [("vocabulary", row.answer + "".join(f" [{place + 1}]" for place in cited))]
    runs = groupby(zip(row.sources, row.pieces, strict=True), key=lambda pair: pair[0])
    return [(source, "".join(piece for _, piece in run)) for source, run in runs]
