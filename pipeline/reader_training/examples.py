"""All that a folder holds, as pairs to learn from and cases to hold out."""

from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from pipeline.corpus.held_out import split_of
from pipeline.corpus.params.ingest import IngestParams
from pipeline.errors import PageqaError
from pipeline.reader_training import datasets, shop_data
from pipeline.reader_training.cases import Case
from pipeline.reader_training.pair_table import Pair
from pipeline.reader_training.pairs import pairs_of, past_answer_pairs
from pipeline.store.settings import Settings


class Examples(NamedTuple):
    pairs: list[Pair]
    held_out: list[Case]

    def counts(self) -> dict[str, Any]:
        in_an_epoch: dict[str, float] = {}
        for pair in self.pairs:
            in_an_epoch[pair.dataset] = in_an_epoch.get(pair.dataset, 0) + pair.share
        return {
            "pairs": Counter(pair.dataset for pair in self.pairs),
            "pairs_in_an_epoch": {name: round(count) for name, count in in_an_epoch.items()},
            "held_out_questions": Counter(f"{each.dataset} {each.split}" for each in self.held_out),
        }


def gather(source: Path, params: Settings) -> Examples:
    limits, reserved = IngestParams(**params["ingest"]), datasets.reserved_products(source)
    found = [
        *datasets.labelled_cases(source, limits),
        *datasets.product_qa_cases(source, limits),
        *shop_data.rated_cases(source),
    ]
    cases = [case for case in found if case.asin not in reserved]
    held_out = [case for case in cases if case.split != "train"]
    barred = reserved | {case.asin for case in held_out}
    pairs = [pair for case in cases if case.asin not in barred for pair in pairs_of(case)]
    pairs += past_answer_pairs(
        answer
        for answer in shop_data.past_answers(source, params)
        if answer.asin not in barred and split_of(answer.asin or "") == "train"
    )
    if not pairs:
        raise PageqaError(
            f"{source} holds nothing for the reader to learn from. It needs labels.jsonl, ePQA, "
            "past answers that open with yes or no, or a rated check.csv."
        )
    pairs += [pair for case in datasets.written_cases() for pair in pairs_of(case)]
    return Examples(pairs, [case.without_own_answers() for case in held_out])
