"""Answers written without reading any evidence. A system that loses to one has shown little."""

import pandas as pd

from pipeline.evaluation.rouge import Rouge

SAMPLE_SIZE = 200


def constant_answer(train: pd.DataFrame) -> str:
    """Of a sample of training answers, the one with the best mean ROUGE-1 against the others."""
    # Helpful ones first, as the test set has no others. Ids are hashes, so this order is random.
    ordered = train.sort_values(["helpful", "example_id"], ascending=[False, True])
    sample = ordered["answer"].head(SAMPLE_SIZE).tolist()
    rouge, totals = Rouge(("rouge1",)), [0.0] * len(sample)
    for one, answer in enumerate(sample):
        for other in range(one):
            score = rouge(answer, sample[other])["rouge1"]  # F1 is symmetric.
            totals[one] += score
            totals[other] += score
    return sample[totals.index(max(totals))]


def control_answers(train: pd.DataFrame, questions: list[str]) -> dict[str, list[str]]:
    constant = constant_answer(train)
    words = constant.split()
    half = " ".join(words[: (len(words) + 1) // 2])
    return {
        "echo": questions,
        "constant": [constant] * len(questions),
        "echo_constant": [f"{question} {half}" for question in questions],
    }
