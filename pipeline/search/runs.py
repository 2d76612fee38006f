"""Rankings, as TREC's files hold them and as trec_eval measures them."""

from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import fmean
from urllib.parse import quote

import numpy as np
import pytrec_eval
from numpy.typing import NDArray

from pipeline.search.benchmark.data import Benchmark, Topics
from pipeline.search.benchmark.ragged import Ids
from pipeline.search.results import DEPTH

TOPICS_AT_ONCE = 256
MEASURES = {"map": "map", "mrr": "recip_rank", "ndcg10": "ndcg_cut_10", "ndcg50": "ndcg_cut_50"}
Scores = NDArray[np.floating]
Scorer = Callable[[Ids, Ids], Scores]  # From users and queries to [topics, items].
Run = dict[str, dict[str, float]]  # By topic, then by item, best first.
Qrels = dict[str, dict[str, int]]


def best_items(scores: Scores, hidden: Ids, depth: int = DEPTH) -> Ids:
    """Ties go to the earlier item."""
    enough = min(depth + len(hidden), len(scores))
    high = scores >= np.partition(scores, -enough)[-enough]
    high[hidden] = False
    items = np.flatnonzero(high)
    return items[np.argsort(-scores[items], kind="stable")[:depth]]


def rank_of(item: int, scores: Scores, hidden: Ids) -> int:
    """From 1, in the order of `best_items`."""
    ahead = scores > scores[item]
    ahead[:item] |= scores[:item] == scores[item]
    ahead[hidden] = False
    return int(ahead.sum()) + 1


class Evaluator:
    """Ranks the whole catalogue for one split's topics, less what each user already has."""

    def __init__(self, benchmark: Benchmark, split: str) -> None:
        self.topics: Topics = benchmark.topics(split)
        self._hidden = benchmark.owned if split == "test" else benchmark.bought
        # TREC's fields end at a space.
        self._asins = list(map(quote, benchmark.names["item"]))
        self.ids = [
            f"{quote(benchmark.names['user'][user])}_{query}"
            for user, query in zip(self.topics.users, self.topics.queries, strict=True)
        ]
        self.qrels: Qrels = {
            id: {self._asins[item]: 1 for item in self.topics.relevant[topic]}
            for topic, id in enumerate(self.ids)
        }

    def run(self, score: Scorer) -> Run:
        """The scores only count down, as trec_eval would break ties in its own way."""
        return {
            id: {self._asins[item]: DEPTH - place for place, item in enumerate(items.tolist())}
            for id, items in zip(self.ids, self._rankings(score), strict=True)
        }

    def measure(self, run: Run) -> dict[str, list[float]]:
        """For each topic. One with nothing ranked scores 0."""
        found = pytrec_eval.RelevanceEvaluator(self.qrels, set(MEASURES.values())).evaluate(run)
        return {
            name: [found[id][theirs] if id in found else 0.0 for id in self.ids]
            for name, theirs in MEASURES.items()
        }

    def mean_precision(self, score: Scorer) -> float:
        return fmean(self.measure(self.run(score))["map"])

    def _rankings(self, score: Scorer) -> Iterator[Ids]:
        for start in range(0, len(self.ids), TOPICS_AT_ONCE):
            users, queries = (each[start : start + TOPICS_AT_ONCE] for each in self.topics[:2])
            for user, scores in zip(users, score(users, queries), strict=True):
                yield best_items(scores, self._hidden[user])


def write_run(path: Path, run: Run, system: str) -> None:
    with path.open("w", encoding="utf-8") as file:
        for id, ranked in run.items():
            for rank, (asin, score) in enumerate(ranked.items(), 1):
                file.write(f"{id} Q0 {asin} {rank} {score} {system}\n")


def read_run(path: Path) -> Run:
    with path.open(encoding="utf-8") as file:
        return pytrec_eval.parse_run(file)


def write_qrels(path: Path, qrels: Qrels) -> None:
    lines = (f"{id} 0 {asin} 1\n" for id, asins in qrels.items() for asin in asins)
    path.write_text("".join(lines), encoding="utf-8")
