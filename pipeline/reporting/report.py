"""What the report of PAGE's pipeline shows: findings, tables, curves and every test answer."""

from itertools import groupby
from typing import Any

import pandas as pd
from markupsafe import Markup

from pipeline.evaluation.metrics.entry import CONTRASTS
from pipeline.evaluation.plan import ORACLE
from pipeline.grounding.verdicts import opening_verdict
from pipeline.ratings.forms import NOT_RATED
from pipeline.reporting import glossary
from pipeline.reporting.catalogue import all_tables
from pipeline.reporting.glossary import Term
from pipeline.reporting.page import (
    TEMPLATES,
    Curve,
    Ending,
    Page,
    ShownAnswer,
    ShownExample,
    curve_figure,
    finding,
)
from pipeline.reporting.rating_tables import KIND_LABELS
from pipeline.reporting.results import Results

SOURCES = {
    "vocabulary": "Vocabulary",
    "question": "Question",
    "facts": "Facts",
    "history": "History",
    "persona": "Persona words",
}
CURVES = {"valid_nll": "Validation NLL per token", "train_nll": "Training NLL per token"}
# By whether training converged.
ENDINGS = {False: "It reached its limit of steps or epochs", True: "Validation stopped improving"}
FIRST_METRIC = "rougeL"
EXAMPLES_NOTE = (
    "These are the first seed's answers. A number in brackets is a fact that the answer cites. "
    "A pointer's words are coloured by where it took them from:"
)


def render_report(
    results: Results,
    test: pd.DataFrame,
    scored: pd.DataFrame,
    curves: dict[str, pd.DataFrame],
    summaries: dict[str, dict[str, Any]],
) -> str:
    """Curves, training summaries and answers are those of the first seed."""
    metrics = results.plan.metrics
    keys = sorted(results.metrics_in(CONTRASTS), key=lambda key: key != FIRST_METRIC)
    leaders = results.analysis["leaders"]
    findings = [
        finding(
            metrics[key].label,
            metrics[key].digits,
            metrics[key].sign,
            leaders[key],
            results.label_of,
        )
        for key in keys
        if key in leaders
    ]
    for system, warning in results.analysis["warnings"].items():
        findings.append(f"Warning: {results.label_of(system)} is {warning}.")
    figures = {"survey": survey_figure(results), "correctness": precision_figure(results)}
    return Page(
        title=f"pageqa: {results.category}",
        synthetic=results.dataset["synthetic"],
        findings=findings,
        tables=all_tables(results),
        terms=_terms(results),
        examples=_examples(results, test, scored, keys),
        scores={metrics[key].label: metrics[key].digits for key in keys},
        colours=SOURCES,
        examples_note=EXAMPLES_NOTE,
        figures={table: figure for table, figure in figures.items() if figure},
        curves=_curves(results, curves),
        endings={
            results.label_of(name): Ending(
                each["best_step"], each["steps"], ENDINGS[bool(each["converged"])]
            )
            for name, each in summaries.items()
            if each.keys() >= {"best_step", "steps", "converged"}
        },
    ).render()


def _terms(results: Results) -> dict[str, list[Term]]:
    ran = results.analysis["estimates"]
    columns = [
        Term(metric.label, metric.about)
        for key, metric in results.plan.metrics.items()
        if metric.about and results.shows(key)
    ]
    systems = [
        Term(results.label_of(name), meaning)
        for name, meaning in glossary.SYSTEMS.items()
        if name in ran
    ]
    swapped = {
        control: glossary.swapped_term(results.label_of(name))
        for name, control in results.plan.swapped_controls.items()
    }
    controls = [
        Term(results.label_of(name), term.meaning)
        for name, term in (glossary.CONTROLS | swapped).items()
        if name in ran
    ]
    baselines = ", ".join(map(results.label_of, results.plan.baselines)) or "None ran"
    meaning = f"{baselines}. A † is tested against the best of them, which each table names."
    return {
        "Columns": [glossary.ROUGE, *columns, *glossary.COLUMNS],
        "Systems": [Term("Baselines", meaning), *systems],
        "Controls, which show what a score is worth": [*controls, glossary.ORACLE],
    }


def _curves(results: Results, curves: dict[str, pd.DataFrame]) -> dict[str, dict[str, Curve]]:
    found: dict[str, dict[str, Curve]] = {}
    for column, title in CURVES.items():
        for system, curve in curves.items():
            if points := curve[["step", column]].dropna().to_numpy().tolist():
                found.setdefault(title, {})[results.label_of(system)] = points
    return found


def _examples(
    results: Results, test: pd.DataFrame, scored: pd.DataFrame, metrics: list[str]
) -> list[ShownExample]:
    """Answers to one question come together, so that stepping through them compares users."""
    examples = {
        row.example_id: ShownExample(
            id=row.example_id,
            title=row.question,
            origin=f"Product {'unknown' if pd.isna(row.asin) else row.asin}",
            lists=[
                ("Facts", list(row.facts)),
                ("The user's history", list(row.history)),
                ("What the user wrote", [row.answer] if row.answer else []),
            ],
            has_history=bool(len(row.history)),
            answers=[],
        )
        for row in test.sort_values(["question_id", "example_id"]).itertuples()
    }
    shown = scored[scored["system"] != ORACLE].drop_duplicates(["system", "example_id"])
    for row in shown.to_dict("records"):
        scores = [None if pd.isna(row[key]) else round(row[key], 3) for key in metrics]
        cites = [] if pd.api.types.is_scalar(row["citations"]) else list(map(int, row["citations"]))
        label, is_searched = results.label_of(row["system"]), row["system"] in results.plan.labels
        answer = ShownAnswer(label, scores, _spans(row), cites, _remarks(row), is_searched)
        examples[row["example_id"]].answers.append(answer)
    return list(examples.values())


def _remarks(row: dict[str, Any]) -> list[str]:
    if pd.notna(row["abstained"]) and row["abstained"]:
        remarks = ["Declined"]
    else:
        verdict = row["verdict"] if pd.notna(row["verdict"]) else opening_verdict(row["answer"])
        remarks = [f"Verdict: {verdict}"] if verdict else []
    if pd.notna(row["confidence"]):
        remarks.append(f"{row['confidence']:.0%} sure")
    return remarks


def _spans(row: dict[str, Any]) -> list[tuple[str, str]]:
    """The answer as runs of words from one source."""
    if pd.api.types.is_scalar(row["sources"]) or not len(row["sources"]):
        return [("vocabulary", row["answer"])]
    runs = groupby(zip(row["sources"], row["pieces"], strict=True), key=lambda pair: pair[0])
    return [(source, "".join(piece for _, piece in run)) for source, run in runs]


def survey_figure(results: Results) -> Markup:
    return Markup(
        TEMPLATES.get_template("survey.svg").render(
            results=results,
            shares=results.ratings["survey"]["shares"],
            labels=KIND_LABELS,
            not_rated=NOT_RATED,
        )
    )


def precision_figure(results: Results) -> Markup | None:
    found = results.analysis["precision_curves"]
    curves = {results.label_of(system): curve for system, curve in found.items()}
    title = "Precision of the first evidence, over the most confident answers"
    return curve_figure(title, curves, "Coverage") if curves else None
