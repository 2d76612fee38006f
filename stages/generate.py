"""Write one trained system's answers to the test questions, and its topics."""

from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.config import Params, load_params
from pipeline.files import read_json, staged, write_json
from pipeline.progress import progress
from pipeline.rows import rows_of, table_from_rows
from stages.common import SETTINGS, Paths, run

ANSWERS = pa.schema(
    {
        "history": pa.string(),  # Which the system was given: own, swapped or none.
        "example_id": pa.string(),
        "answer": pa.string(),
        "pieces": pa.list_(pa.string()),
        "sources": pa.list_(pa.string()),
        "reference_nll": pa.float64(),
    }
)
Rows = list[tuple[Any, ...]]


def main(category: str, system: str, seed: int) -> None:
    artifacts, name = Paths(category).artifacts, f"{system}-{seed}"
    has_model = bool(read_json(SETTINGS / f"{system}.json"))
    rows, topics = (
        _decode(artifacts, name, load_params()) if has_model else (_top_facts(artifacts), {})
    )
    with (
        staged(artifacts / "answers" / f"{name}.parquet") as answers_file,
        staged(artifacts / "topics" / f"{name}.json") as topics_file,
    ):
        pq.write_table(table_from_rows(sorted(rows), ANSWERS), answers_file)
        write_json(topics_file, topics)


def _top_facts(artifacts: Path) -> Rows:
    test = pq.read_table(artifacts / "examples.parquet", filters=[("split", "=", "test")])
    return [
        ("own", id, facts[0] if facts else "", [], [], None)
        for id, facts in rows_of(test, "example_id", "facts")
    ]


def _decode(artifacts: Path, name: str, params: Params) -> tuple[Rows, dict[str, Any]]:
    from pipeline.dataset.vectors import read_examples
    from pipeline.dataset.vocabulary import Vocabulary
    from pipeline.decoding.answers import write_answers
    from pipeline.decoding.topics import read_topics
    from pipeline.models.storage import load_model
    from pipeline.training.hardware import memory_advice, pick_device, prepare_memory

    vectors = artifacts / "vectorize/vectors.parquet"
    vocabulary = Vocabulary.load(artifacts / "vectorize/vocabulary.json")
    device = pick_device(params.run.device)
    prepare_memory(device)
    with memory_advice("Lower run.decode_batch_size."):
        model = load_model(artifacts / "models" / name).to(device)
        read = partial(read_examples, with_texts=model.parts.pretrained)
        tests = {"own": read(vectors, "test")}
        for history in ("swapped", "none") * model.parts.personalised:
            tests[history] = read(artifacts / "swapped.parquet", history)
        how = vocabulary, params.decode, params.run.decode_batch_size
        rows = (
            (history, *answer)
            for history, examples in tests.items()
            for answer in write_answers(model, examples, *how)
        )
        written = list(progress(name, sum(map(len, tests.values())), "answer", iterable=rows))
        if not model.parts.topics:
            return written, {}
        return written, read_topics(model, read_examples(vectors, "train"), vocabulary)


if __name__ == "__main__":
    run(main)
