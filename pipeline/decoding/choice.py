"""Which of a search's answers to give."""

from collections.abc import Sequence
from itertools import pairwise

from pipeline.dataset.vectors import Example
from pipeline.decoding.beam import Candidate


def choose(candidates: Sequence[Candidate], example: Example, support_weight: float) -> list[int]:
    """The likeliest, with a reward for pairs of adjacent tokens that a fact has too.

    Single tokens would match mostly on stop words. Echoing the question earns nothing.
    """
    supported = {pair for fact in example.facts for pair in pairwise(fact)}
    supported -= set(pairwise(example.question))

    def worth(candidate: Candidate) -> float:
        pairs = list(pairwise(candidate.tokens))
        share = len(supported.intersection(pairs)) / max(1, len(pairs))
        return candidate.score + support_weight * share

    return max(candidates, key=worth).tokens if candidates else []
