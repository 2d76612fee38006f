"""Score every system's answers and the controls, and test their differences."""

from itertools import chain, product
from pathlib import Path
from typing import Any

import pandas as pd

from pipeline.config import Params, load_params
from pipeline.errors import PageqaError
from pipeline.files import read_json, staged, write_json
from stages.common import WORD_VECTORS, Paths, run, without

with without("torch"):
    from pipeline.evaluation import word_vectors
    from pipeline.evaluation.case_study import case_study
    from pipeline.evaluation.comparison import contrasts, estimates
    from pipeline.evaluation.history_use import history_use
    from pipeline.evaluation.scoring import Scorer, mean_scores, score_systems
    from pipeline.evaluation.topics import describe_topics
    from pipeline.evaluation.words import Words, training_text, words_of


def main(category: str) -> None:
    paths, params = Paths(category), load_params()
    examples = pd.read_parquet(paths.artifacts / "examples.parquet")
    answers = pd.concat(
        pd.read_parquet(paths.artifacts / "answers" / f"{system}-{seed}.parquet").assign(
            system=system, seed=seed
        )
        for system, seed in product(params.systems, params.seeds)
    )
    text, test = training_text(examples), examples[examples["split"] == "test"]
    written = chain(answers["answer"], test["question"], test["answer"])
    wanted = set(chain(*map(words_of, written), *text))
    vectors, vectors_name = _word_vectors(text, wanted)

    scorer = Scorer(examples, text, vectors, params.evaluate.history_weight)
    scored, resamples = score_systems(answers, scorer), params.evaluate.resamples
    own = answers[answers["history"] == "own"]
    analysis = {
        "vectors": vectors_name,
        "seeds": params.seeds,
        "estimates": estimates(scored, resamples),
        "contrasts": contrasts(scored, resamples),
        "history_use": history_use(answers, scorer, resamples),
        "topics": _topics(paths.artifacts / "topics", params, examples),
        "case": case_study(scorer.test, own[own["seed"] == params.seeds[0]]),
    }
    with (
        staged(paths.artifacts / "scored.parquet") as scored_file,
        staged(paths.artifacts / "analysis.json") as analysis_file,
        staged(paths.metrics / "scores.json") as scores_file,
    ):
        scored.merge(own.drop(columns="history"), how="left").to_parquet(scored_file)
        write_json(analysis_file, analysis)
        write_json(scores_file, mean_scores(scored))


def _word_vectors(text: list[Words], wanted: set[str]) -> tuple[word_vectors.Vectors, str]:
    origin = read_json(WORD_VECTORS / "origin.json")
    if not origin:
        return word_vectors.fit_vectors(text), "fitted on the training text"
    if name := origin.get("file"):
        vectors = word_vectors.read_vectors(WORD_VECTORS / name, wanted)
    else:
        vectors = word_vectors.spacy_vectors(name := origin["package"], wanted)
    if not vectors:
        raise PageqaError(f"evaluate.vectors: {name} has a vector for none of the words")
    return vectors, name


def _topics(folder: Path, params: Params, examples: pd.DataFrame) -> dict[str, Any]:
    """PAGE's, or else those of the first system that has any."""
    for system in sorted(params.systems, key="page".__ne__):
        if (found := read_json(folder / f"{system}-{params.seeds[0]}.json")).get("words"):
            return {"system": system, "topics": describe_topics(found, examples)}
    return {}


if __name__ == "__main__":
    run(main)
