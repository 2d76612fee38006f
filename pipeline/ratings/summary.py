"""Means and agreement, from whatever has been rated."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from statistics import fmean
from typing import Any

from pipeline.ratings.forms import ANSWERS, SURVEY, Form, Item
from pipeline.ratings.reading import Sheet

# Figure 1's kinds of answer, by whether they show experience and a preferred aspect.
KINDS = {(0, 0): "none", (1, 0): "experience", (0, 1): "aspect", (1, 1): "both"}
Judgements = dict[str, list[dict[str, int]]]  # By row id, from each rater.


def fleiss_kappa(items: Iterable[list[int]]) -> float | None:
    """Over the items that two or more people rated. None if every rating is the same."""
    tallies = [Counter(ratings) for ratings in items if len(ratings) > 1]
    values = set().union(*tallies)
    if len(values) < 2:
        return None
    agreed = fmean(
        sum(count * (count - 1) for count in tally.values()) / (tally.total() * (tally.total() - 1))
        for tally in tallies
    )
    chance = sum(fmean(tally[value] / tally.total() for tally in tallies) ** 2 for value in values)
    return round((agreed - chance) / (1 - chance), 4)


def summarise(
    category: str, sheets: list[Sheet], answers: list[Item], survey: list[Item]
) -> dict[str, Any]:
    answer_counts, rated_answers = gather(category, sheets, ANSWERS, answers)
    survey_counts, rated_survey = gather(category, sheets, SURVEY, survey)
    systems: dict[str, list[list[dict[str, int]]]] = {item.system: [] for item in answers}
    for item in answers:
        if item.id in rated_answers:
            systems[item.system].append(rated_answers[item.id])
    means = {name: _means(rated) for name, rated in systems.items()}
    return {
        "answers": answer_counts | {"systems": means},
        "survey": survey_counts | _shares(rated_survey),
    }


def gather(
    category: str, sheets: list[Sheet], form: Form, items: list[Item]
) -> tuple[dict[str, Any], Judgements]:
    """Counts and agreement, and the judgements of those items that are still on the sheet."""
    current, outdated = {item.id for item in items}, set()
    rated: Judgements = defaultdict(list)
    for sheet in sheets:
        for id, ratings in sheet.items():
            if id in current:
                rated[id].append(ratings)
            elif id.split("-")[::2] == [form.name, category.lower()]:  # form-version-category-hash
                outdated.add(id)
    kappa = {
        name: fleiss_kappa(_ratings_of(judgements, name) for judgements in rated.values())
        for name in form.scales
    }
    raters = sum(not current.isdisjoint(sheet) for sheet in sheets)
    return {"raters": raters, "rated": len(rated), "outdated": len(outdated), "kappa": kappa}, rated


def _ratings_of(judgements: list[dict[str, int]], criterion: str) -> list[int]:
    return [ratings[criterion] for ratings in judgements if criterion in ratings]


def _means(rated: list[list[dict[str, int]]]) -> dict[str, float]:
    """Each answer counts once, however many people rated it."""
    means: dict[str, float] = {"rated": len(rated)}
    for criterion in ANSWERS.scales:
        by_answer = [_ratings_of(judgements, criterion) for judgements in rated]
        answer_means = [fmean(ratings) for ratings in by_answer if ratings]
        if answer_means:
            means[criterion] = round(fmean(answer_means), 4)
    return means


def _shares(rated: Judgements) -> dict[str, Any]:
    """Figure 1, over the fully labelled QA pairs. A pair's raters share its weight equally."""
    pairs = []
    for judgements in rated.values():
        complete = [labels for labels in judgements if len(labels) == len(SURVEY.scales)]
        if complete:
            pairs.append(complete)
    shares = {side: dict.fromkeys(KINDS.values(), 0.0) for side in ("subjective", "objective")}
    for judgements in pairs:
        for labels in judgements:
            side = "subjective" if labels["subjective"] else "objective"
            kind = KINDS[labels["experience"], labels["aspect"]]
            shares[side][kind] += 1 / len(judgements) / len(pairs)
    return {"complete": len(pairs), "shares": shares if pairs else {}}
