"""Questions about the asker's own things: `python -m benchmarks.own_things FILE`.

Each line of the file is a made-up product with its reviews, a user's orders and history, a
question, and the right thing and verdict. The labels are a model's.
"""

import csv
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import typer

from pageqa import Answer, Answerer
from pipeline.text.words import name_key

UNSETTLED, FROM_HISTORY = ("several", "none"), ("stated", "ordered", "mine", "changed")
Case = dict[str, Any]


def store_of(cases: list[Case], folder: Path) -> Path:
    """Each case has a product and a user of its own."""
    tables: dict[str, list[tuple[str, ...]]] = {
        "products": [("asin", "title")],
        "reviews": [("asin", "user_id", "text")],
        "orders": [("asin", "user_id")],
    }
    for case in cases:
        id = case["id"]
        tables["products"].append((id, case["title"]))
        tables["reviews"] += [(id, f"{id}-{at}", text) for at, text in enumerate(case["facts"])]
        for at, title in enumerate(case["orders"]):
            tables["products"].append((f"{id}-order-{at}", title))
            tables["orders"].append((f"{id}-order-{at}", id))
    for name, rows in tables.items():
        with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
    command = ["pageqa", "index", str(folder / "store"), "--source", str(folder)]
    subprocess.run([sys.executable, "-m", *command], check=True, capture_output=True)
    return folder / "store"


def is_right(case: Case, answer: Answer) -> bool:
    if answer.verdict != case["verdict"]:
        return False
    if case["kind"] in UNSETTLED:
        return len(answer.taken_as) > 1 or "do you have?" in answer.answer
    if case["kind"] not in FROM_HISTORY and not answer.taken_as:
        return True
    taken = list(map(name_key, answer.taken_as))
    return len(taken) == 1 and any(name_key(name) in taken[0] for name in case["thing"] or [])


def report(cases: list[Case], answerer: Answerer) -> None:
    right, guessed = Counter[str](), 0
    for case in cases:
        asker = {"user": case["id"], "history": case["history"]}
        answer = answerer.answer(case["question"], asin=case["id"], **asker)
        right[case["kind"]] += is_right(case, answer)
        guessed += case["kind"] in UNSETTLED and answer.verdict in ("yes", "no")
        if not is_right(case, answer):
            print(case["id"], case["kind"], case["thing"], case["verdict"], answer.answer)
    for kind, count in Counter(case["kind"] for case in cases).items():
        print(f"{kind}: {right[kind]} of {count}")
    print(f"Right: {right.total()} of {len(cases)}. A yes or no with no grounds: {guessed}.")


def main(file: Path) -> None:
    cases = list(map(json.loads, file.read_text(encoding="utf-8").splitlines()))
    with tempfile.TemporaryDirectory() as scratch:
        report(cases, Answerer(store_of(cases, Path(scratch))))


if __name__ == "__main__":
    typer.run(main)
