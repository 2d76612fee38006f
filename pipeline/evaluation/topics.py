"""Table 9's figures: each topic's share of users, and its coherence."""

import math
from collections import Counter, defaultdict
from itertools import combinations
from statistics import fmean, mode
from typing import Any

import pandas as pd


def coherence(words: list[str], documents: list[set[str]]) -> float | None:
    """Mean NPMI of pairs of words: -1 if they never co-occur, 0 if independent, 1 if always."""
    occurrences = [
        {index for index, document in enumerate(documents) if word in document} for word in words
    ]
    scores = []
    for one, other in combinations(occurrences, 2):
        joint = len(one & other) / len(documents)
        independent = len(one) * len(other) / len(documents) ** 2
        if joint == 0:
            scores.append(-1.0)
        elif joint == 1:
            scores.append(1.0)
        else:
            scores.append(math.log(independent) / math.log(joint) - 1)
    return fmean(scores) if scores else None


def describe_topics(found: dict[str, Any], examples: pd.DataFrame) -> list[dict[str, Any]]:
    """`found` is `read_topics`'s result. A user belongs to the topic that leads most often."""
    used = examples[examples["example_id"].isin(found["leading"])]
    leads = defaultdict(list)
    for user, example_id in zip(used["user_id"], used["example_id"], strict=True):
        leads[user].append(found["leading"][example_id])
    users = Counter(map(mode, leads.values()))
    histories = {frozenset(" ".join(lines).split()) for lines in used["history_tokens"]}
    documents = [set(words) for words in histories]
    topics = [
        {
            "topic": topic + 1,
            "words": words,
            "users": users[topic] / len(leads) if used["user_id"].notna().all() else None,
            "coherence": coherence(words, documents),
        }
        for topic, words in enumerate(found["words"])
    ]
    return sorted(topics, key=lambda topic: -(topic["users"] or 0))
