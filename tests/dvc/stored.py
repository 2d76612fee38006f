"""What a store, an export or a project gives, for comparing across releases."""

import pytest

from tests.builders import write_lines
from tests.dvc.project import json_lines


def contents(pageqa, folder, *options, kinds=("products", "users", "questions")):
    """Every listing, and answers to its questions and about each product, for each user.

    `pageqa` runs a command of the release in question.
    """
    model = ("--model", folder)
    listed = {
        kind: json_lines(pageqa("list", kind, "--limit", "0", "--json", *model)) for kind in kinds
    }
    asins, users = [row["asin"] for row in listed["products"]], listed["users"]
    asked = listed.get("questions", []) + [
        {"question": "Is the cable long?", "asin": asins[n % len(asins)], "user": user["user"]}
        for n, user in enumerate(users * 2)
    ]
    batch = write_lines(folder.parent / "asked.jsonl", asked)
    return listed | {"answers": json_lines(pageqa("answer", "--batch", batch, *model, *options))}


def as_far_as(now, then):
    """`now`, less the fields that `then` lacks. A later release may add some, and round anew."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: as_far_as(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(as_far_as, now, then))
    return pytest.approx(now, abs=1e-4) if isinstance(now, float) else now
