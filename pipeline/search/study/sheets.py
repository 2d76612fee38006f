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
    """A case as a sheet's row. Its `system` is shown as group A, and chosen by the case's hash."""
    context = [case["query"], case["product"], as_list(case["earlier"])]
    order = list(BITS)
    last_hex_digit = EXPLANATIONS.id_of(category, *context)[-1]
    if int(last_hex_digit, 16) % 2 == 1:
        order.reverse()
    shown = context + [as_list(case["groups"][system]["sentences"]) for system in order]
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
            case_votes = [_unblinded(row[aspect], first) for row in rated[id] if aspect in row]
            if case_votes:
                votes.append(case_votes)
                features.append([case["groups"][system]["features"] for system in BITS])
        if votes:
            predictor = cross_validate(features, list(map(margin, votes)))
            aspects[aspect] = preferences(votes) | {"predictor": predictor}
    del counts["kappa"]  # It is over groups A and B. Each aspect has its own, over the models.
    return {"cases": len(by_id), **counts, "aspects": aspects}


def _unblinded(choice: int, first: str) -> int:
    """A choice among groups A and B as a vote for models, where `first` was shown as A."""
    (second,) = BITS.keys() - {first}
    vote = 0
    if choice & CHOICES["a"]:
        vote |= BITS[first]
    if choice & CHOICES["b"]:
        vote |= BITS[second]
    return vote
