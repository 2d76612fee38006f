"""Another program's answers, read from a file."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import pandas as pd
from pydantic import BaseModel, Field, ValidationError, field_validator

from pipeline.corpus.lines import MalformedError, parse_value, read_records
from pipeline.corpus.tables.cells import is_blank
from pipeline.corpus.tables.header import Header
from pipeline.corpus.tables.reading import HAS_EXTRA_CELLS, read_table
from pipeline.errors import PageqaError, print_warning
from pipeline.evaluation.plan import EvaluationPlan
from pipeline.evaluation.prediction_runs import HISTORIES, OWN, checked_runs
from pipeline.io.arrow import rows_of
from pipeline.layout import Paths
from pipeline.text.words import name_key

TABLE_SUFFIXES = (".csv", ".tsv", ".parquet")
LISTS = ("citations", "ranking", "facts")
NUMBERS = ("confidence", "yes_chance", "reference_nll")
MAX_LINE_MIB = 1
MAX_ANSWER_CHARS = 20_000  # ROUGE-L takes the product of the two lengths.
WANTED = dict.fromkeys(LISTS, "a list of the example's facts") | {
    "confidence": "from 0 to 1",
    "yes_chance": "from 0 to 1",
    "verdict": "yes, no or mixed",
    "abstained": "true or false",
    "history": f"one of {', '.join(HISTORIES)}",
    "seed": "a whole number",
    "reference_nll": "a number of 0 or more",
}
_KEYS = {name: name_key(name) for name in WANTED}
_HISTORIES = {name_key(name): name for name in HISTORIES}
_DECIMAL = re.compile(r"(\d{1,9}(?:[.,]\d{1,30})?(?:[eE][-+]?\d{1,3})?)\s?(%?)")


class _Cited(BaseModel):
    text: str


class _Optional(BaseModel, allow_inf_nan=False):
    """A fact is given by its place, by its text, or as `pageqa answer --json` gives it."""

    citations: list[int | str | _Cited] | None = None
    ranking: list[int | str] | None = None
    facts: list[str] | None = None
    confidence: float | None = Field(None, ge=0, le=1)
    yes_chance: float | None = Field(None, ge=0, le=1)
    verdict: Literal["yes", "no", "mixed"] | None = None
    abstained: bool | None = None
    history: str = OWN
    seed: int | None = Field(None, gt=-(2**53), lt=2**53)
    reference_nll: float | None = Field(None, ge=0)

    @field_validator("verdict", mode="before")
    @classmethod
    def _any_case(cls, value: Any) -> Any:
        return value.strip().lower() or None if isinstance(value, str) else value

    @field_validator(*NUMBERS, "seed", mode="before")
    @classmethod
    def _as_a_spreadsheet_writes_it(cls, value: Any) -> Any:
        text = unicodedata.normalize("NFKC", value).strip() if isinstance(value, str) else ""
        if number := _DECIMAL.fullmatch(text):
            return float(number[1].replace(",", ".")) / (100 if number[2] else 1)
        return None if is_blank(value) else value

    @field_validator("history", mode="before")
    @classmethod
    def _by_name(cls, value: Any) -> str:
        """examples.parquet and `pageqa answer` have the history's snippets under this name."""
        if not isinstance(value, str) or value.lstrip().startswith("["):
            return OWN
        if history := _HISTORIES.get(name_key(value), OWN if is_blank(value) else None):
            return history
        raise ValueError(value)


def outside_answers(
    paths: Paths, examples: pd.DataFrame, plan: EvaluationPlan
) -> dict[str, pd.DataFrame]:
    """The files in a category's folder, each as the answers of a system."""
    facts = dict(rows_of(examples[examples["split"] == "test"], "example_id", "facts"))
    taken = [*plan.labels, *plan.labels.values(), *plan.controls]
    return {
        name: read_predictions(path, facts, paths.swapped).assign(system=name)
        for name, path in _prediction_files(paths.predictions, taken).items()
    }


def _prediction_files(folder: Path, taken: Collection[str]) -> dict[str, Path]:
    for path in folder.parent.glob("[!.]*.*"):
        if path.is_file() and path.suffix.lower() != ".md":
            raise PageqaError(f"move {path} into its category's folder, such as {folder}/")
    files: dict[str, Path] = {}
    for path in sorted(folder.glob("[!.]*")):
        if path.suffix.lower() == ".md":
            continue
        if path.suffix.lower() not in (".jsonl", *TABLE_SUFFIXES):
            raise PageqaError(f"{path}: predictions must be JSON Lines, CSV or Parquet files")
        if path.stem in taken or path.stem in files:
            raise PageqaError(f"rename {path}: there is a system or control of that name already")
        files[path.stem] = path
    return files


def read_predictions(
    path: Path, facts: Mapping[str, Sequence[str]], swapped: Path, is_pilot: bool = False
) -> pd.DataFrame:
    """A row for each seed, history and example. `facts` holds each test example's, by its id."""
    rows = []
    ignored: dict[str, list[int]] = defaultdict(list)
    for number, record in _records(path):
        id, answer = (record.get(name_key(key)) for key in ("example_id", "answer"))
        if not isinstance(id, str) or not isinstance(answer, str):
            raise PageqaError(f"{path}:{number}: needs `example_id` and `answer`, both as text")
        if len(answer) > MAX_ANSWER_CHARS:
            raise PageqaError(f"{path}:{number}: answer over {MAX_ANSWER_CHARS:,} characters")
        id = id.strip().lower()
        text = answer.encode(errors="replace").decode()  # A lone surrogate becomes ?.
        fields, unusable = _optional_fields(record, facts.get(id, []))
        rows.append({"line": number, "example_id": id, "answer": text} | fields)
        for name in sorted(unusable) if id in facts else ():
            ignored[name].append(number)
    for name, lines in ignored.items():
        print_warning(
            f"{path}:{lines[0]} ({len(lines):,} in all): ignoring `{name}` where it is "
            f"not {WANTED[name]}"
        )
    answers = pd.DataFrame(checked_runs(path, rows, facts.keys(), swapped, is_pilot))
    return answers.drop(columns="line").astype(dict.fromkeys(NUMBERS, float))


def _records(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    if path.suffix.lower() not in TABLE_SUFFIXES:
        yield from read_records(path, MAX_LINE_MIB)
        return
    required = ["example_id", "answer"]
    header = Header({name: name for name in [*required, *WANTED]}, required, param=None)
    for number, cells in read_table(path, header, "utf-8", MAX_LINE_MIB):
        if cells.pop(HAS_EXTRA_CELLS, False):
            raise PageqaError(
                f"{path}:{number}: more cells than columns. Put the answer in quotes."
            )
        for name in WANTED:
            if cells.get(name) == "":
                cells[name] = None
            elif name in LISTS and isinstance(cells.get(name), str):
                with suppress(MalformedError):  # Left as text, it gets a warning later.
                    cells[name] = parse_value(cells[name])
        yield number, {name_key(name): value for name, value in cells.items()}


def _optional_fields(
    record: dict[str, Any], facts: Sequence[str]
) -> tuple[dict[str, Any], set[str]]:
    """Their values, and the names of the unusable ones, which may mean something else here."""
    values = {name: record[key] for name, key in _KEYS.items() if key in record}
    try:
        given, unusable = _Optional.model_validate(values), set()
    except ValidationError as error:
        unusable = {str(problem["loc"][0]) for problem in error.errors()}
        given = _Optional.model_validate({key: values[key] for key in values.keys() - unusable})
    fields = given.model_dump(exclude=set(LISTS))
    # `pageqa answer` lists the facts best first, even when it declines.
    for name, named in {
        "citations": given.citations,
        "ranking": given.ranking or given.facts,
    }.items():
        places = [_place_among(facts, each) for each in named or []]
        fields[name] = [place for place in places if place is not None]
        if None in places:
            unusable.add(name)
    return fields, unusable


def _place_among(facts: Sequence[str], wanted: object) -> int | None:
    if isinstance(wanted, int):
        return wanted if wanted in range(len(facts)) else None
    text = " ".join(str(wanted.text if isinstance(wanted, _Cited) else wanted).split())
    if text in facts:
        return facts.index(text)
    return next((place for place, fact in enumerate(facts) if text and text in fact), None)
