"""Every table, in the order that the report shows them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from pipeline.reporting import (
    correctness_tables,
    dataset_tables,
    history_tables,
    rating_tables,
    score_tables,
    text_tables,
)
from pipeline.reporting.results import Results
from pipeline.reporting.tables import Table

MAKERS: tuple[Callable[[Results], Table | None], ...] = (
    score_tables.generation_table,
    correctness_tables.correctness_table,
    correctness_tables.calibration_table,
    correctness_tables.probe_table,
    score_tables.personalisation_table,
    score_tables.contrast_table,
    partial(score_tables.contrast_table, name="contrasts_t5"),
    partial(score_tables.contrast_table, name="contrasts_grounded"),
    score_tables.length_table,
    history_tables.history_table,
    history_tables.earlier_history_table,
    score_tables.seed_table,
    text_tables.topic_table,
    text_tables.case_table,
    rating_tables.rating_table,
    rating_tables.survey_table,
    dataset_tables.dataset_table,
    dataset_tables.funnel_table,
)


def all_tables(results: Results) -> list[Table]:
    """Less those that need a system or seed that did not run."""
    return [_with_warnings(table, results) for make in MAKERS if (table := make(results))]


def _with_warnings(table: Table, results: Results) -> Table:
    """Wherever an undertrained or degenerate system is shown, so is that."""
    shown = {cell for row in table.rows for cell in row[:1] if isinstance(cell, str)}
    warnings = [
        f"Warning: {label} is {warning}. It earns no †."
        for system, warning in results.analysis["warnings"].items()
        if (label := results.label_of(system)) in shown or f"{label} minus" in table.header
    ]
    return replace(table, notes=[*warnings, *table.notes])
