import os
import signal
import time
from statistics import fmean

import pyarrow.parquet as pq
import pytest
from dvc.utils.serialize import dump_yaml
from rouge_score.rouge_scorer import RougeScorer

from pipeline.evaluation.words import scored_words
from tests.dvc.project import CHECKOUT, SCORING, stages_run

WEIGHTS = "artifacts/Demo/models/page-1/weights.safetensors"


def test_the_outputs_have_their_public_names(built):
    columns = pq.read_schema(built / "artifacts/Demo/examples.parquet").names
    public = "example_id split asin question_id user_id question answer facts history"
    assert set(public.split()) <= set(columns)
    scores = built.json("metrics/Demo/scores.json")
    controls = ["echo", "yes_echo", "question_only", "constant", "echo_constant", "stock"]
    controls += ["other_answer", "always_yes", "top_history"]
    assert list(scores) == ["bm25", "tfmr", "page", *controls, "page_swapped", "oracle"]
    metrics = "rouge1 rouge2 rougeL es_extrema es_greedy es_average persona_coverage udist1 udist2"
    assert {*metrics.split(), "uppl", "new_content_f1", "length"} <= set(scores["bm25"])
    assert set(scores["bm25"]) - set(scores["page"]) <= {"udist2", "udist2_shared"}
    # After four steps, a model may write little but full stops.
    has_bigram = any(len(scored_words(answer)) > 1 for answer in built.answers("page").values())
    assert ("udist2" in scores["page"]) == has_bigram
    rouge = RougeScorer(["rouge1", "rouge2", "rougeL"], use_stemmer=True)
    test = built.test_set()
    for system, answers in {
        "bm25": [row["facts"][0] for row in test],
        "echo": [row["question"] for row in test],
    }.items():
        plain = [rouge.score(row["answer"], text) for row, text in zip(test, answers, strict=True)]
        for key in rouge.rouge_types:
            expected = 100 * fmean(each[key].fmeasure for each in plain)
            assert scores[system][key] == pytest.approx(expected, abs=1e-4)
        assert scores[system]["length"] == round(fmean(len(text.split()) for text in answers), 4)
    assert built.table("generation")["BM25"]["R-L"] == f"{scores['bm25']['rougeL']:.1f}"
    dataset = built.json("metrics/Demo/dataset.json")
    assert [dataset["splits"][split]["examples"] for split in ("valid", "test")] == [6, 6]
    kept = sum(split["examples"] for split in dataset["splits"].values())
    assert dataset["answers_read"] == kept + sum(dataset["dropped"].values())
    tables = list((built / "metrics/tables").rglob("*.*"))
    names = "case contrasts dataset funnel generation history personalisation ratings survey topics"
    files = {
        f"{name}.{kind}"
        for name in [*names.split(), "correctness", "history_earlier", "lengths"]
        for kind in ("md", "csv", "tex")
    }
    assert {table.name for table in tables} == files | {"survey.svg"}
    assert all("synthetic" in table.read_text().lower() for table in tables)


def test_a_second_run_does_nothing_and_a_forced_one_changes_nothing(built):
    built.run("python", "-m", "compileall", "-q", "pipeline", "stages")
    assert stages_run(built.dvc("repro")) == set()
    # The forced run is not forked, so this also holds the forks to what users get.
    dump_yaml(built / "dvc.lock", built.lock())
    built.commit()
    before = built.metrics()
    assert "train@Demo-page-1" in stages_run(built.unforked.dvc("repro", "--force"))
    assert built.metrics() == before
    assert built.run("git", "status", "--porcelain") == ""


def test_decoding_and_run_params_retrain_nothing(built):
    built.set(systems=["page"], decode={"beam_size": 1}, run={"checkpoint_every": 1})
    ran = stages_run(built.dvc("repro"))
    assert ran == {"configure", "generate@Demo-page-1", *SCORING}
    assert "tfmr" not in built.json("metrics/Demo/scores.json")


def test_a_misspelt_param_stops_the_first_stage(built):
    built.set(model={"num_topic": 3})
    output = built.dvc("repro", fails=True)
    assert "error: params.yaml: model.num_topic: unknown param" in output
    assert stages_run(output) == {"configure"}
    assert "Traceback" not in output


def test_after_kill_9_training_resumes_and_ends_with_the_same_weights(built):
    built.set(model={"dropout": 0.1}, train={"max_steps": 60, "validate_every": 25})
    built.set(run={"checkpoint_every": 7})
    checkpoint = built / "artifacts/Demo/checkpoints/page-1.pt"
    process = built.start("dvc", "repro", "train@Demo-page-1")
    while not checkpoint.exists():
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.01)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    assert not (built / WEIGHTS).exists()

    assert "Resuming from step" in built.dvc("repro", "train@Demo-page-1")
    assert not checkpoint.exists()
    resumed = (built / WEIGHTS).read_bytes(), built.metrics()
    assert "Resuming" not in built.dvc("repro", "--force", "--single-item", "train@Demo-page-1")
    assert ((built / WEIGHTS).read_bytes(), built.metrics()) == resumed


def test_ci_notices_a_stale_lock_in_a_fresh_clone(built):
    built.run("git", "clean", "-xdf")
    check = ("python", str(CHECKOUT / ".ci/check_lock.py"))
    assert "current" in built.run(*check)
    for path, old, new in [
        ("pipeline/models/page.py", "Eq. 13", "Eq. 31"),
        ("params.yaml", "num_topics: 10", "num_topics: 11"),
        ("metrics/Demo/scores.json", '"rouge1": ', '"rouge1": 1'),
        ("dvc.yaml", "stages.tables", "stages.tables "),
    ]:
        (built / path).write_text((built / path).read_text().replace(old, new))
        assert "dvc.lock is stale" in built.run(*check, fails=True), path
        built.run("git", "checkout", ".")


def test_ci_notices_a_lock_that_was_only_partly_reproduced(built):
    check = ("python", str(CHECKOUT / ".ci/check_lock.py"))
    built.set(model={"num_topics": 11}, decode={"max_tokens": 2})
    built.dvc("repro", "configure")
    assert "train@Demo-page-1" in built.run(*check, fails=True)
    built.dvc("repro", "--glob", "generate@*")
    stale = built.run(*check, fails=True)
    assert "evaluate@Demo: artifacts/Demo/answers" in stale
    assert "train@" not in stale
