"""Every system's and control's answers to the test set, scored."""

import pandas as pd

from pipeline.evaluation.controls import control_answers
from pipeline.evaluation.rouge import ROUGE_METRICS, Rouge

METRICS = (*ROUGE_METRICS, "length")
EXAMPLE_COLUMNS = ["example_id", "split", "helpful", "question", "answer"]


def score_answers(examples: pd.DataFrame, answers: dict[str, dict[str, str]]) -> pd.DataFrame:
    """One row per system and test example. `answers` is by system, then by example id."""
    train, test = (examples[examples["split"] == split] for split in ("train", "test"))
    ids, references = test["example_id"].tolist(), test["answer"].tolist()
    texts = {system: [by_id[id] for id in ids] for system, by_id in answers.items()}
    texts |= control_answers(train, test["question"].tolist())
    rouge = Rouge()
    return pd.DataFrame(
        {"system": system, "example_id": id, "answer": answer}
        | rouge(answer, reference)
        | {"length": len(answer.split())}
        for system, written in texts.items()
        for id, answer, reference in zip(ids, written, references, strict=True)
    )


def mean_scores(scored: pd.DataFrame) -> dict[str, dict[str, float]]:
    return scored.groupby("system", sort=False)[list(METRICS)].mean().round(3).to_dict("index")
