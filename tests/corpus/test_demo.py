import gzip

import pytest

from pipeline.corpus.demo.files import Size, write_demo_file
from pipeline.corpus.demo.phrases import ATTRIBUTES
from pipeline.corpus.sources import CORPUS_KINDS, Kind
from tests.builders import prepare

SIZE = Size(seed=1, products=20, users=30, reviews=300, questions=60)


def generate(folder, kind, release=2018, size=SIZE):
    write_demo_file(folder / "demo.gz", kind, "Demo", release, size)
    return (folder / "demo.gz").read_bytes()


def test_the_seed_decides_every_byte(tmp_path):
    first = generate(tmp_path, Kind.QA)
    assert generate(tmp_path, Kind.QA) == first
    assert generate(tmp_path, Kind.QA, size=SIZE._replace(seed=2)) != first


@pytest.mark.parametrize("release", [2014, 2018, 2023])
@pytest.mark.slow
def test_in_every_release_the_answers_draw_on_the_retrieved_evidence(tmp_path, release):
    files = (
        gzip.decompress(generate(tmp_path, kind, release)).splitlines() for kind in CORPUS_KINDS
    )
    examples, _ = prepare(tmp_path, *files)
    values = {value.lower() for attribute in ATTRIBUTES for value in attribute.values}
    supported = [
        values & set(row["answer_tokens"].split()) <= set(" ".join(row["facts_tokens"]).split())
        for row in examples
    ]
    assert len(examples) > 100
    assert sum(supported) > 0.9 * len(examples)
    assert sum(bool(row["history"]) for row in examples) > 0.9 * len(examples)
