"""`pageqa answer`."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from pageqa.answerer import Answerer
from pageqa.asked import ECHOED, FIELDS, read_asked
from pageqa.commands.handover import hand_over
from pageqa.commands.options import Category, Json, Model, Seed, System
from pageqa.commands.terminal import show_answers
from pipeline.answering.messages import Query
from pipeline.corpus.lines import read_records
from pipeline.errors import PageqaError, print_note
from pipeline.runtime.progress import progress
from pipeline.text.words import name_key

MAX_LINE_MIB = 8
BATCH_SIZE = 32
Texts = list[str] | None


class Row(NamedTuple):
    place: str
    echoed: dict[str, Any]
    query: Query


def answer(
    context: typer.Context,
    question: Annotated[str | None, typer.Argument(show_default=False)] = None,
    asin: Annotated[str | None, typer.Option(help="The product.")] = None,
    user: Annotated[Texts, typer.Option(help="Repeat it to compare users.")] = None,
    fact: Annotated[
        Texts, typer.Option(help="In place of the product's posts. Repeatable.")
    ] = None,
    history: Annotated[
        Texts, typer.Option(help="In place of the user's posts. Repeatable.")
    ] = None,
    batch: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Answer each line of this JSON Lines file.")
    ] = None,
    as_json: Json = False,
    model: Model = Path(),
    category: Category = None,
    system: System = None,
    seed: Seed = None,
) -> None:
    """Answer a question, and show the facts and history that the answer drew on."""
    hand_over(context, model)
    if batch:
        if question or asin or user or fact or history:
            raise PageqaError("--batch takes its questions, products and users from the file")
        rows = _read_batch(batch)
        _answer_batch(Answerer(model, category=category, system=system, seed=seed), rows)
        return
    if history and len(user or []) > 1:
        raise PageqaError("--history is one user's, so it cannot go with several --user")
    users: list[str | None] = [*user] if user else [None]
    queries = [Query(question or "", asin, each, fact, history) for each in users]
    answers = Answerer(model, category=category, system=system, seed=seed).answer_many(queries)
    lines = [json.dumps(asdict(each)) for each in answers] if as_json else show_answers(answers)
    print("\n".join(lines))


def _read_batch(path: Path) -> list[Row]:
    rows = []
    unused: set[str] = set()
    for number, record in read_records(path, MAX_LINE_MIB):
        place = f"{path}:{number}"
        with _located(place):
            rows.append(Row(place, *read_asked(record)))
        unused |= record.keys() - {name_key(name) for name in (*ECHOED, *FIELDS)}
    if not rows:
        raise PageqaError(f"{path} holds no questions")
    if unused:
        print_note(f"{path}: ignoring {sorted(unused)!r:.200}")
    return rows


def _answer_batch(answerer: Answerer, rows: list[Row]) -> None:
    for row in rows:
        with _located(row.place):
            answerer.check(row.query)
    with progress("answer", len(rows), "answer", disable=sys.stdout.isatty()) as bar:
        for start in range(0, len(rows), BATCH_SIZE):
            part = rows[start : start + BATCH_SIZE]
            for row, found in zip(part, answerer.answer_many(r.query for r in part), strict=True):
                print(json.dumps(row.echoed | asdict(found)), flush=True)
            bar.update(len(part))


@contextmanager
def _located(place: str) -> Iterator[None]:
    try:
        yield
    except PageqaError as error:
        raise PageqaError(f"{place}: {error}") from None
