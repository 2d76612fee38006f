"""Cases as a blind rating sheet, and the filled sheets as votes and predictions."""

from typing import Any

from pipeline.ratings.forms import CHOICES, EXPLANATIONS
from pipeline.ratings.reading import Sheet
from pipeline.ratings.sheets import Item, as_list
from pipeline.ratings.summary import gather
from pipeline.search.study.predictor import cross_validate
from pipeline.search.study.preferences import BITS, margin, preferences

Case = dict[str, Any]  # As `draw_cases` gives it. Importing that would load torch.


def sheet_item(category: str, case: Case) -> Item:
    """Its `system` is the one shown as group A, which a hash of the case decides."""
    context = [case["query"], case["product"], as_list(case["earlier"])]
    flipped = int(EXPLANATIONS.id_of(category, *context)[-1], 16) % 2
    order = list(BITS)[:: -1 if flipped else 1]
    shown = [*context, *(as_list(case["groups"][system]["sentences"]) for system in order)]
    return Item(EXPLANATIONS.id_of(category, *shown), shown, order[0])


def summarise_study(category: str, cases: list[Case], sheets: list[Sheet]) -> dict[str, Any]:
    items = [sheet_item(category, case) for case in cases]
    counts, rated = gather(category, sheets, EXPLANATIONS, items)
    by_id = {item.id: (item.system, case) for item, case in zip(items, cases, strict=True)}
    aspects = {}
    for aspect in EXPLANATIONS.scales:
        votes, features = [], []
        for id in sorted(rated):
            first, case = by_id[id]
            if given := [_unblinded(row[aspect], first) for row in rated[id] if aspect in row]:
                votes.append(given)
                features.append([case["groups"][system]["features"] for system in BITS])
        if votes:
            predictor = cross_validate(features, list(map(margin, votes)))
            aspects[aspect] = preferences(votes) | {"predictor": predictor}
    del counts["kappa"]  # Of A and B. The aspects have it of the models.
    return {"cases": len(by_id), **counts, "aspects": aspects}


def _unblinded(choice: int, first: str) -> int:
    (second,) = BITS.keys() - {first}
    return BITS[first] * bool(choice & CHOICES["a"]) + BITS[second] * bool(choice & CHOICES["b"])
