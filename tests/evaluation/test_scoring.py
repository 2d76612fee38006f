import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

from pipeline.evaluation.rouge import ROUGE_METRICS, Rouge
from pipeline.evaluation.scoring import EXAMPLE_COLUMNS, mean_scores, score_answers

TEXTS = st.lists(st.sampled_from(["Cats", "cat", "doesn't", "running,", "run", "é", "5mm"])).map(
    " ".join
)


def test_rouge_by_hand():
    # 3 of 3 and 3 of 5 words; 1 of 2 and 1 of 4 bigrams; a longest common run of 2.
    scores = Rouge()("Batteries last, yes", "yes the battery lasts long")
    assert scores == pytest.approx({"rouge1": 75, "rouge2": 100 / 3, "rougeL": 50})


def test_unk_is_never_a_match():
    assert Rouge()("<unk> <unk>", "<unk> <unk>") == dict.fromkeys(ROUGE_METRICS, 0)


@given(TEXTS, TEXTS)
def test_remembering_stems_changes_nothing(answer, reference):
    plain = RougeScorer(ROUGE_METRICS, use_stemmer=True).score(reference, answer)
    assert Rouge()(answer, reference) == {name: 100 * plain[name].fmeasure for name in plain}


def test_systems_are_matched_by_id_and_controls_come_from_training():
    rows = [
        ("1", "train", True, "Q", "red"),
        ("2", "train", True, "Q", "red green blue pink"),
        ("3", "train", True, "Q", "green"),
        ("4", "train", True, "Q", "blue"),
        ("5", "test", True, "Is it big?", "it is"),
        ("6", "test", True, "Why?", "it is so"),
    ]
    answers = {"page": {"6": "", "5": "it is"}}
    scored = score_answers(pd.DataFrame(rows, columns=EXAMPLE_COLUMNS), answers)
    assert scored.groupby("system")["answer"].first().to_dict() == {
        "page": "it is",
        "echo": "Is it big?",
        "constant": "red green blue pink",
        "echo_constant": "Is it big? red green",
    }
    assert mean_scores(scored)["page"] == {"rouge1": 50, "rouge2": 50, "rougeL": 50, "length": 1}
