"""How often each engine has a wanted product among its first three."""

from collections.abc import Mapping, Sequence
from math import inf

import pandas as pd

from pipeline.evaluation.significance import estimate, p_value
from pipeline.reporting.tables import BRACKETS, Cell, Figure, Table, p_figure
from pipeline.search.typed.peers import Engine
from pipeline.search.typed.queries import Part, Query

FIRST, RESAMPLES = 3, 10_000
LABELS = {
    "hybrid": "Hybrid",
    "hybrid_no_model": "Hybrid with no model",
    "fts5": "SQLite FTS5",
    "bm25s": "bm25s",
}
BY = "wanted"  # Queries for the same products are alike, so they are resampled together.


def ranks_of(engine: Engine, queries: Sequence[Query]) -> list[float]:
    """Of each query's first wanted product."""
    rankings = ((enumerate(engine(query.text), 1), query.wanted) for query in queries)
    return [next((n for n, asin in found if asin in wanted), inf) for found, wanted in rankings]


def best_ranks(engines: Mapping[tuple[int, int], Engine], queries: Sequence[Query]) -> list[float]:
    """Of the one that does best on the design queries."""
    design = [query for query in queries if query.part is Part.DESIGN]
    best = max(engines.values(), key=lambda each: sum(n <= FIRST for n in ranks_of(each, design)))
    return ranks_of(best, queries)


def rank_frame(queries: Sequence[Query], ranks: Mapping[str, list[float]]) -> pd.DataFrame:
    labels = [(*query[:4], " ".join(query.wanted)) for query in queries]
    return pd.DataFrame(ranks, pd.MultiIndex.from_tuples(labels, names=Query._fields))


def summary_table(ranks: pd.DataFrame) -> Table:
    reported = ranks.xs(Part.REPORT, level="part")
    hits = 100.0 * (reported <= FIRST)
    rows: list[list[Cell]] = []
    for system in ranks:
        mean, _, interval, _ = estimate(hits[system], RESAMPLES, BY)
        p = p_value(hits["hybrid"] - hits[system], RESAMPLES, BY) if system != "hybrid" else None
        first, reciprocal = 100 * (reported[system] == 1).mean(), (1 / reported[system]).mean()
        figures = Figure(mean, interval=interval), Figure(first), Figure(reciprocal, 3)
        rows.append([LABELS[system], *figures, p_figure(p, RESAMPLES)])
    header = ["System", "In the first three, %", "First, %", "MRR@10", "p against Hybrid"]
    notes = [
        f"{len(reported)} model-written, model-labelled queries.",
        f"{BRACKETS}. Queries for the same products are resampled together, as they are in "
        "Fisher's randomisation test of the first column.",
    ]
    return Table("typed", "Queries as shoppers type them", header, rows, notes)


def breakdown_table(ranks: pd.DataFrame) -> Table:
    hits = 100.0 * (ranks <= FIRST)
    reported = hits.xs(Part.REPORT, level="part")
    groups = [*reported.groupby(level="category"), *reported.groupby(level="kind")]
    groups += [(f"Part: {part}", each) for part, each in hits.groupby(level="part")]
    rows: list[list[Cell]] = []
    for name, each in groups:
        p = p_value(each["hybrid"] - each["hybrid_no_model"], RESAMPLES, BY)
        rows.append([name, Figure(len(each), 0), *map(Figure, each.mean()), p_figure(p, RESAMPLES)])
    header = ["Queries", "Number", *(LABELS[system] for system in ranks), "p for the model"]
    note = "Categories and kinds are of the reported part. The other parts guided the design."
    return Table("typed-kinds", "In the first three, %", header, rows, [note])
