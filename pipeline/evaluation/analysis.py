"""All the figures behind the tables of scores, topics and the case study."""

from typing import Any

import pandas as pd

from pipeline.evaluation.case_study import case_study
from pipeline.evaluation.comparison import contrasts, estimates, leaders_by_metric
from pipeline.evaluation.confidence import calibration, precision_curves
from pipeline.evaluation.health import warnings_of
from pipeline.evaluation.history_use import EARLIER, history_use
from pipeline.evaluation.lengths import length_controls
from pipeline.evaluation.probes import probe_faithfulness
from pipeline.evaluation.scoring import Scorer
from pipeline.evaluation.topics import describe_topics


def analyse(
    answers: pd.DataFrame,
    scored: pd.DataFrame,
    topics: dict[str, dict[str, Any]],
    scorer: Scorer,
    resamples: int,
) -> dict[str, Any]:
    """`topics` holds what each system's `describe_topics` gave with the first seed."""
    plan = scorer.plan
    first_seed = answers[(answers["history"] == "own") & (answers["seed"] == plan.seeds[0])]
    own = answers.loc[answers["history"] == "own", ["system", "seed", "example_id", "confidence"]]
    with_confidence = scored.merge(own, how="left")
    warnings = warnings_of(answers)
    return {
        "warnings": warnings,
        "has_ids": scorer.has_ids,
        "has_labels": scorer.has_labels,
        "estimates": estimates(scored, plan, resamples, distrusted=warnings),
        "leaders": leaders_by_metric(scored, plan, resamples),
        "contrasts": contrasts(scored, plan, resamples),
        "contrasts_t5": contrasts(scored, plan, resamples, "page_t5"),
        "contrasts_grounded": contrasts(scored, plan, resamples, "grounded"),
        "precision_curves": precision_curves(with_confidence),
        "calibration": calibration(with_confidence),
        "faithfulness_probes": probe_faithfulness(scorer, resamples),
        "history_use": history_use(answers, scorer.test, resamples),
        "earlier_history_use": history_use(answers, scorer.test, resamples, EARLIER),
        "length_controls": length_controls(scored, scorer, resamples),
        "topics": _shown_topics(topics, scorer.train),
        "case": case_study(scorer.test, first_seed),
    }


def _shown_topics(topics: dict[str, dict[str, Any]], train: pd.DataFrame) -> dict[str, Any]:
    """PAGE's, or else those of the first system that has any."""
    with_topics = [system for system, found in topics.items() if found.get("words")]
    if not with_topics:
        return {}
    system = "page" if "page" in with_topics else with_topics[0]
    return {"system": system, "topics": describe_topics(topics[system], train)}
