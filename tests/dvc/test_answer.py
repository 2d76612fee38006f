import pytest

from pageqa import Answerer, PageqaError, Query
from tests.builders import write_lines
from tests.dvc.project import json_lines


@pytest.mark.parametrize("system", ["page", "tfmr", "bm25"])
def test_it_gives_the_generate_stages_answers_from_the_same_evidence(built, system):
    answerer, generated = Answerer(built.folder, system=system), built.answers(system)
    for row in built.test_set():
        found = answerer.answer(row["question"], asin=row["asin"], user=row["user_id"])
        assert found.answer == generated[row["example_id"]]
        assert found.facts == list(row["facts"])
        assert found.history == (list(row["history"]) if system == "page" else [])
        given = answerer.answer(f" <p>{found.question}", facts=found.facts, history=found.history)
        assert (given.facts, given.history) == (found.facts, found.history)
        if system != "page" or not len(row["topic_tokens"]):  # Or PAGE's topics read more.
            assert (given.answer, given.aspects) == (found.answer, found.aspects)


def test_an_unknown_user_is_told_so_and_an_unknown_product_is_an_error(built):
    answerer, row = Answerer(built.folder), next(r for r in built.test_set() if len(r["history"]))
    known, unknown = answerer.answer_many(
        Query(row["question"], row["asin"], user) for user in (row["user_id"], "nobody")
    )
    assert known.personalised and known.aspects and len(known.aspects[0].words) == 5
    assert not (unknown.personalised or unknown.aspects or unknown.history)
    assert unknown.answer == built.answers("page", "none")[row["example_id"]]
    assert "user nobody is unknown" in unknown.notes[0]
    with pytest.raises(PageqaError, match="unknown product 'nothing'"):
        answerer.answer("Is it?", asin="nothing")
    bare = answerer.answer("Is it?", facts=[])
    assert not bare.supported and "there are no facts" in bare.notes[-1]


def test_what_is_listed_can_be_asked_for_several_users(pageqa):
    (product,) = json_lines(pageqa("list", "products", "--limit", 1, "--json"))
    users = [row["user"] for row in json_lines(pageqa("list", "users", "--limit", 2, "--json"))]
    assert product["title"] in pageqa("list", "products", "--search", product["asin"].lower())
    assert len(pageqa("list", "questions", "--limit", 0).splitlines()) == 1 + 6
    assert "no users match" in pageqa("list", "users", "--search", "%", fails=True)
    asking = ("answer", "--asin", product["asin"], "--user", users[0], "--user", users[1], "Good?")
    assert ["User", *users] in [line.split() for line in pageqa(*asking).splitlines()]
    assert [found["user"] for found in json_lines(pageqa(*asking, "--json"))] == users


def test_a_batch_keeps_its_order_and_ids(built, pageqa):
    asked = json_lines(pageqa("list", "questions", "--json"))
    found = json_lines(pageqa("answer", "--batch", write_lines(built / "asked.jsonl", asked * 6)))
    assert [row["example_id"] for row in found] == [row["example_id"] for row in asked] * 6
    assert {row["example_id"]: row["answer"] for row in found} == built.answers("page")


def test_a_bad_line_stops_a_batch_before_any_answer(built, pageqa):
    for line, message in [
        ({"question": "Is it?", "asin": "nothing"}, "unknown product"),
        ({"question": "Is it?"}, "give the product's asin, or facts"),
        ({"question": "Is it?", "facts": "One."}, "facts must be a list"),
        ({"question": "<br>", "facts": []}, "the question has no text"),
        ({"question": "a" * 10_001, "facts": []}, "the question is over the limit"),
        ({"facts": []}, "the question is missing"),
        ('{"question": ', "not one whole record"),
    ]:
        path = write_lines(built / "asked.jsonl", [{"question": "Is it?", "facts": []}, "", line])
        output = pageqa("answer", "--batch", path, fails=True)
        assert f"asked.jsonl:3: {message}" in output
        assert '"answer"' not in output


def test_a_model_that_is_not_there_says_what_to_do(built, pageqa):
    asking = ("answer", "Is it?", "--fact", "Yes.")
    assert "not page with seed 2" in pageqa(*asking, "--seed", 2, fails=True)
    assert "choose a category from Demo" in pageqa(*asking, "--category", "X", fails=True)
    assert "neither a project nor" in pageqa(*asking, "--model", "metrics", fails=True)
    built.set(systems=["kobe"])
    assert "Run `dvc repro train@Demo-kobe-1`" in pageqa(*asking, fails=True)


def test_a_model_keeps_the_params_it_was_trained_with_and_says_so(built, capsys):
    row = built.test_set()[0]
    asked = Query(row["question"], row["asin"], row["user_id"])
    expected = Answerer(built.folder).answer_many([asked])
    assert "note" not in capsys.readouterr().err
    built.set(retrieve={"facts": 1}, chunk={"snippet_tokens": 3}, model={"num_topics": 2})
    assert Answerer(built.folder).answer_many([asked]) == expected
    note = capsys.readouterr().err
    assert "chunk.snippet_tokens, retrieve.facts, model.num_topics" in note
    assert "run `dvc repro train@Demo-page-1`" in note
    built.set(decode={"max_tokens": 1})
    assert len(Answerer(built.folder).answer_many([asked])[0].answer.split()) == 1


def test_after_git_restore_the_weights_on_disk_keep_their_own_params(built, pageqa, tmp_path):
    built.set(retrieve={"facts": 1}, systems=["bm25"])
    built.dvc("repro", "train@Demo-bm25-1")
    built.run("git", "restore", ".")
    asking = ("answer", "Is it?", "--asin", built.test_set()[0]["asin"], "--json")
    assert len(json_lines(pageqa(*asking, "--system", "bm25"))[0]["facts"]) == 1
    pageqa("export", tmp_path / "model", "--system", "bm25")
    assert built.json(tmp_path / "model/config.json")["retrieve"]["facts"] == 1
    # PAGE was not retrained, so the examples on disk are not the ones that it learnt from.
    refusal = (
        "examples.parquet has changed since page was trained. Run `dvc repro train@Demo-page-1`"
    )
    assert refusal in pageqa(*asking, fails=True)
    assert refusal in pageqa("export", tmp_path / "other", fails=True)


def test_other_posts_are_refused_once_they_would_be_read(built, pageqa):
    built.set(facts={"with_answers": True})
    built.run("python", "-m", "stages.select", "Demo")
    pageqa("answer", "Is it?", "--fact", "Yes.")
    asking = ("answer", "Is it?", "--asin", built.test_set()[0]["asin"])
    assert "parquet has changed since page was trained" in pageqa(*asking, fails=True)


@pytest.mark.parametrize(
    ("path", "old", "new", "cause"),
    [
        ("models/page.py", "\nclass Page", "\nMINE = 1\nclass Page", "pipeline/models/page.py"),
        ("corpus/markup.py", "import re", "import re, os", "pipeline/corpus/markup.py"),
        ("dataset/chunking.py", "2000", "2001", "pipeline/dataset/chunking.py"),
        ("models/registry.py", '"PAGE", history="memory"', '"PAGE", history="none"', "system page"),
    ],
)
def test_code_that_differs_from_the_models_is_refused(built, pageqa, path, old, new, cause):
    built.edit(f"pipeline/{path}", old, new)
    with pytest.raises(PageqaError, match=f"{cause} has changed since page was trained. Run `dvc"):
        Answerer()
    assert f"{cause} has changed" in pageqa("export", "../model", fails=True)


def test_an_edit_that_needs_no_training_is_used_at_once_and_goes_with_an_export(built, pageqa):
    stock = Answerer().answer("Is it?", facts=["Yes."]).answer
    built.edit("pipeline/systems/neural/answering.py", '"".join(pieces)', '"Hi " + "".join(pieces)')
    built.edit("pipeline/models/page.py", "Eq. 13", "Equation 13")
    assert Answerer().answer("Is it?", facts=["Yes."]).answer == f"Hi {stock}"
    assert "holds this project's code" in pageqa("export", "../model")
    assert Answerer("../model").answer("Is it?", facts=["Yes."]).answer == f"Hi {stock}"
