"""pageqa as users get it: installed outside the checkout, beside code of their own."""

import json
import sys
import venv
import zipfile

import pytest

from tests.dvc.project import CHECKOUT, SCORING, TINY, Project, stages_run
from tests.dvc.tutorial import blocks, write_code

OFFLINE = ("--no-deps", "--no-build-isolation", "--no-index")
TUTORIAL = (CHECKOUT / "docs/tutorial.md").read_text(encoding="utf-8")
# A user's program, in a folder with modules named as the project's are.
PROGRAM = """
import json, sys
from dataclasses import asdict
import pipeline, stages
from pageqa import Answer, Answerer, PageqaError

answerer = Answerer(sys.argv[1], system=sys.argv[2])
try:
    answerer.answer("Is it?", asin="nothing")
except PageqaError:
    found = [answerer.answer(**asked) for asked in json.loads(sys.argv[3])]
assert all(type(answer) is Answer for answer in found)
import pipeline as again
assert again is pipeline and pipeline.OWNER == stages.OWNER == "the user"
print(json.dumps([asdict(answer) for answer in found]))
"""


@pytest.fixture
def shell(tmp_path):
    venv.create(tmp_path / "env")
    # The dependencies are borrowed. A path in a .pth file does not bring that folder's own .pth
    # files, so the checkout's editable install stays out of reach.
    (packages,) = (tmp_path / "env/lib").glob("python*/site-packages")
    borrowed = [path for path in sys.path if path.endswith("site-packages")]
    (packages / "borrowed.pth").write_text("\n".join(borrowed))
    (tmp_path / "env/bin/dvc").write_text('#!/bin/sh\nexec python -m dvc "$@"\n')
    (tmp_path / "env/bin/dvc").chmod(0o755)
    (tmp_path / "work").mkdir()
    shell = Project(tmp_path / "work", programs=tmp_path / "env/bin")
    assert "No module named" in shell.run("python", "-c", "import pageqa.cli", fails=True)
    return shell


def install(shell, package):
    shell.run("python", "-m", "pip", "install", "--ignore-installed", *OFFLINE, str(package))
    for name in ("pipeline", "stages"):
        (shell / f"{name}.py").write_text("OWNER = 'the user'")
    (shell / "program.py").write_text(PROGRAM)


def assert_answers_as_the_pipeline_did(shell, project, model, system):
    rows = project.test_set()[:20]
    asked = [{"question": r["question"], "asin": r["asin"], "user": r["user_id"]} for r in rows]
    output = shell.run("python", "program.py", model, system, json.dumps(asked))
    found, written = json.loads(output.splitlines()[-1]), project.answers(system)
    assert [answer["facts"] for answer in found] == [list(row["facts"]) for row in rows]
    assert [answer["answer"] for answer in found] == [written[row["example_id"]] for row in rows]


def test_from_a_git_url_page_trains_and_answers_beside_a_users_own_modules(shell):
    install(shell, f"git+{CHECKOUT.as_uri()}")
    shell.run("pageqa", "init", "mine")
    project = shell.enter("mine")
    project.set(**TINY | {"systems": ["page"]})
    project.dvc("repro", "generate@Demo-page-1")
    assert project.dvc("config", "core.analytics").strip() == "false"
    assert "this project's code" not in project.run(
        "pageqa", "export", "../model", "--with-evidence"
    )
    assert_answers_as_the_pipeline_did(shell, project, "model", "page")


def test_the_tutorial_works_from_the_wheel(shell):
    shell.run(sys.executable, "-m", "pip", "wheel", *OFFLINE, str(CHECKOUT))
    (wheel,) = shell.folder.glob("pageqa-*.whl")
    names = {name.partition("/")[0] for name in zipfile.ZipFile(wheel).namelist()}
    assert {name for name in names if not name.endswith(".dist-info")} == {"pageqa"}
    assert wheel.stat().st_size < 15_000_000
    install(shell, wheel)
    reader = "from pageqa._pipeline.reader.stored import *; print(StoredReader.open(SHIPPED).card)"
    assert "threshold" in shell.run("python", "-c", reader)

    project, runs = shell, []
    for language, block in blocks(TUTORIAL):
        if language == "python":
            write_code(project, block)
        elif language == "console":
            command, _, output = block.removeprefix("$ ").partition("\n")
            assert output in project.run("sh", "-c", command)
        else:
            runs.append(stages_run(project.run("sh", "-ec", block)))
            project = shell.enter("mine")
            if "dvc repro" in block:
                assert_scores_are_the_tutorials(project)
                before = project.test_set()

    _, system, metric, retriever, _ = runs
    own_stages = {"train@Demo-key_sentence-1", "generate@Demo-key_sentence-1"}
    assert system == {"configure", *own_stages, *SCORING}
    assert metric == {"configure", *SCORING} - {"rate@Demo"}
    assert "retrieve@Demo" in retriever and "chunk@Demo" not in retriever
    assert float(project.table("generation")["Key sentence"]["Right number low"]) > 50
    assert "Key sentence" in (project / "artifacts/Demo/report.html").read_text()
    facts_then, facts_now = (
        [list(r["facts"]) for r in rows[:20]] for rows in (before, project.test_set())
    )
    assert facts_then != facts_now
    assert_answers_as_the_pipeline_did(shell, project, "mine", "key_sentence")

    answers = [{"example_id": id, "answer": text} for id, text in project.answers("bm25").items()]
    (shell / "answers.jsonl").write_text("\n".join(map(json.dumps, answers)))
    scored = json.loads(project.run("pageqa", "score", "../answers.jsonl", "--json"))
    expected = project.json("metrics/Demo/scores.json")["bm25"]["right_number"]
    assert scored["scores"]["right_number"]["mean"] == pytest.approx(expected, abs=1e-3)

    # From here on, only the export has the code that the system was scored with.
    (project / "pipeline/retrieval/overlap.py").write_text("")
    assert "configure" in project.dvc("status")
    refusal = project.run("pageqa", "answer", "--fact", "It is.", "Is it?", fails=True)
    assert "overlap.py has changed since key_sentence was trained" in refusal
    assert_answers_as_the_pipeline_did(shell, project, "model", "key_sentence")


def assert_scores_are_the_tutorials(project):
    scores = project.json("metrics/Demo/scores.json")
    for name in ("bm25", "key_sentence", "echo"):
        row = f"| `{name}` | {scores[name]['rougeL']:.1f} | {scores[name]['right_number']:.1f} |"
        assert row in TUTORIAL
