"""Short runs of page_guided's variants, scored on the validation answers, to choose `guided` by.

Run as `python -m benchmarks.guided CATEGORY`, with a prepared project as the working folder.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer
from tabulate import tabulate

from pipeline.config import load_params
from pipeline.evaluation.history_use import written_scores
from pipeline.grounding.verdicts import opening_verdict
from pipeline.layout import Paths
from pipeline.systems.base import System, TrainingData, read_folds, read_split
from pipeline.systems.guided.fitting import support
from pipeline.systems.guided.params import GuidedTraining
from pipeline.systems.messages import Example, Reference, Reply
from pipeline.systems.registry import SYSTEMS
from pipeline.text.tokens import tokens_of
from pipeline.training.params import RunSettings
from pipeline.training.resume import ResumePoint

NAME = "page_guided"
VARIANTS: list[dict[str, Any]] = [
    {},
    {"pretrained_embeddings": True},
    {"supporting_facts": True},
    {"supporting_facts": True, "min_support": 0.3},
    {"balanced": True},
    {"persona_verdicts": False},
]


def trained(
    paths: Paths, variant: dict[str, Any], steps: int, folder: Path
) -> tuple[System, float]:
    """With its validation NLL."""
    params = load_params().sections()
    params["guided"] |= GuidedTraining(**variant).model_dump()
    params["train"] |= {"max_steps": steps, "validate_every": steps}
    learner = SYSTEMS[NAME].fitting_recipe(NAME, SYSTEMS.folder, params).build(RunSettings())
    resume = ResumePoint(folder / "checkpoint", "")
    log = learner.fit(TrainingData(NAME, 1, paths, resume, read_folds(paths.examples)[1:]))
    learner.save(folder)
    system = SYSTEMS.recipe(NAME, params).build(RunSettings(decode_batch_size=64))
    system.load(folder)
    return system, log.summary["valid_nll"]


def mean_scores(
    replies: Sequence[Reply], examples: Sequence[Example], facts: int | None
) -> dict[str, float]:
    scores = []
    hits: dict[str, list[bool]] = {"yes": [], "no": []}
    for reply, (question, answer, _) in zip(replies, examples, strict=True):
        read = [question.product_facts[place] for place in reply.ranking[:facts]]
        written = Example(
            replace(question, product_facts=read), Reference("", tokens_of(reply.text))
        )
        scores.append(
            written_scores(reply.text, answer.text, question.text)
            | {"support": support(written, facts), "length": len(reply.text.split())}
        )
        if (truth := opening_verdict(answer.text)) and (said := opening_verdict(reply.text)):
            hits[truth].append(said == truth)
    means = {key: fmean(each[key] for each in scores) for key in scores[0]}
    return means | {"verdict_accuracy": fmean(fmean(each or [0]) for each in hits.values())}


def main(
    category: str,
    steps: int = 500,
    leave_out: Annotated[Path | None, typer.Option(help="A file of products' ids.")] = None,
) -> None:
    paths, facts = Paths(category), load_params().vectorize.facts
    left_out = set(leave_out.read_text().split()) if leave_out else set()
    valid = read_split(paths.examples, "valid").values()
    examples = [each for each in valid if each.question.asin not in left_out]
    rows = []
    for variant in VARIANTS:
        with TemporaryDirectory() as folder:
            system, nll = trained(paths, variant, steps, Path(folder))
            scores = mean_scores(system.answer_test_set(examples, NAME), examples, facts)
        rows.append({"variant": variant, "valid_nll": nll} | scores)
    print(tabulate(rows, "keys", floatfmt=".3f"))


if __name__ == "__main__":
    typer.run(main)
