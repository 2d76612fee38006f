import gzip
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler

import pandas as pd
import pytest

from pipeline.corpus.demo.files import write_demo_file
from pipeline.corpus.sources import CORPUS_KINDS, Kind, published_path
from pipeline.tracking.digests import data_digest
from tests.builders import answer, asked, params_with, review, write_lines
from tests.dvc.project import TINY, stages_run
from tests.servers import serving

INGEST = ("repro", "--glob", "ingest@*")
REVIEWS = "amazon_v2/categoryFiles/Demo.json.gz"


@pytest.fixture
def source(tmp_path):
    params, folder = params_with(**TINY), tmp_path / "raw data; $HOME"
    for kind in CORPUS_KINDS:
        path = folder / published_path(kind, "Demo", params.data)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_demo_file(path, kind, "Demo", 2018, params.demo)
    return folder


def reviews_read(project):
    return project.json("artifacts/Demo/ingest/reviews/counts.json")["rows"]


def test_a_changed_source_file_reruns_what_depends_on_it(fresh, source):
    fresh.set(data={"source": f"../{source.name}"})
    fresh.dvc(*INGEST)
    assert stages_run(fresh.dvc(*INGEST)) == set()
    before = reviews_read(fresh)
    with gzip.open(source / REVIEWS, "at") as file:
        file.write('{"asin": "B", "reviewerID": "U", "reviewText": "New"}\n')
    ran = stages_run(fresh.dvc(*INGEST))
    assert ran == {"locate@Demo", "acquire@Demo-reviews", "ingest@Demo-reviews"}
    assert reviews_read(fresh) == before + 1

    fresh.commit()
    assert stages_run(fresh.dvc("exp", "run", "--temp", "ingest@Demo-reviews")) == {"locate@Demo"}

    shutil.move(source, source.with_name("moved"))
    assert "No such file or directory" in fresh.dvc(*INGEST, fails=True)
    fresh.set(data={"source": "../moved"})
    fresh.dvc(*INGEST)
    assert reviews_read(fresh) == before + 1


def test_a_url_is_downloaded_once(fresh, source):
    with serving(partial(SimpleHTTPRequestHandler, directory=source)) as url:
        fresh.set(data={"source": url, "sha256": {"Demo.json.gz": "a" * 64}})
        assert "data.sha256 gives aaa" in fresh.dvc("repro", "acquire@Demo-reviews", fails=True)
        fresh.set(data={"sha256": {"Demo.json.gz": data_digest(source / REVIEWS)}})
        fresh.dvc(*INGEST)
    assert (fresh / "data/raw/Demo/reviews/Demo.json.gz").read_bytes() == (
        source / REVIEWS
    ).read_bytes()
    assert stages_run(fresh.dvc(*INGEST)) == set()
    fresh.set(demo={"seed": 5})
    assert stages_run(fresh.dvc(*INGEST)) == {"configure", "locate@Demo"}


def test_a_cut_off_file_gives_a_short_message_and_no_output(fresh, source):
    (source / REVIEWS).write_bytes((source / REVIEWS).read_bytes()[:-50])
    fresh.set(data={"source": str(source)})
    output = fresh.dvc("repro", "ingest@Demo-reviews", fails=True)
    assert "Demo.json.gz is cut off" in output
    assert "Traceback" not in output
    assert not list((fresh / "artifacts/Demo/ingest").iterdir())


@pytest.mark.parametrize("served", [False, True])
def test_further_categories_add_to_histories_under_the_same_guards(fresh, tmp_path, served):
    texts = [f"Answer number {n} is long enough to be told from any other." for n in range(20)]
    qa = [asked(f"P{n}", f"Question {n}?", answer(text, f"U{n}")) for n, text in enumerate(texts)]
    own = [review("P0", "Listed in both.", "U0")]
    toys = [*own, review("P0", "A stranger's.", "NOBODY")]
    for n, text in enumerate(texts):
        toys += [review(f"P{n}", f"Kite of U{n}.", f"U{n}"), review("T", f"Again: {text}", f"U{n}")]
    tools = [asked("T", "Sharp?", answer("Very sharp.", "U1"), asker="U2"), *qa]
    data, folder = params_with().data, tmp_path / "source"
    for kind, category, records in [
        *zip(CORPUS_KINDS, ["Demo"] * 3, [qa, own, [{"asin": "P0", "title": "Lamp"}]], strict=True),
        (Kind.REVIEWS, "Toys", toys),
        (Kind.QA, "Tools", tools),
    ]:
        path = folder / published_path(kind, category, data)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_lines(path, records)
    with serving(partial(SimpleHTTPRequestHandler, directory=folder)) as url:
        further = {"categories": ["Demo", "Toys", "Tools", "Absent"]}
        fresh.set(data={"source": url if served else str(folder)}, history=further)
        assert "no files for Absent" in fresh.dvc("repro", "describe@Demo")
    rows = pd.read_parquet(fresh / "artifacts/Demo/examples.parquet").set_index("user_id")
    extra = {"U0": ["Listed in both."], "U1": ["Very sharp."], "U2": ["Sharp?"]}
    assert len(rows) == 20
    for user, row in rows.iterrows():
        assert list(row["history"]) == [*extra.get(user, []), f"Kite of {user}."]
        assert not any("Kite" in fact for fact in row["facts"])
    assert fresh.json("metrics/Demo/dataset.json")["history_rows"]["Toys"]["reviews"] == 40


def test_a_category_with_a_shells_signs_is_refused_and_runs_nothing(fresh):
    fresh.set(categories=["Home & touch ran"])
    assert "Home_and_touch_ran" in fresh.dvc("repro", fails=True)
    fresh.dvc("repro", "--single-item", "--glob", "locate@*", fails=True)
    assert not (fresh / "ran").exists()
