"""`python -m benchmarks.paraphrases`: the figures of docs/faq.md, on pairs that were not fitted."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import typer
from sklearn.linear_model import LogisticRegression
from tabulate import tabulate

from pipeline.answering.paraphrases import SAME, SAME_OR_OPPOSITE, WEIGHTS, Paraphrases
from pipeline.io.files import write_json
from pipeline.reader.reading import FactReader
from pipeline.reader.stored import SHIPPED, StoredReader
from pipeline.text.pretrained import ENCODER
from pipeline.text.sentence_encoder import SentenceEncoder

FITTED, HELD_OUT = (Path(__file__).with_name(f"faq_{name}.txt") for name in ("pairs", "test_pairs"))
LABELS = {"=": "Paraphrases", "~": "Opposites", "x": "Near misses"}
MATCHING = {SAME: "=", SAME_OR_OPPOSITE: "=~"}


class Pair(NamedTuple):
    asked: str
    known: str
    label: str


def pairs_in(path: Path) -> Iterator[Pair]:
    for block in path.read_text(encoding="utf-8").split("\n\n")[1:]:
        known, *lines = block.splitlines()
        for line in lines:
            yield from (Pair(asked.strip(), known, line[0]) for asked in line[1:].split("|"))


def fit_weights(paraphrases: Paraphrases, pairs: list[Pair]) -> None:
    signs = [paraphrases.signs(asked, known) for asked, known, _ in pairs]
    rows, weights = [list(each.values()) for each in signs], {}
    for test, labels in MATCHING.items():
        model = LogisticRegression(C=10, fit_intercept=False, max_iter=2000)
        model.fit(rows, [pair.label in labels for pair in pairs])
        weights[test] = dict(zip(signs[0], model.coef_[0].round(3).tolist(), strict=True))
    write_json(WEIGHTS, weights)


def main(fit: Annotated[bool, typer.Option(help="First fit the weights again.")] = False) -> None:
    encoder = SentenceEncoder(ENCODER, "the encoder")
    reader = FactReader(StoredReader.open(SHIPPED), "cpu")
    paraphrases = Paraphrases(lambda: encoder, lambda: reader)
    if fit:
        fit_weights(paraphrases, list(pairs_in(FITTED)))
    pairs = list(pairs_in(HELD_OUT))
    labels = np.array([pair.label for pair in pairs])
    matched = {
        test: np.array([paraphrases.best(asked, [known], [test]) == 0 for asked, known, _ in pairs])
        for test in MATCHING
    }
    # The control is given the threshold at which it finds as many of the paraphrases.
    likeness = np.array([encoder.vectors(pair[:2]).prod(0).sum() for pair in pairs])
    found = matched[SAME][labels == "="].sum()
    matched["likeness alone"] = likeness >= np.sort(likeness[labels == "="])[-found]
    rows = [
        [name, (labels == label).sum(), *(each[labels == label].sum() for each in matched.values())]
        for label, name in LABELS.items()
    ]
    print(tabulate(rows, ["", "pairs", *matched]))
    for pair, is_matched in zip(pairs, matched[SAME], strict=True):
        if is_matched and pair.label != "=":
            print(f"Wrongly matched: {pair.asked} / {pair.known}")


if __name__ == "__main__":
    typer.run(main)
