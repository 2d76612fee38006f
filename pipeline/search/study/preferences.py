"""From raters' votes to which model's explanations they prefer."""

from collections import Counter
from typing import Any

import scipy

from pipeline.ratings.summary import fleiss_kappa

# A vote has a bit for each model whose explanations the rater found good.
BITS = {"drem_hgn": 1, "drem": 2}
MAJORITIES = ("neither", "drem_hgn", "drem", "both")  # By vote.
Votes = dict[str, dict[str, list[int]]]  # By aspect, then by case, from each rater.


def margin(votes: list[int]) -> int:
    """1 if DREM-HGN has more votes, -1 if DREM has, and 0 for a tie."""
    lead = votes.count(BITS["drem_hgn"]) - votes.count(BITS["drem"])
    if lead == 0:
        return 0
    return 1 if lead > 0 else -1


def _majority(votes: list[int]) -> int:
    """A vote with the bit of each model that more than half of the raters found good."""
    majority = 0
    for bit in BITS.values():
        in_favour = sum(1 for vote in votes if vote & bit)
        if 2 * in_favour > len(votes):
            majority |= bit
    return majority


def preferences(cases: list[list[int]]) -> dict[str, Any]:
    outcomes = Counter(map(margin, cases))
    decided = outcomes[1] + outcomes[-1]
    majorities = Counter(map(_majority, cases))
    return {
        "cases": len(cases),
        "wins": {"drem_hgn": outcomes[1], "drem": outcomes[-1], "tie": outcomes[0]},
        "p": round(scipy.stats.binomtest(outcomes[1], decided).pvalue, 4) if decided else None,
        "majority": {name: majorities[vote] for vote, name in enumerate(MAJORITIES)},
        "kappa": fleiss_kappa(cases),
    }
