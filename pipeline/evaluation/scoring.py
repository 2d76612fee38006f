"""Every system's and control's answers to the test set, scored."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain, starmap
from pathlib import Path
from typing import Any

import pandas as pd

from pipeline.evaluation.controls import control_answers
from pipeline.evaluation.metrics import AGAINST_REFERENCE, METRICS
from pipeline.evaluation.new_content import new_content_f1
from pipeline.evaluation.persona import PersonaCoverage, UserPerplexity, distinct_share
from pipeline.evaluation.rouge import Rouge
from pipeline.evaluation.similarity import similarities
from pipeline.evaluation.word_vectors import Vectors, load_vectors
from pipeline.evaluation.words import Words, training_text, words_in, words_of


class Scorer:
    def __init__(
        self, examples: pd.DataFrame, text: list[Words], vectors: Vectors, history_weight: float
    ) -> None:
        """`text` is the training text."""
        self.train = examples[examples["split"] == "train"]
        self.test = examples[examples["split"] == "test"].set_index("example_id").sort_index()
        self.has_ids = bool(self.test["asin"].notna().all())
        self.rouge = lru_cache(None)(Rouge())
        self._vectors, self._rows = vectors, self.test.to_dict("index")
        self._coverage = PersonaCoverage(text)
        self._perplexity = UserPerplexity(text, history_weight)

    def __call__(self, answers: pd.Series) -> pd.DataFrame:
        """From answers by example id to a row for each. A question's first row has its uDist."""
        rows, groups = list(starmap(self._score, answers.sort_index().items())), defaultdict(list)
        for row in rows:
            groups[row["question_id"]].append(row)
        for first, *others in groups.values() if self.has_ids else ():
            texts = [words_of(row["answer"]) for row in (first, *others)]
            for size in (1, 2):
                first[f"udist{size}"] = share = distinct_share(texts, size)
                first[f"udist{size}_shared"] = share if others else None
        table = pd.DataFrame(rows, columns=["example_id", "question_id", "answer", *METRICS])
        return table.astype(dict.fromkeys(METRICS, float))

    def _score(self, example_id: str, answer: str) -> dict[str, Any]:
        example, words = self._rows[example_id], words_of(answer)
        reference, question = words_of(example["answer"]), words_of(example["question"])
        history = [words_in(line) for line in example["history_tokens"]]
        return {
            "example_id": example_id,
            "question_id": example["question_id"],
            "answer": answer,
            **self.rouge(answer, example["answer"]),
            **similarities(words, reference, self._vectors),
            "persona_coverage": self._coverage(words, history),
            "uppl": self._perplexity(words, history),
            "new_content_f1": new_content_f1(words, reference, question),
            "length": len(answer.split()),
        }


def scorer_for(
    examples: pd.DataFrame,
    answers: Iterable[str],
    vectors: Path | str | None,
    history_weight: float,
) -> Scorer:
    """With word vectors, from `load_vectors`'s source, for the test set and these answers."""
    text, test = training_text(examples), examples[examples["split"] == "test"]
    wanted = set(chain(*map(words_of, chain(answers, test["question"], test["answer"])), *text))
    return Scorer(examples, text, load_vectors(vectors, text, wanted), history_weight)


def score_systems(answers: pd.DataFrame, scorer: Scorer) -> pd.DataFrame:
    """A row per system, seed and example. `answers` has those, `history` and `answer`."""
    runs: dict[tuple[str, int | None], pd.Series] = {}
    swapped = {}
    for (system, seed), run in answers.set_index("example_id").groupby(
        ["system", "seed"], sort=False
    ):
        own, other = (run.loc[run["history"] == kind, "answer"] for kind in ("own", "swapped"))
        runs[system, seed] = own
        if system == "page":  # With no history to swap, its answer stays.
            swapped["page_swapped", seed] = other.combine_first(own)
    controls = control_answers(scorer.train, scorer.test)
    runs |= {(name, None): texts for name, texts in controls.items()} | swapped
    tables = [scorer(texts).assign(system=name, seed=seed) for (name, seed), texts in runs.items()]
    # Against itself, the reference would score 100.
    oracle = scorer(scorer.test["answer"]).drop(columns=list(AGAINST_REFERENCE))
    return pd.concat([*tables, oracle.assign(system="oracle")], ignore_index=True).astype(
        {"seed": "Int64"}
    )


def mean_scores(scored: pd.DataFrame) -> dict[str, dict[str, float]]:
    """Over examples and seeds. A metric that is nowhere defined is left out."""
    means = scored.groupby("system", sort=False)[list(METRICS)].mean().round(4)
    return {system: row.dropna().to_dict() for system, row in means.iterrows()}
