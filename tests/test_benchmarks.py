"""The benchmarks run and report. Nothing here depends on how long they take."""

import json
import re
from pathlib import Path
from types import SimpleNamespace
from zlib import crc32

import pandas as pd
import pytest
import torch

from benchmarks import answering, direct, figures, finding, gpu, workloads
from benchmarks.figures import report
from pipeline.store.indexing import index_store
from tests.builders import TINY, answer, asked, filler, prepare, review, write_lines
from tests.store.shop import write_tables

pytestmark = pytest.mark.slow


def test_the_gpu_benchmark_checks_and_reports_on_any_device(monkeypatch, tmp_path, capsys):
    small = {"PAPER_SIZE": TINY, "VOCAB_SIZE": 60, "BOW_SIZE": 20, "BATCH_SIZE": 2}
    small["BEAM_10"] = workloads.BEAM_10.replace(min_tokens=3, max_tokens=3)
    for name, value in small.items():
        monkeypatch.setattr(workloads, name, value)
    monkeypatch.setattr(gpu, "TIMED_STEPS", 1)
    monkeypatch.setattr(gpu, "TIMED_ANSWERS", 2)
    monkeypatch.delitem(gpu.TRAINING, "bf16, compiled")
    monkeypatch.setattr(gpu, "median_seconds", lambda work, *_, **__: work() and 0.25)
    measured, failed = gpu.measure(torch.device("cpu"))
    assert failed == []
    report(measured, tmp_path / "figures.json")
    stored = json.loads((tmp_path / "figures.json").read_text())["figures"]
    assert {"name": "Answers equal to the CPU's", "value": 100, "unit": "%"} in stored
    assert {
        "name": "Loss and gradient norm against the CPU, fp32",
        "value": 0,
        "unit": "error",
    } in stored
    assert re.search(r"\| Training step, bf16, full length +\| +250 \| ms", capsys.readouterr().out)

    monkeypatch.setitem(gpu.TRAINING, "bf16", (gpu.TRAINING["bf16"][0], 0))
    assert gpu.check(torch.device("cpu"))[1] == ["Loss and gradient norm against the CPU, bf16"]


def test_the_direct_script_finds_what_the_pipeline_does(tmp_path):
    qa = [asked("P", "Is the battery good?", answer("Yes")), *filler(3)]
    long = "Nice colour. " * 20 + "The battery lasts. " + "word " * 70
    reviews = [review("P", long), review("Z", "Own battery", "U1"), review("Y", "Other", "U1")]
    meta = [{"asin": "P", "title": "Title"}]
    ours = prepare(tmp_path, qa, reviews, meta)[0][0]
    files = [write_lines(tmp_path / f"{n}.gz", rows) for n, rows in enumerate([qa, reviews, meta])]
    direct.main(*map(str, files), "helpful", str(tmp_path / "direct.parquet"))
    theirs = pd.read_parquet(tmp_path / "direct.parquet").set_index("asin").loc["P"]
    for column in ("facts", "history"):
        assert theirs[column][0] == ours[column][0]
        assert sorted(theirs[column]) == sorted(ours[column])


def test_the_answer_benchmark_times_each_question_and_leaves_out_the_warm_up(monkeypatch):
    # The clock makes the first answer take a minute, and the next two 10 and 30 ms.
    ticks = iter([0, 60, 0, 0.01, 0, 0.03])
    monkeypatch.setattr(answering, "time", SimpleNamespace(perf_counter=lambda: next(ticks)))
    monkeypatch.setattr(answering, "QUESTIONS", 2)
    assert answering.latency(Path(__file__).parent / "answering/export-v1") == [
        ("One answer, warm: median", pytest.approx(20), "ms"),
        ("One answer, warm: 95th percentile", pytest.approx(29), "ms"),
    ]


def test_a_timing_is_the_median_after_the_warm_ups(monkeypatch):
    ticks = iter([0, 60, 0, 1, 0, 9, 0, 2])
    monkeypatch.setattr(figures, "time", SimpleNamespace(perf_counter=lambda: next(ticks)))
    assert figures.median_seconds(lambda: None, repeats=3) == 2


def test_the_known_item_benchmark_counts_what_shared_titles_allow(tmp_path):
    # Five products have one title, from the half that is asked. Only three can come first.
    title = next(t for t in (f"Red desk lamp {n}" for n in range(9)) if crc32(t.encode()) % 2)
    products = [("asin", "title"), *((f"P{n}", title) for n in range(5))]
    reviews = [("asin", "user_id", "text"), ("P0", "ann", "Fine.")]
    tables = write_tables(tmp_path / "tables", products=products, reviews=reviews)
    index_store(tmp_path / "store", str(tables))
    found = {name: value for name, value, _ in finding.known_items(tmp_path / "store")}
    assert found["What the shared starts allow"] == pytest.approx(60)
    assert found["The product in the first three, for no user"] == pytest.approx(60)
    assert found["Its title in the first three, for no user"] == 100
