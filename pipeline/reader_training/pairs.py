"""What the reader learns from: pairs of a question and a fact, and how often it sees each."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from pipeline.dataset.chunking import query_of
from pipeline.facts import Fact, digest
from pipeline.grounding.verdicts import opening_verdict, statement_of, without_verdict
from pipeline.reader.labels import SIDES, Label
from pipeline.reader_training.cases import (
    EPQA,
    HETPQA,
    LABELLED,
    PAST,
    RATED,
    SEMIPQA,
    WRITTEN,
    Case,
)
from pipeline.reader_training.pair_table import Pair
from pipeline.retrieval.base import SearchQuery
from pipeline.retrieval.bm25 import Bm25
from pipeline.retrieval.terms import TermParams
from pipeline.text.tokens import tokens_of


class Shares(NamedTuple):
    """Of the epochs that a pair is in."""

    labelled: float
    nearest_negative: float  # Those that BM25 ranks lower get less.


SHARES = {
    LABELLED: Shares(1, 0.55),
    WRITTEN: Shares(0.8, 0.3),
    EPQA: Shares(1, 1),
    HETPQA: Shares(0.15, 0.2),
    SEMIPQA: Shares(0.2, 0.07),
    RATED: Shares(1, 1),
}
MOST_LABELLED = 6  # Of one question in an epoch, so that "Is it fun?" does not drown the rest.
HALVED_AT_RANK, MOST_NEGATIVES = 3, 30
OWN_ANSWER_SHARE = 0.25  # Their relevance is too plain to teach much.
PAST_ANSWERS_AN_EPOCH = 2500
FEWEST_WORDS_ALONE = 8
_BM25 = Bm25(TermParams(retrieve=TermParams.Retrieve(stemmer="english")))


def pairs_of(case: Case) -> Iterator[Pair]:
    shares = SHARES[case.dataset]
    for fact, allowed in zip(case.facts, case.labels, strict=True):
        if fact.question == case.question:
            yield Pair.of(case.question, fact, allowed, case.dataset, OWN_ANSWER_SHARE)
    others = case.without_own_answers()
    ranked = [(others.facts[at], others.labels[at]) for at in _by_bm25(others)]
    labelled = [(fact, allowed) for fact, allowed in ranked if Label.NONE not in allowed]
    for fact, allowed in labelled:
        share = shares.labelled * min(1, MOST_LABELLED / len(labelled))
        yield Pair.of(case.question, fact, allowed, case.dataset, share)
    negatives = [(fact, allowed) for fact, allowed in ranked if Label.NONE in allowed]
    for rank, (fact, allowed) in enumerate(negatives[:MOST_NEGATIVES]):
        share = shares.nearest_negative / (1 + rank / HALVED_AT_RANK)
        yield Pair.of(case.question, fact, allowed, case.dataset, share)


def _by_bm25(case: Case) -> list[int]:
    query = SearchQuery(case.question, tuple(query_of(tokens_of(case.question))))
    snippets = [fact._replace(tokens=tokens_of(fact.in_full)) for fact in case.facts]
    return np.argsort(-_BM25.score(query, snippets), kind="stable").tolist() if snippets else []


def past_answer_pairs(answers: Iterable[Fact]) -> list[Pair]:
    """An opening yes or no is a free label. Each side is drawn equally often."""
    sided = [
        (answer, side)
        for answer in answers
        if (side := opening_verdict(answer.text)) and statement_of(answer.question)
    ]
    counts, pairs = Counter(side for _, side in sided), []
    for answer, side in sided:
        share = min(1, PAST_ANSWERS_AN_EPOCH / len(SIDES) / counts[side])
        pair = Pair.of(answer.question, answer, (SIDES[side],), PAST, share)
        rest = without_verdict(answer.text)
        if len(rest.split()) >= FEWEST_WORDS_ALONE and digest(answer.text) % 4:
            # It now reads as a review would. It may no longer settle anything, so it teaches
            # only which side it leans to.
            pair = pair._replace(text=rest, past_question="", among=tuple(SIDES.values()))
        pairs.append(pair)
    return pairs
