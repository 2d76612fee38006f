"""The paper's tables, from the metrics files."""

from typing import Any

from pipeline.models.registry import SYSTEMS
from pipeline.reporting.tables import Table

DATASET_ROWS = {
    "examples": ("#(Q,A)", "{}"),
    "question_length": ("Len(Q)", "{:.1f}"),
    "answer_length": ("Len(A)", "{:.1f}"),
    "users": ("#User", "{}"),
    "history_posts": ("#History", "{:.1f}"),
    "with_facts": ("With facts", "{:.0%}"),
    "with_history": ("With history", "{:.0%}"),
}
SCORE_COLUMNS = {"rouge1": "R-1", "rouge2": "R-2", "rougeL": "R-L", "length": "Words"}


def dataset_table(category: str, dataset: dict[str, Any]) -> Table:
    splits = dataset["splits"]
    rows = [
        [label, *(style.format(figures[key]) for figures in splits.values())]
        for key, (label, style) in DATASET_ROWS.items()
    ]
    caption = f"The {category} data set (Table 2). Lengths are in tokens, history in posts."
    return Table(caption, ["Statistic", *map(str.capitalize, splits)], rows)


def generation_table(category: str, scores: dict[str, dict[str, float]]) -> Table:
    rows = [
        [
            SYSTEMS[name].label if name in SYSTEMS else f"Control: {name}",
            *(f"{figures[metric]:.1f}" for metric in SCORE_COLUMNS),
        ]
        for name, figures in scores.items()
    ]
    caption = f"Answer generation on the {category} test set: ROUGE F1 and mean length."
    return Table(caption, ["System", *SCORE_COLUMNS.values()], rows)
