"""Write one system's answers to the test questions."""

from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.config import Params, load_params
from pipeline.files import staged
from pipeline.models.registry import SYSTEMS
from pipeline.progress import progress
from pipeline.rows import rows_of, table_from_rows
from stages.common import Paths, run

ANSWERS = pa.schema({"example_id": pa.string(), "answer": pa.string()})


def main(category: str, system: str) -> None:
    params, artifacts = load_params(), Paths(category).artifacts
    answers = _decode(artifacts, system, params) if SYSTEMS[system].model else _top_facts(artifacts)
    with staged(artifacts / "answers" / f"{system}.parquet") as draft:
        pq.write_table(table_from_rows(sorted(answers), ANSWERS), draft)


def _top_facts(artifacts: Path) -> list[tuple[str, str]]:
    test = pq.read_table(artifacts / "examples.parquet", filters=[("split", "=", "test")])
    return [(id, facts[0] if facts else "") for id, facts in rows_of(test, "example_id", "facts")]


def _decode(artifacts: Path, system: str, params: Params) -> list[tuple[str, str]]:
    from pipeline.dataset.vectors import read_examples
    from pipeline.dataset.vocabulary import Vocabulary
    from pipeline.decoding.answers import write_answers
    from pipeline.models.storage import load_model
    from pipeline.training.hardware import memory_advice, pick_device, prepare_memory

    test = read_examples(artifacts / "vectorize/vectors.parquet", "test")
    vocabulary = Vocabulary.load(artifacts / "vectorize/vocabulary.json")
    device = pick_device(params.run.device)
    prepare_memory(device)
    with memory_advice("Lower run.decode_batch_size."):
        model = load_model(artifacts / "models" / system).to(device)
        answers = write_answers(
            model, test, vocabulary, params.decode, params.run.decode_batch_size
        )
        return list(progress(system, len(test), "answer", iterable=answers))


if __name__ == "__main__":
    run(main)
