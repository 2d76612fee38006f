"""The reader's tables: on the test products, beside BM25 and the frozen models."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from pipeline.evaluation.significance import Estimate, estimate
from pipeline.reader_training.cases import EPQA, LABELLED, RATED, Case
from pipeline.reader_training.trials import Trial, grounded_with, trials_of
from pipeline.reporting.page import Curve, curve_figure
from pipeline.reporting.table_files import write_table
from pipeline.reporting.tables import BRACKETS, Cell, Figure, Table
from pipeline.runtime.progress import progress
from pipeline.systems.grounded.system import Unfitted
from pipeline.systems.grounded.weighing import ROUND
from pipeline.systems.messages import Question, Reply
from pipeline.systems.top_fact import TopFact
from pipeline.text.cross_encoder import CrossEncoder
from pipeline.text.pretrained import RANKER
from pipeline.training.params import RunSettings

LABELS = {
    "bm25": "BM25",
    "frozen_ranker": "Frozen ranker",
    "frozen_entailment": "Frozen entailment",
    "reader": "Reader",
}
MEASURES = {
    "answered": "Answered",
    "useful": "Useful",
    "right": "Right",
    "found": "Found",
    "verdict": "Verdict",
    "with_verdict": "With a verdict",
    "near_declined": "Near, declined",
    "p_at_1": "P@1",
    "precision_at_half": "Right, more confident half",
}
TABLES = {
    LABELLED: ("Answers on labelled products", list(MEASURES)[:-1]),
    EPQA: ("Answers on ePQA", ["p_at_1", "precision_at_half", "answered", "useful", "right"]),
    RATED: ("Answers on rated check sheets", ["answered", "right"]),
}
COVERAGES = np.arange(1, 21) / 20


class Scored(NamedTuple):
    dataset: str
    system: str
    estimates: dict[str, Estimate]
    curve: Curve  # How often the first fact settles the question, against the share answered.


def score(cases: Sequence[Case], reader: Path, run: RunSettings, resamples: int) -> list[Scored]:
    """Frozen models have no threshold of their own, so they answer as often as the reader."""
    by_words, by_meaning = (list(trials_of(cases, system)) for system in ("bm25", "grounded"))
    ranker = CrossEncoder(RANKER, "the frozen ranker", run.device)
    own, frozen = grounded_with(reader, run), grounded_with(reader, run, Unfitted)
    frozen.params = frozen.params.replace(threshold=0)
    answering = {
        "bm25": (by_words, TopFact(None, run).answer),
        "frozen_ranker": (by_meaning, lambda question: _ranked(ranker, question)),
        "frozen_entailment": (by_meaning, frozen.answer),
        "reader": (by_meaning, own.answer),
    }
    scored = []
    for dataset in dict.fromkeys(case.dataset for case in cases):
        asked = {}
        for name, (trials, answer) in answering.items():
            own_trials = [each for each in trials if each.case.dataset == dataset]
            counted = progress(
                f"{name}, {dataset}", len(own_trials), "question", iterable=own_trials
            )
            asked[name] = [(each, answer(each.question)) for each in counted]
        shown = sum(not reply.abstained for _, reply in asked["reader"])
        for name, pairs in asked.items():
            pairs.sort(key=lambda pair: -(pair[1].confidence or 0))
            if name.startswith("frozen"):
                pairs[shown:] = [
                    (trial, replace(reply, abstained=True, verdict=None))
                    for trial, reply in pairs[shown:]
                ]
            scored.append(_scored(dataset, name, pairs, resamples))
    return scored


def _ranked(ranker: CrossEncoder, question: Question) -> Reply:
    scores = ranker.relevance([(question.text, fact) for fact in question.facts[:ROUND]])
    confidence = float(expit(scores.max(initial=-np.inf)))
    return Reply("", ranking=np.argsort(-scores).tolist(), confidence=confidence)


def _scored(dataset: str, system: str, pairs: list[tuple[Trial, Reply]], resamples: int) -> Scored:
    """`pairs` are in falling order of confidence."""
    products = pd.Index([trial.case.asin for trial, _ in pairs], name="asin")
    table = pd.DataFrame([trial.measures(reply) for trial, reply in pairs], products, dtype=float)
    hits, has_confidence = table.pop("first_settles"), pairs[0][1].confidence is not None
    is_surer = np.arange(len(hits)) < len(hits) / 2
    table["precision_at_half"] = hits.where(is_surer) if has_confidence else hits
    estimates = {name: estimate(table[name], resamples, by="asin") for name in table}
    sizes = np.ceil(COVERAGES * len(hits)).astype(int)
    curve = [
        (size / len(hits), hits.iloc[: size if has_confidence else None].mean()) for size in sizes
    ]
    return Scored(dataset, system, estimates, curve)


def write_tables(scored: Sequence[Scored], folder: Path) -> None:
    for dataset, (title, measures) in TABLES.items():
        if not (own := [each for each in scored if each.dataset == dataset]):
            continue
        rows: list[list[Cell]] = [
            [LABELS[each.system], *(_figure(each.estimates[name]) for name in measures)]
            for each in own
        ]
        header = ["System", *(MEASURES[name] for name in measures)]
        notes = [
            f"{own[0].estimates['answered'].size} questions. {BRACKETS}, over products.",
            "The frozen models answer as many as the reader does.",
        ]
        write_table(Table(dataset.lower(), title, header, rows, notes), folder, synthetic=False)
        curves = {LABELS[each.system]: each.curve for each in own}
        figure = curve_figure("The first fact settles the question", curves, "Share answered")
        (folder / f"{dataset.lower()}.svg").write_text(f"{figure}\n", encoding="utf-8")


def _figure(found: Estimate) -> Figure:
    return Figure(found.mean, 2, found.interval)
