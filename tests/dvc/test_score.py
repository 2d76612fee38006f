import json

import pandas as pd
import pytest

from tests.builders import write_lines

SCORES = "metrics/Demo/scores.json"


def predictions(project, answers):
    rows = [{"example_id": id, "answer": answer} for id, answer in answers]
    return write_lines(project / "predictions.jsonl", rows)


def test_pages_own_answers_score_as_page_does(built, pageqa):
    path, scores = predictions(built, built.answers("page").items()), built.json(SCORES)
    found = json.loads(pageqa("score", path, "--json"))
    means = {metric: score["mean"] for metric, score in found["scores"].items()}
    del scores["page"]["verdict_flips"]  # That takes a second answer, for another user.
    assert means == pytest.approx(scores["page"], abs=1e-3)
    assert {"echo", "constant", "echo_constant", "page", "page_swapped"} <= found["against"].keys()
    assert found["against"]["page"]["rougeL"]["difference"]["p"] == 1
    gain = found["against"]["echo"]["rougeL"]["difference"]["mean"]
    assert gain == pytest.approx(scores["page"]["rougeL"] - scores["echo"]["rougeL"], abs=1e-3)
    table = pageqa("score", path, "--against", "tfmr")
    assert "tfmr" in table and "ynthetic" in table
    assert "choose from bm25" in pageqa("score", path, "--against", "mine", fails=True)


def test_answers_with_other_histories_take_the_swap_test_as_page_does(built, pageqa):
    answers = pd.read_parquet(built / "artifacts/Demo/answers/page-1.parquet")
    answers[["example_id", "history", "answer", "reference_nll"]].to_csv("mine.csv")
    found = json.loads(pageqa("score", "mine.csv", "--json"))["history_use"][0]
    pages = built.json("artifacts/Demo/analysis.json")["history_use"][0]
    assert pages["system"] == "page" and found | {"system": "page"} == pages
    assert built.table("history")["Control: top_history"]["NLL"] == ""


def test_missing_unknown_and_repeated_ids_are_named(built, pageqa):
    first, second, *rest = built.answers("page").items()
    path = predictions(built, [second, ("stray", ""), second, *rest])
    assert pageqa("score", path, fails=True).splitlines()[1:] == [
        "  1 unknown: 'stray' (line 2)",
        f"  1 repeated: {second[0]!r} (line 3)",
        f"  1 missing: {first[0]}",
    ]
    path = predictions(built, [(first[0], None)])
    assert "predictions.jsonl:1: needs" in pageqa("score", path, fails=True)


def test_outdated_scores_are_left_out_and_empty_answers_score_nothing(built, pageqa):
    path = predictions(built, ((id, "") for id in built.answers("page")))
    built.set(evaluate={"history_weight": 0.9})
    found = json.loads(pageqa("score", path, "--json"))
    assert found["scores"]["rouge1"]["mean"] == 0
    assert "echo" in found["against"] and "page" not in found["against"]
    assert "no current scores" in pageqa("score", path, "--against", "page", fails=True)


def test_csv_and_parquet_score_as_json_lines_do_and_a_pilot_takes_part_of_the_set(built, pageqa):
    answers = pd.DataFrame(built.answers("page").items(), columns=["example_id", "answer"])
    answers = answers.assign(citations=[[0]] * len(answers), confidence=0.5, verdict=None)
    answers.to_json("a.jsonl", orient="records", lines=True)
    answers.to_csv("a.csv", sep=";", encoding="utf-8-sig")
    answers.set_index("example_id").to_parquet("a.parquet")
    assert (
        len({pageqa("score", f"a.{kind}", "--json") for kind in ("jsonl", "csv", "parquet")}) == 1
    )

    answers[:3].to_csv("pilot.csv")
    assert "missing" in pageqa("score", "pilot.csv", fails=True)
    found = json.loads(pageqa("score", "pilot.csv", "--pilot", "--json"))
    assert found["answered"] == found["scores"]["rougeL"]["size"] == 3
    for metric in ("rougeL", "udist1"):
        assert found["against"]["page"][metric]["mean"] == found["scores"][metric]["mean"]
    shown = pageqa("score", "pilot.csv", "--pilot")
    assert "A pilot on 3 of the" in shown and "p-values" in shown
