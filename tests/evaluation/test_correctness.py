import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import balanced_accuracy_score, roc_auc_score

from pipeline.evaluation.analysis import calibration, precision_curves
from pipeline.evaluation.metrics import faithfulness
from pipeline.evaluation.metrics.base import Background
from pipeline.evaluation.prediction_files import read_predictions
from pipeline.evaluation.probes import change_number, flip_negation, probe_faithfulness
from pipeline.evaluation.scoring import Scorer, score_controls
from pipeline.evaluation.significance import estimate
from tests.builders import plan_for, write_lines
from tests.grounding.stand_ins import WordMatcher

FACTS = ["It is red.", "It lasts 9 hours.", "It is not loud."]


def scorer_for(rows, **params):
    """Each row has the facts' labels, and the answer that was written from each."""
    table = pd.DataFrame([([2, 0, 0], ["Red.", "", ""]), *rows], columns=["labels", "written"])
    ids = [f"{number:03}" for number in range(-1, len(rows))]
    table = table.assign(example_id=ids, question_id=ids, split=["train"] + ["test"] * len(rows))
    table = table.assign(asin=None, helpful=True, question="Is it?")
    table["answer"] = [next(filter(None, written), "") for written in table["written"]]
    lists = {
        "facts": FACTS,
        "facts_tokens": [""] * 3,
        "facts_details": [{"source": "review", "id": id, "question": ""} for id in "012"],
        "history": [],
        "history_tokens": [],
    }
    for name, value in lists.items():
        table[name] = [value] * len(table)
    return Scorer(table, plan_for(**params), Background([], {}))


def score(scorer, **columns):
    return scorer.score(pd.DataFrame(columns, scorer.test.index))


def test_ranking_and_precision_are_as_counted_by_hand():
    said = ["It is.", "", ""]
    scorer = scorer_for(
        [([2, 0, 0], said), ([1, 0, 2], said), ([0, 2, 0], said), ([0, 0, 0], [""] * 3)]
    )
    scored = score(
        scorer,
        answer=["It is."] * 4,
        citations=[[0], [0], [], [2]],
        ranking=[[0, 1, 2], [0, 1, 2], [1, 0, 2], [2, 1, 0]],
        abstained=[False, False, True, False],
        confidence=[0.9, 0.7, 0.1, 0.5],
    )
    keys = ["p_at_1", "mrr", "precision_at_full", "precision_at_half", "precision", "coverage"]
    assert scored[keys].mean().tolist() == pytest.approx([2 / 3, 7 / 9, 1 / 2, 1 / 2, 1 / 3, 3 / 4])
    assert scored["precision_at_half"].notna().tolist() == [True, True, False, False]
    assert scored["rougeL"].fillna(-1).tolist() == [100, 100, 100, -1]

    rows = scored.assign(system="s", confidence=[0.9, 0.7, 0.1, 0.5])
    curve = dict(precision_curves(rows)["s"])
    assert [curve[share] for share in (0.25, 0.5, 0.75, 1)] == [1, 0.5, 0.3333, 0.5]
    assert [(band["band"][0], band["precision"]) for band in calibration(rows)] == [
        (0, 1),
        (0.4, 0),
        (0.6, 0),
        (0.8, 1),
    ]


def test_rouge_is_against_the_best_written_answer():
    scorer = scorer_for([([2, 2, 0], ["It is red.", "Nine hours.", ""])])
    assert score(scorer, answer=["Nine hours."])["rougeL"].tolist() == [100]


def test_verdict_accuracy_is_balanced_and_has_the_right_interval():
    rng = np.random.default_rng(0)
    truths = np.where(rng.random(400) < 0.8, "Yes.", "No.")
    given = np.where(rng.random(400) < 0.7, truths, "Yes.")
    unclear = [([2, 2, 0], ["Yes.", "No.", ""]), ([2, 0, 0], ["Red.", "", ""])]
    scorer = scorer_for([*(([2, 0, 0], [truth, "", ""]) for truth in [*truths, "No."]), *unclear])
    scored = score(scorer, answer=[*given, "It is red.", "Yes.", "Yes."]).set_index("question_id")
    found = estimate(scored["verdict_accuracy"], 2000)
    assert (found.mean, found.size) == (pytest.approx(balanced_accuracy_score(truths, given)), 400)
    assert scored["verdict_share"].mean() == pytest.approx(400 / 401)
    samples = rng.integers(400, size=(300, 400))
    plain = [balanced_accuracy_score(truths[rows], given[rows]) for rows in samples]
    assert found.interval == pytest.approx(np.quantile(plain, [0.025, 0.975]), abs=0.015)

    controls = score_controls(scorer).groupby("system")[["verdict_accuracy", "p_at_1"]].mean()
    assert controls.loc["always_yes", "verdict_accuracy"] == 0.5
    assert controls.loc["random_fact", "p_at_1"] == pytest.approx(1 / 3, abs=0.06)


def test_verdict_auc_counts_ties_as_half_and_has_the_right_interval():
    rng = np.random.default_rng(0)
    truths = rng.random(400) < 0.7
    chances = (0.7 * rng.random(400) + 0.2 * truths).round(1)
    written = [*np.where(truths, "Yes.", "No."), "No.", "Red."]
    scorer = scorer_for([([2, 0, 0], [text, "", ""]) for text in written])
    scored = score(scorer, answer="", yes_chance=[*chances, None, 0.9]).set_index("question_id")
    found = estimate(scored["verdict_auc"], 2000)
    assert (found.mean, found.size) == (pytest.approx(roc_auc_score(truths, chances)), 400)
    plain = [roc_auc_score(truths[at], chances[at]) for at in rng.integers(400, size=(200, 400))]
    assert found.interval == pytest.approx(np.quantile(plain, [0.025, 0.975]), abs=0.015)


def test_faithfulness_counts_claims_against_what_is_cited(monkeypatch):
    monkeypatch.setattr(faithfulness, "CrossEncoder", WordMatcher)
    rows = [([0, 2, 0], ["", "It does last 9 hours.", ""])] * 6
    scorer = scorer_for(rows, evaluate={"faithfulness_model": "any"})
    answers = {
        "Yes. One customer says that it is red. It is loud.": [],
        "This lasts 9 days.": [],
        "Lasting 9 hours.": [1],
        "It is red.": [1],
        "Yes.": [],
        "Is it red?": [],
    }
    scored = score(scorer, answer=list(answers), citations=list(answers.values()))
    assert scored["faithfulness"].fillna(-1).tolist() == [0.5, 0, 1, 0, -1, -1]
    probes = {name: found["mean"] for name, found in probe_faithfulness(scorer, 100).items()}
    assert (probes["as_written"], probes["negation_flipped"], probes["number_changed"]) == (1, 0, 0)
    assert score(scorer_for(rows), answer=list(answers))["faithfulness"].isna().all()


def test_the_probes_change_one_thing():
    texts = ["It is red.", "It isn't red.", "It can't fold.", "It won't fold.", "Red."]
    flipped = ["It is not red.", "It is red.", "It can fold.", "It will fold.", None]
    assert list(map(flip_negation, texts)) == flipped
    assert [change_number("9 hours, 2 days"), change_number("Red.")] == ["10 hours, 2 days", None]


def test_predictions_may_cite_by_place_or_as_answer_prints_them(tmp_path):
    lines = [
        {"example_id": "a", "answer": "x", "citations": [2], "ranking": [2, 0], "verdict": "no"},
        {
            "example_id": "b",
            "answer": "x",
            "citations": [{"text": "It is  red.", "source": "review"}],
        },
        {
            "example_id": "c",
            "answer": "x",
            "abstained": True,
            "confidence": 0.1,
            "facts": FACTS[::-1],
        },
    ]
    read = read_predictions(write_lines(tmp_path / "p", lines), dict.fromkeys("abc", FACTS), None)
    assert read["citations"].tolist() == [[2], [0], []]
    assert read["ranking"].tolist() == [[2, 0], [], [2, 1, 0]]


@pytest.mark.parametrize(
    "field",
    [
        {"citations": [3]},
        {"citations": ["Blue."]},
        {"confidence": 80},
        {"verdict": "?"},
        {"facts": 3},
        {"history": "I own a PS4."},
        {"seed": "first"},
        {"reference_nll": -2.5},
    ],
)
def test_a_field_that_means_something_else_is_ignored_with_a_warning(tmp_path, capsys, field):
    plain = {"example_id": "a", "answer": "x", "abstained": False}
    lines = [
        write_lines(tmp_path / name, [line]) for name, line in [("p", plain), ("q", plain | field)]
    ]
    without, given = (read_predictions(path, {"a": FACTS}, None) for path in lines)
    assert given.equals(without)
    assert f"q:1 (1 in all): ignoring `{next(iter(field))}`" in capsys.readouterr().err


def test_declining_without_a_ranking_does_not_raise_precision_at_one():
    scorer = scorer_for([([2, 0, 0], ["Red.", "", ""])] * 2)
    scored = score(scorer, answer=["Red.", ""], citations=[[0], []], abstained=[False, True])
    assert scored["p_at_1"].tolist() == [1, 0]
