"""Every table, in the order that the report shows them."""

from dataclasses import replace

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


def all_tables(results: Results) -> list[Table]:
    """Less those that need a system or seed that did not run."""
    tables = [
        score_tables.generation_table(results),
        correctness_tables.correctness_table(results),
        correctness_tables.calibration_table(results),
        correctness_tables.probe_table(results),
        score_tables.personalisation_table(results),
        *score_tables.contrast_tables(results),
        score_tables.length_table(results),
        *history_tables.history_tables(results.analysis, results.category, results.label_of),
        score_tables.seed_table(results),
        text_tables.topic_table(results),
        text_tables.case_table(results),
        rating_tables.rating_table(results),
        rating_tables.survey_table(results),
        dataset_tables.dataset_table(results),
        dataset_tables.funnel_table(results),
    ]
    return [_with_warnings(table, results) for table in tables if table]


def _with_warnings(table: Table, results: Results) -> Table:
    """Wherever an undertrained or degenerate system is shown, so is that."""
    shown = {cell for row in table.rows for cell in row[:1] if isinstance(cell, str)}
    warnings = [
        f"Warning: {label} is {warning}. It earns no †."
        for system, warning in results.analysis["warnings"].items()
        if (label := results.label_of(system)) in shown or f"{label} minus" in table.header
    ]
    return replace(table, notes=[*warnings, *table.notes])
