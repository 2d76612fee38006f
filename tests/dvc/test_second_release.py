"""What the second release stored opens whole. Its own code makes each, and says what to expect."""

import json
from functools import partial

import pyarrow.parquet as pq
import pytest

from pageqa import Answerer
from pipeline.params import read_yaml
from tests.dvc.project import TINY
from tests.dvc.stored import as_far_as, contents
from tests.dvc.tutorial import blocks, write_code
from tests.grounding.stand_ins import use_stand_ins, write_models
from tests.releases import SECOND_RELEASE, release, release_project
from tests.store.shop import write_tables

TABLES = {
    "products": [
        ("asin", "title", "description", "features", "url", "brand", "category"),
        ("LAMP", "Étoile lamp", "<p>No bulb.</p>", "Dims", "https://shop.test/l", "Acme", "Home"),
        ("POT1", "Teapot", "", "", "", "Other", "Home > Pots"),
        ("POT2", "Teapot", "", "", "", "Acme", "Home > Pots"),
    ],
    "reviews": [
        ("asin", "Body", "user_id", "date", "id", "rating", "url"),
        ("LAMP", "The cable is long.", "ann", "2024-06-05", "r1", "4", "https://shop.test/r1"),
        ("LAMP", "The cable is rude.", "bob", "", "rude", "1", ""),
        ("POT1", "It has no cable. Question: why would it?", "bob", "2023-01-02", "", "", ""),
        ("POT1", "The lid is long.", "", "", "", "5", ""),
    ],
    "answers": [
        ("asin", "question", "answer", "user_id", "asker_id", "id"),
        ("POT2", "Is the cable long?", "Yes, the cable is long.", "cat", "dan", "a1"),
        ("LAMP", "Is it dimmable?", "Yes, by the cable.", "cat", "ann", ""),
    ],
    "orders": [("user_id", "asin"), ("eve", "LAMP"), ("eve", "NOT_YET")],
}


def test_its_store_keeps_its_posts_orders_removals_and_params(tmp_path, command, monkeypatch):
    use_stand_ins(monkeypatch.setattr)
    old = release(SECOND_RELEASE, tmp_path / "release").own_pageqa
    store, tables = tmp_path / "store", write_tables(tmp_path / "tables", **TABLES)
    ranker, checker = write_models(tmp_path / "models")
    params = ["tables.reviews.text=Body", "retrieve.facts=3", "grounded.threshold=0.0"]
    params += [f"grounded.ranker={ranker}", f"grounded.reader={ranker}"]
    params += [f"grounded.checker={checker}"]
    old("index", store, "--source", tables, *(f"--set={each}" for each in params))
    old("remove", store, "--post", "rude")

    def everything(pageqa):
        held = partial(contents, pageqa, store, kinds=("products", "users"))
        search = ("search", "--model", store, "--json", "--user", "eve", "teapot")
        return {
            "bm25": held("--system", "bm25"),
            "search": json.loads(pageqa(*search)),
        }

    joined = "Yes, the cable is long. Question: Is the cable long?"  # The question now comes first.
    as_now = json.dumps(everything(old)).replace(
        joined, "Is the cable long? Yes, the cable is long."
    )
    then = json.loads(
        as_now.replace(
            "Yes, by the cable. Question: Is it dimmable?", "Is it dimmable? Yes, by the cable."
        )
    )
    answers = (
        then["bm25"]["answers"] + contents(command, store, kinds=("products", "users"))["answers"]
    )
    assert not any(answer["abstained"] for answer in answers)  # Its threshold still holds.
    cited = {citation["id"] for answer in answers for citation in answer["citations"]}
    made_up = next(id for id in cited if id and id.startswith("auto-"))
    assert {"r1", "a1"} <= cited and "rude" not in str(then)
    assert (then["search"]["personalised"], then["search"]["products"][0]["asin"]) == (True, "POT2")
    for product in then["search"]["products"]:
        del product["score"]  # The weights are the code's, and not the store's.
    assert as_far_as(everything(command), then) == then

    # This needs the saved column, and must neither repeat a post nor bring back the removed one.
    command("index", store, "--source", tables)
    assert as_far_as(everything(command), then) == then
    assert "Removed 1 post" in command("remove", store, "--post", made_up)
    command("remove", store, "--post", "rude", "--undo")
    command("index", store, "--source", tables)
    now = str(contents(command, store, "--system", "bm25", kinds=("products", "users")))
    assert "The cable is rude." in now and made_up not in now


def test_its_export_of_grounded_answers_with_the_reader_and_its_own_topics(
    tmp_path, command, monkeypatch
):
    use_stand_ins(monkeypatch.setattr)
    project, model, store = (
        release_project(SECOND_RELEASE, tmp_path),
        tmp_path / "m",
        tmp_path / "s",
    )
    ranker, checker = write_models(tmp_path / "models")
    models = {"ranker": ranker, "reader": ranker, "checker": checker}
    project.set(systems=["grounded"], grounded=models, demo={"products": 60, "reviews": 1500})
    project.dvc("repro", "train@Demo-grounded-1")
    project.own_pageqa("export", model, "--with-evidence")
    tables = write_tables(tmp_path / "tables", answers=TABLES["answers"])
    project.own_pageqa("index", store, "--source", tables, "--model", model)
    history = ["I love the elegant colour and the stylish finish."]
    asked = {"facts": ["The cable is long."], "history": history}
    for folder in (model, store):
        found = Answerer(folder).answer("Is the cable long?", **asked)
        assert (found.verdict, found.tally) == ("yes", {"yes": 1, "no": 0}) and found.aspects
    assert Answerer(store).answer("Is the cable long?", asin="POT2").citations[0].id == "a1"


@pytest.mark.parametrize("with_answers", [False, True])
def test_its_export_answers_and_lists_as_it_did(tmp_path, command, with_answers):
    project = release_project(SECOND_RELEASE, tmp_path)
    system = "bm25" if with_answers else "page"  # bm25 cites, which shows where a fact came from.
    project.set(**TINY | {"systems": [system], "facts": {"with_answers": with_answers}})
    if with_answers:  # A longer answer is now cut otherwise, so that each part has its question.
        project.set(chunk={"snippet_tokens": 200})
    project.dvc("repro", f"train@Demo-{system}-1")
    model = tmp_path / "model"
    project.own_pageqa("export", model, "--system", system, "--with-evidence")
    assert not (model / "code").exists()  # Or that code would answer.
    then = contents(project.own_pageqa, model)
    sources = {cited["source"] for answer in then["answers"] for cited in answer["citations"]}
    assert ("answer" in sources) == with_answers
    stored = {path: path.read_bytes() for path in model.iterdir()}
    now = contents(command, model)
    for before, after in zip(then["answers"], now["answers"], strict=True):
        for cited, again in zip(before["citations"], after["citations"], strict=True):
            # It has gained an id, and an answer stands apart from its question.
            whole = " ".join(filter(None, [again["question"], again["post"]]))
            assert (whole, again["source"]) == (cited["post"], cited["source"])
            assert again["id"] or again["source"] not in ("review", "answer")
        del before["citations"]
    assert as_far_as(now, then) == then
    assert {path: path.read_bytes() for path in model.iterdir()} == stored


def test_its_project_with_the_tutorials_code_works_before_and_after_an_upgrade(
    tmp_path, command, monkeypatch
):
    project = release_project(SECOND_RELEASE, tmp_path)
    for language, block in blocks((tmp_path / "release/docs/tutorial.md").read_text("utf-8")):
        if language == "python":
            write_code(project, block)
    project.set(**TINY | {"systems": ["page", "key_sentence"]})
    project.set(retrieve={"retriever": "overlap"}, key_sentence={"shortest_word": 3})
    project.dvc("repro")
    project.own_pageqa("export", "../model", "--system", "key_sentence", "--with-evidence")
    project.commit()

    def everything(pageqa):
        page = contents(pageqa, project.folder, "--system", "page")
        return [page, contents(pageqa, project.folder, "--system", "key_sentence")]

    then, scores = everything(project.own_pageqa), project.json("metrics/Demo/scores.json")
    examples = pq.read_table(project / "artifacts/Demo/examples.parquet")
    stages = project.lock()["stages"].keys()
    assert "right_number" in scores["key_sentence"]
    monkeypatch.chdir(project.folder)
    assert as_far_as(everything(command), then) == then
    assert as_far_as(contents(command, tmp_path / "model"), then[1]) == then[1]

    assert "Merged pageqa" in command("upgrade")
    assert project.run("git", "status", "--porcelain") == ""
    assert read_yaml(project / "params.yaml")["grounded"] == {
        "model": None,
        "threshold": None,
        "topics": 10,
    }
    project.dvc("repro")
    assert project.lock()["stages"].keys() >= stages
    assert as_far_as(project.json("metrics/Demo/scores.json"), scores) == scores
    again = pq.read_table(
        project / "artifacts/Demo/examples.parquet", columns=examples.column_names
    )
    assert again.to_pylist() == examples.to_pylist()
    assert "identical" in project.run("pageqa", "compare", "--check")  # It reads the old scores.
    for answer in then[1]["answers"]:  # A project's citations have gained what these lacked.
        answer["citations"] = [
            {key: value for key, value in citation.items() if value is not None}
            for citation in answer["citations"]
        ]
    assert as_far_as(everything(command), then) == then
