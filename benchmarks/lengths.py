"""Scores on the validation answers for several length settings, to choose `decode` by.

Run as `python -m benchmarks.lengths CATEGORY SYSTEM SEED`, with the project as the working folder.
"""

from statistics import fmean

import typer
from tabulate import tabulate

from pipeline.evaluation.history_use import written_scores
from pipeline.layout import Paths, answering_recipe
from pipeline.registry import Recipe
from pipeline.systems.base import read_split
from pipeline.training.params import RunSettings

# `decode.min_tokens` and `decode.length_penalty`.
SETTINGS = [(1, 1.0), (1, 1.5), (12, 1.0), (20, 1.0), (28, 1.0)]


def main(category: str, name: str, seed: int) -> None:
    paths = Paths(category)
    system = Recipe.read(answering_recipe(name)).build(RunSettings())
    system.load(paths.model(f"{name}-{seed}"))
    examples, params = list(read_split(paths.examples, "valid").values()), system.params
    rows = []
    for min_tokens, penalty in SETTINGS:
        decode = params.decode.replace(min_tokens=min_tokens, length_penalty=penalty)
        system.params = params.replace(decode=decode)
        replies = system.answer_test_set(examples, name)
        scores = [
            written_scores(reply.text, answer.text, question.text)
            | {"length": len(reply.text.split())}
            for reply, (question, answer, _) in zip(replies, examples, strict=True)
        ]
        means = {key: fmean(each[key] for each in scores) for key in scores[0]}
        rows.append({"min_tokens": min_tokens, "length_penalty": penalty} | means)
    print(tabulate(rows, "keys", floatfmt=".2f"))


if __name__ == "__main__":
    typer.run(main)
