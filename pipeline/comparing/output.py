"""A comparison or a ranking, as tables and as JSON."""

import json
from collections import Counter
from itertools import groupby
from typing import Any

from pipeline.comparing.differences import BETTER, IDENTICAL, NO_DIFFERENCE, ONE_SEED, WORSE
from pipeline.comparing.revisions import Comparison, Row
from pipeline.evaluation.significance import LEVEL
from pipeline.reporting.tables import Cell, Figure, Table, p_figure

ORDER = (WORSE, BETTER, ONE_SEED, NO_DIFFERENCE, IDENTICAL)


def comparison_tables(comparison: Comparison, margin: float) -> list[Table]:
    before, after = comparison.revisions
    params: list[list[Cell]] = [
        [key, *map(_param, values)] for key, values in comparison.params.items()
    ]
    title = "Params that differ" if params else "The params are the same"
    tables = [Table("params", title, ["Param", before, after], params, [])]
    moved = [row for row in comparison.rows if not row.found.is_identical]
    rows: list[list[Cell]] = [
        [
            *(row.test_set, row.system, row.metric),
            Figure(row.found.before, row.digits + 1),
            *_cells(row),
            row.found.verdict,
        ]
        for row in sorted(moved, key=lambda row: ORDER.index(row.found.verdict))
    ]
    counts = Counter(row.found.verdict for row in comparison.rows)
    tally = ", ".join(f"{counts[verdict]} {verdict}" for verdict in ORDER if counts[verdict])
    title = f"{after} against {before}: {tally or 'nothing to compare'}"
    header = ["Test set", "System", "Metric", before, after, "Difference", "p", "Verdict"]
    return [*tables, Table("differences", title, header, rows, _method(comparison, margin))]


def ranking_tables(comparison: Comparison, margin: float) -> list[Table]:
    tables = []
    for (test_set, system, metric), ranked in groupby(
        comparison.rows, lambda row: (row.test_set, row.system, row.metric)
    ):
        rows: list[list[Cell]] = []
        for rank, row in enumerate(ranked, 1):
            place = comparison.revisions.index(row.revision)
            params = [_param(values[place]) for values in comparison.params.values()]
            verdict = "best" if rank == 1 else row.found.verdict
            rows.append([Figure(rank, 0), row.revision, *params, *_cells(row), verdict])
        header = ["Rank", "Revision", *comparison.params, metric, "Minus the best", "p", "Verdict"]
        title = f"{system} on {test_set}, by {metric}"
        tables.append(Table("ranking", title, header, rows, _method(comparison, margin)))
    return tables


def as_json(comparison: Comparison) -> dict[str, Any]:
    rows = [
        {
            "test_set": row.test_set,
            "system": row.system,
            "metric": row.metric,
            "revision": row.revision,
            "before": row.found.before,
            "after": row.found.after,
            "difference": row.found.change,
            "interval": row.found.interval,
            "p": row.found.p,
            "seeds": row.found.seeds,
            "verdict": row.found.verdict,
        }
        for row in comparison.rows
    ]
    return {
        "revisions": comparison.revisions,
        "params": comparison.params,
        "differences": rows,
        "regressions": len(comparison.regressions),
        "notes": comparison.notes,
    }


def _cells(row: Row) -> list[Cell]:
    found, digits = row.found, row.digits + 1
    change = Figure(None if found.is_identical else found.change, digits, found.interval)
    return [Figure(found.after, digits), change, p_figure(found.p, found.resamples)]


def _method(comparison: Comparison, margin: float) -> list[str]:
    tested = [row.found for row in comparison.rows if not row.found.is_identical]
    if not tested:
        return []
    notes = [
        f"The 95% intervals and the p-values are corrected for {len(tested)} test(s). They count "
        "the choice of test questions and, where there are several seeds, the spread over those."
    ]
    if any(found.lacks_seeds for found in tested):
        notes.append(
            "One seed cannot tell a change from the luck of training, so it is called better or "
            f"worse only if its whole interval is beyond {margin:.0%} of the score. Train three "
            "or more seeds to settle smaller ones."
        )
    if any(found.verdict in (BETTER, WORSE) and (found.p or 0) >= LEVEL for found in tested):
        notes.append(
            f"A change that is clearly over {margin:.0%} of the score counts even where few "
            "questions, or few or unsteady seeds, leave its p-value high."
        )
    return notes


def _param(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, default=str)
