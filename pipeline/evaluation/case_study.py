"""Table 11's question, chosen by a rule that does not look at any system's answer."""

from typing import Any

import pandas as pd

SYSTEMS_SHOWN = ("tfmr", "per_tfmr", "kobe", "page")
USERS, SNIPPETS = 3, 2


def case_study(test: pd.DataFrame, answers: pd.DataFrame) -> dict[str, Any]:
    """The question with the most answerers who have a history. `answers` are of one seed."""
    users_with_history = test["user_id"].where(test["history"].map(len) > 0)
    question_id = users_with_history.groupby(test["question_id"]).nunique().idxmax()
    rows = test[test["question_id"] == question_id].drop_duplicates("user_id")
    rows = rows.sort_values("history_posts", ascending=False, kind="stable").head(USERS)
    texts = answers.set_index(["system", "example_id"])["answer"].to_dict()
    users = [
        {
            "history": list(row["history"][:SNIPPETS]),
            "reference": row["answer"],
            "answers": {name: texts[name, id] for name in SYSTEMS_SHOWN if (name, id) in texts},
        }
        for id, row in rows.iterrows()
    ]
    first = rows.iloc[0]
    return {"question": first["question"], "facts": list(first["facts"][:SNIPPETS]), "users": users}
