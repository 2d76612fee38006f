"""Two revisions compared, and several ranked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pipeline.comparing.differences import WORSE, Difference, difference, judged
from pipeline.errors import PageqaError
from pipeline.evaluation.answer_scores import AnswerScores

LEADING_METRICS = ("rougeL", "map")  # What a ranking goes by, in each pipeline.
LEADING_SYSTEMS = ("page", "drem_hgn")
DEFAULT_RESAMPLES = 2000


@dataclass(frozen=True)
class Revision:
    name: str
    params: dict[str, Any]  # By dotted key.
    scores: dict[str, AnswerScores]  # By test set: a category, or `search/` and a category.
    unrun_changes: list[str] = field(default_factory=list)  # Made since the scores were.

    def resamples(self, test_set: str) -> int:
        """As many as its tables took, so that both give the same p-value."""
        section = "search.evaluate" if test_set.startswith("search/") else "evaluate"
        return self.params.get(f"{section}.resamples", DEFAULT_RESAMPLES)


@dataclass(frozen=True)
class Row:
    test_set: str
    system: str
    metric: str
    digits: int
    revision: str
    found: Difference


@dataclass(frozen=True)
class Comparison:
    revisions: list[str]
    params: dict[str, list[Any]]  # Those that differ, with their value at each revision.
    rows: list[Row]
    notes: list[str]

    @property
    def regressions(self) -> list[Row]:
        return [row for row in self.rows if row.found.verdict == WORSE]


@dataclass(frozen=True)
class Choice:
    systems: Sequence[str]  # Empty for the default, as is `metrics`.
    metrics: Sequence[str]
    margin: float


def compare_revisions(before: Revision, after: Revision, choice: Choice) -> Comparison:
    notes: list[str] = []
    rows = []
    for name, (old, new) in _shared_test_sets([before, after], choice, notes):
        for revision, own, other in [(before, old, new), (after, new, old)]:
            if alone := [system for system in own.systems if system not in other.systems]:
                notes.append(f"{name}: only {revision.name} has {', '.join(alone)}.")
        headline = [key for key, measure in new.measures.items() if measure.headline]
        for system in choice.systems or new.systems:
            for metric in choice.metrics or headline:
                if row := _row(name, system, metric, old, new, after):
                    rows.append(row)
                elif system in new.systems and len(old.of(system, metric)):
                    notes.append(f"{name}: {system} has no {metric} at {after.name}.")
    return _comparison([before, after], rows, notes, choice)


def rank_revisions(revisions: Sequence[Revision], choice: Choice) -> Comparison:
    """Best first for each test set, system and metric. Each row's `before` is the best's score."""
    notes: list[str] = []
    rows = []
    for name, sides in _shared_test_sets(revisions, choice, notes):
        first = sides[0]
        leading = [system for system in LEADING_SYSTEMS if system in first.systems]
        for system in choice.systems or leading or first.systems[-1:]:
            for metric in choice.metrics or [
                key for key in LEADING_METRICS if key in first.measures
            ]:
                scored = [
                    (revision, side)
                    for revision, side in zip(revisions, sides, strict=True)
                    if len(side.of(system, metric))
                ]
                if scored and len(scored) < len(sides):
                    having = {revision.name for revision, _ in scored}
                    lacking = ", ".join(each.name for each in revisions if each.name not in having)
                    notes.append(f"{name}: {system} has no {metric} at {lacking}.")
                rows += _ranking(name, system, metric, scored)
    if not choice.systems and not choice.metrics:
        # A sweep leaves the other pipeline's scores alone.
        moved = {row.test_set for row in rows if not row.found.is_identical}
        rows = [row for row in rows if row.test_set in moved] or rows
    return _comparison(revisions, rows, notes, choice)


def _ranking(
    name: str, system: str, metric: str, scored: list[tuple[Revision, AnswerScores]]
) -> list[Row]:
    def merit(side: AnswerScores) -> float:
        return side.measures[metric].sign * side.of(system, metric).mean()

    order = sorted(scored, key=lambda pair: merit(pair[1]), reverse=True)
    rows = (_row(name, system, metric, order[0][1], side, revision) for revision, side in order)
    return [row for row in rows if row]


def _row(
    name: str, system: str, metric: str, old: AnswerScores, new: AnswerScores, revision: Revision
) -> Row | None:
    before, after = old.of(system, metric), new.of(system, metric)
    if before.empty or after.empty:
        return None
    measure, is_fitted = new.measures[metric], system in {*old.fitted, *new.fitted}
    found = difference(before, after, measure.sign, is_fitted, revision.resamples(name))
    return Row(name, system, metric, measure.digits, revision.name, found)


def _shared_test_sets(
    revisions: Sequence[Revision], choice: Choice, notes: list[str]
) -> Iterator[tuple[str, list[AnswerScores]]]:
    """Each revision's scores, on the examples that all of them have. It adds to `notes`."""
    everything = [scores for revision in revisions for scores in revision.scores.values()]
    _require("--system", choice.systems, [name for each in everything for name in each.systems])
    _require("--metric", choice.metrics, [key for each in everything for key in each.measures])
    for name in dict.fromkeys(name for revision in revisions for name in revision.scores):
        if lacking := [revision.name for revision in revisions if name not in revision.scores]:
            notes.append(f"{name} is not compared, as {', '.join(lacking)} has no scores for it.")
            continue
        sides = [revision.scores[name] for revision in revisions]
        shared = set.intersection(*(side.examples for side in sides))
        sizes = [len(side.examples) for side in sides]
        if max(sizes) > len(shared):
            notes.append(
                f"{name}: the test sets differ. They have {' and '.join(map(str, sizes))} examples,"
                f" and only the {len(shared)} that they share are compared."
            )
        if shared:
            yield name, [side.only(shared) for side in sides]


def _require(option: str, wanted: Sequence[str], known: list[str]) -> None:
    if unknown := [name for name in wanted if name not in known]:
        raise PageqaError(f"{option} {unknown[0]}: choose from {', '.join(dict.fromkeys(known))}")


def _comparison(
    revisions: Sequence[Revision], rows: list[Row], notes: list[str], choice: Choice
) -> Comparison:
    results = judged([row.found for row in rows], choice.margin)
    stale = [
        f"{each.name} has not been run since {', '.join(each.unrun_changes)} changed, so its "
        "scores are stale."
        for each in revisions
        if each.unrun_changes
    ]
    keys = dict.fromkeys(key for revision in revisions for key in revision.params)
    values = {key: [revision.params.get(key) for revision in revisions] for key in keys}
    return Comparison(
        revisions=[revision.name for revision in revisions],
        params={key: each for key, each in values.items() if each.count(each[0]) < len(each)},
        rows=[replace(row, found=found) for row, found in zip(rows, results, strict=True)],
        notes=[*stale, *notes],
    )
