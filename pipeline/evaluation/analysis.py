"""All the figures behind the tables of scores, confidence, topics and the case study."""

from typing import Any

import numpy as np
import pandas as pd

from pipeline.evaluation.comparison import Standings, length_controls
from pipeline.evaluation.controls import top_history
from pipeline.evaluation.history_use import history_tests
from pipeline.evaluation.plan import TOP_HISTORY
from pipeline.evaluation.probes import probe_faithfulness
from pipeline.evaluation.scoring import Scorer
from pipeline.evaluation.topics import describe_topics
from pipeline.grounding.check import is_degenerate

DEGENERATE_SHARE = 0.2
SYSTEMS_SHOWN = ("tfmr", "per_tfmr", "kobe", "page")
USERS, SNIPPETS = 3, 2
COVERAGES = np.linspace(0.05, 1, 20)
BINS = np.linspace(0, 1, 6)


def analyse(
    answers: pd.DataFrame,
    scored: pd.DataFrame,
    topics: dict[str, dict[str, Any]],
    swapped: pd.DataFrame,
    scorer: Scorer,
    resamples: int,
) -> dict[str, Any]:
    """`topics` holds what each system's `describe_topics` gave with the first seed.

    `swapped` has the test examples with other histories.
    """
    plan, own = scorer.plan, answers[answers["history"] == "own"]
    with_confidence = scored.merge(own[["system", "seed", "example_id", "confidence"]], how="left")
    warnings, standings = warnings_of(answers), Standings(scored, plan, resamples)
    personal = pd.concat([answers, _top_history_answers(scorer.test, swapped)])
    first_seed = own.drop_duplicates(["system", "example_id"])
    return {
        "resamples": resamples,
        "seeds": own.groupby("system")["seed"].nunique().to_dict(),
        "warnings": warnings,
        "has_ids": scorer.has_ids,
        "has_labels": scorer.has_labels,
        "estimates": standings.estimates(distrusted=warnings),
        "best_baselines": standings.best_baselines(),
        "leaders": standings.leaders(),
        "contrasts": standings.contrasts(plan.subject),
        "contrasts_t5": standings.contrasts("page_t5"),
        "contrasts_grounded": standings.contrasts("grounded"),
        "precision_curves": precision_curves(with_confidence),
        "calibration": calibration(with_confidence),
        "faithfulness_probes": probe_faithfulness(scorer, resamples),
        **history_tests(personal, scorer.test, plan.trained, resamples),
        "length_controls": length_controls(scored, scorer, resamples),
        "topics": _shown_topics(topics, pd.concat([scorer.train, scorer.test.reset_index()])),
        "case": case_study(scorer.test, first_seed, plan.subject),
    }


def _top_history_answers(test: pd.DataFrame, swapped: pd.DataFrame) -> pd.DataFrame:
    """The swap test shows with it how much a history is worth to a system that only copies."""
    columns = ["example_id", "split", "history"]
    rows = pd.concat([test.reset_index().assign(split="own")[columns], swapped[columns]])
    answers = rows.assign(answer=top_history(rows), history=rows["split"], system=TOP_HISTORY)
    return answers.drop(columns="split")


def _shown_topics(topics: dict[str, dict[str, Any]], examples: pd.DataFrame) -> dict[str, Any]:
    """PAGE's, or else those of the first system that has any."""
    with_topics = [system for system, found in topics.items() if found.get("words")]
    if not with_topics:
        return {}
    system = "page" if "page" in with_topics else with_topics[0]
    return {"system": system, "topics": describe_topics(topics[system], examples)}


def warnings_of(answers: pd.DataFrame) -> dict[str, str]:
    """By system, for those of which any seed is undertrained or degenerate."""
    found: dict[str, str] = {}
    for (system, _), run in answers[answers["history"] == "own"].groupby(["system", "seed"]):
        reasons = [reason for reason in run["warning"].dropna().unique() if reason]
        written = run.loc[run["answer"] != "", "answer"]
        share = sum(map(is_degenerate, written)) / len(run)
        if share >= DEGENERATE_SHARE:
            reasons.append(f"degenerate, as {share:.0%} of its answers stutter or hold no word")
        if reasons:
            found.setdefault(system, ", and ".join(reasons))
    return found


def case_study(
    test: pd.DataFrame, answers: pd.DataFrame, subject: str | None = None
) -> dict[str, Any]:
    """Table 11's question has the most answerers with a history. `answers` are of one seed."""
    users_with_history = test["user_id"].where(test["history"].map(len) > 0)
    question_id = users_with_history.groupby(test["question_id"]).nunique().idxmax()
    rows = test[test["question_id"] == question_id].drop_duplicates("user_id")
    rows = rows.sort_values("history_posts", ascending=False, kind="stable").head(USERS)
    texts = answers.set_index(["system", "example_id"])["answer"].to_dict()
    shown = [*SYSTEMS_SHOWN, subject]
    users = [
        {
            "history": list(row["history"][:SNIPPETS]),
            "reference": row["answer"],
            "answers": {name: texts[name, id] for name in shown if (name, id) in texts},
        }
        for id, row in rows.iterrows()
    ]
    first = rows.iloc[0]
    return {"question": first["question"], "facts": list(first["facts"][:SNIPPETS]), "users": users}


def precision_curves(rows: pd.DataFrame) -> dict[str, list[tuple[float, float]]]:
    """By system: the precision of its most confident answers, as their share grows.

    `rows` has `system`, `confidence` and `precision_at_full`. With no confidence, the line is flat.
    """
    curves: dict[str, list[tuple[float, float]]] = {}
    for system, own in rows.dropna(subset="precision_at_full").groupby("system", sort=False):
        confidence = own["confidence"].fillna(0)
        curves[system] = []
        for coverage in COVERAGES:
            least = confidence.quantile(1 - coverage, "higher")
            precision = own.loc[confidence >= least, "precision_at_full"].mean()
            curves[system].append((round(float(coverage), 2), round(float(precision), 4)))
    return curves


def calibration(rows: pd.DataFrame) -> list[dict[str, Any]]:
    """For each system and band of confidence, how often its first evidence was right."""
    known = rows.dropna(subset=["confidence", "precision_at_full"])
    bands = np.digitize(known["confidence"].to_numpy(float), BINS[1:-1])
    return [
        {
            "system": system,
            "band": [round(BINS[band], 1), round(BINS[band + 1], 1)],
            "answers": len(own),
            "confidence": own["confidence"].mean(),
            "precision": own["precision_at_full"].mean(),
        }
        for (system, band), own in known.groupby(["system", bands])
    ]
