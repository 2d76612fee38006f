"""The kinds of sheet, and the ids that tie a filled row to what was rated."""

import json
from hashlib import blake2b
from typing import NamedTuple

SHEET_VERSION = 1
NOT_RATED = "not rated"
FIVE_POINTS, YES_OR_NO = range(1, 6), range(2)
# Which of two groups is good: one bit for each.
CHOICE = range(4)
CHOICES = {"neither": 0, "a": 1, "b": 2, "both": 3}


class Form(NamedTuple):
    name: str
    shown: tuple[str, ...]
    scales: dict[str, range]
    optional: tuple[str, ...] = ()  # Criteria that earlier sheets have no column for.

    def id_of(self, category: str, *content: object) -> str:
        """A hash of what the rater sees, so it hides the system and survives retraining."""
        digest = blake2b(json.dumps(content).encode(), digest_size=6).hexdigest()
        return f"{self.name}-v{SHEET_VERSION}-{category.lower()}-{digest}"


ANSWERS = Form(
    "answers",
    ("question", "facts", "history", "reference", "answer", "answers_to_others"),
    {
        "informativeness": FIVE_POINTS,
        "fluency": FIVE_POINTS,
        "relevancy": FIVE_POINTS,
        "diversity": FIVE_POINTS,
        "persona": YES_OR_NO,
        "overall": FIVE_POINTS,
        "correct": YES_OR_NO,
    },
    optional=("correct",),
)
SURVEY = Form(
    "survey",
    ("question", "answer"),
    dict.fromkeys(["subjective", "experience", "aspect"], YES_OR_NO),
)
EXPLANATIONS = Form(
    "explanations",
    ("query", "product", "earlier_purchases", "group_a", "group_b"),
    dict.fromkeys(["informativeness", "usefulness", "satisfaction"], CHOICE),
)
FORMS = {form.name: form for form in (ANSWERS, SURVEY, EXPLANATIONS)}
