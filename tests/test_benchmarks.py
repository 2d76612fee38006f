"""The benchmarks run and report. Nothing here depends on how long they take."""

import json
from dataclasses import replace
from pathlib import Path

import pandas as pd
import torch

from benchmarks import answering, direct, gpu, workloads
from benchmarks.figures import report
from tests.builders import TINY, answer, asked, filler, prepare, review, write_lines


def test_the_gpu_benchmark_checks_and_reports_on_any_device(monkeypatch, tmp_path, capsys):
    small = {"PAPER_SIZE": TINY, "VOCAB_SIZE": 60, "BOW_SIZE": 20, "BATCH_SIZE": 2}
    small["BEAM_10"] = replace(workloads.BEAM_10, min_tokens=3, max_tokens=3)
    for name, value in small.items():
        monkeypatch.setattr(workloads, name, value)
    monkeypatch.setattr(gpu, "TIMED_STEPS", 1)
    monkeypatch.setattr(gpu, "TIMED_ANSWERS", 2)
    monkeypatch.delitem(gpu.TRAINING, "bf16, compiled")
    figures, failed = gpu.measure(torch.device("cpu"))
    assert failed == []
    report(figures, tmp_path / "figures.json")
    stored = json.loads((tmp_path / "figures.json").read_text())["figures"]
    assert {"name": "Answers equal to the CPU's", "value": 100, "unit": "%"} in stored
    assert "| Training step, bf16, full length" in capsys.readouterr().out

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


def test_the_answer_benchmark_reports_a_median_and_a_tail():
    median, tail = answering.latency(Path(__file__).parent / "serving/export-v1")
    assert (median.unit, tail.unit) == ("ms", "ms")
    assert 0 < median.value <= tail.value
