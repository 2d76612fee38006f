"""Table 2, and the funnel from answers read to examples."""

from pipeline.reporting.results import UNAVAILABLE, Results
from pipeline.reporting.tables import Cell, Figure, Table

# By key: the label, and the digits shown.
COUNTS = {
    "examples": ("#(Q,A)", 0),
    "question_length": ("Len(Q)", 1),
    "answer_length": ("Len(A)", 1),
    "users": ("#User", 0),
    "history_posts": ("#History", 1),
}
SHARES = {
    "with_facts": "With facts (%)",
    "with_title_only": "With only a title (%)",
    "with_history": "With history (%)",
    "by_training_users": "By a user seen in training (%)",
}


def dataset_table(results: Results) -> Table:
    splits, paper = results.dataset["splits"], results.published.get("dataset", {})
    header = ["Statistic"]
    rows: dict[str, list[Cell]] = {key: [label] for key, (label, _) in COUNTS.items()}
    rows |= {key: [label] for key, label in SHARES.items()}
    for index, (split, figures) in enumerate(splits.items()):
        header.append(split.capitalize())
        if paper:
            header.append(f"{split.capitalize()} (paper)")
        for key, row in rows.items():
            digits = COUNTS[key][1] if key in COUNTS else 0
            value = figures[key]
            if value is None:
                row.append(UNAVAILABLE)
            elif key in COUNTS:
                row.append(Figure(value, digits))
            else:
                row.append(Figure(100 * value))
            if paper:
                row.append(Figure(paper[key][index] if key in paper else None, digits))
    title = f"The {results.category} data set"
    notes = ["Lengths are in tokens, and history in posts. A title alone does not count as facts."]
    notes += results.without_ids("the figures about users are")
    if leaked := results.dataset.get("held_out_leaked"):
        notes.append(f"{leaked:,} held-out answers are also in training or in their own evidence.")
    return Table("dataset", title, header, list(rows.values()), notes, "Table 2")


def funnel_table(results: Results) -> Table:
    left = results.dataset["answers_read"]
    rows: list[list[Cell]] = [["Answers read", Figure(None), Figure(left, 0)]]
    for reason, count in results.dataset["dropped"].items():
        left -= count
        rows.append([reason.replace("_", " ").capitalize(), Figure(count, 0), Figure(left, 0)])
    title = f"From answers to examples in {results.category}"
    notes = [f"{results.dataset['answers_helpful']:,} of the answers read are helpful."]
    return Table("funnel", title, ["Step", "Dropped", "Left"], rows, notes)
