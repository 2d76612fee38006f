"""Made-up results, in which every text from a user is markup."""

from types import SimpleNamespace

import pandas as pd
import pytest

from pipeline.evaluation.analysis import case_study
from pipeline.evaluation.comparison import Standings
from pipeline.ratings.forms import Item
from pipeline.ratings.summary import summarise
from pipeline.reporting.results import Results
from tests.builders import plan_for

MARKUP = (
    '=1 </script><img src=x onerror="document.title=1"> <!-- &amp; **b** _i_ [l](http://x.test) |'
    " \\input{x} $y$ 50% #1 ~^ {{ 7*7 }} 😀\nwww.x.test `c`"
)


@pytest.fixture(scope="session")
def made_up():
    test = pd.DataFrame({"example_id": list("abcdefghij"), "question_id": list("ABCDEFGHIJ")})
    test = test.assign(asin=MARKUP, user_id="U", answer=MARKUP, history_posts=1)
    test = test.assign(question=[MARKUP] + ["Is it red?"] * 9, facts=[[MARKUP]] * 10)
    test["history"] = [[MARKUP]] * 2 + [[]] * 8
    plan = plan_for(["tfmr", "page"], seeds=[1, 2])
    levels = {"tfmr": 10, "page": 20, "constant": 30, "oracle": 40}
    scored = pd.concat(
        test[["example_id", "question_id", "answer"]].assign(
            system=system,
            seed=seed,
            **dict.fromkeys(plan.metrics, level + seed / 5 + 1.2 + pd.Series(range(-1, 9))),
        )
        for system, level in levels.items()
        for seed in (1, 2)
    )
    pointed = scored["system"] == "page"
    scored["pieces"] = [["my ", "lens ", MARKUP] if each else None for each in pointed]
    scored["sources"] = [["history", "history", "facts"] if each else None for each in pointed]
    quoted = scored["system"] == "tfmr"
    scored["citations"] = [[0] if each else None for each in quoted]
    scored["verdict"] = ["yes" if each else None for each in quoted]
    scored["confidence"] = [0.8 if each else None for each in quoted]
    scored["abstained"] = None
    topics = [{"topic": 1, "words": [MARKUP], "users": 1.0, "coherence": None}]
    standings = Standings(scored, plan, 500)
    analysis = {
        "seeds": {"tfmr": 2, "page": 2},
        "best_baselines": standings.best_baselines(),
        "vectors": MARKUP,
        "estimates": standings.estimates(),
        "outside": [],
        "leaders": standings.leaders(),
        "contrasts": standings.contrasts("page"),
        "contrasts_t5": {},
        "contrasts_grounded": {},
        "precision_curves": {"page": [(0.5, 0.9), (1.0, 0.6)]},
        "calibration": [],
        "faithfulness_probes": {},
        "has_ids": True,
        "has_labels": False,
        "history_use": [],
        "earlier_history_use": [],
        "length_controls": {},
        "warnings": {"tfmr": "undertrained, as it was trained for only 4 steps"},
        "topics": {"system": "page", "topics": topics},
        "case": case_study(test.set_index("example_id"), scored),
    }
    figures = dict.fromkeys(["examples", "question_length", "answer_length", "users"], 7)
    figures |= {"history_posts": 1, "with_facts": 0.5, "with_history": 0.25}
    figures |= {"with_title_only": 0.1, "by_training_users": 0.8}
    dataset = {"synthetic": True, "answers_read": 30, "answers_helpful": 22}
    dataset |= {"dropped": {"duplicate": 1, "not_helpful": 8}}
    dataset["splits"] = dict.fromkeys(["train", "valid", "test"], figures)
    ratings = summarise("Demo", [], [Item("a", [], "page")], [])
    results = Results("Demo", dataset, analysis, ratings, plan)
    return SimpleNamespace(results=results, test=test, scored=scored, markup=MARKUP)
