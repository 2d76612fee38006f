import pytest
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

from pipeline.evaluation.metrics.base import Prediction
from pipeline.evaluation.metrics.rouge import ROUGE_METRICS, Rouge, RougeL, RougeLsum

TEXTS = st.lists(
    st.sampled_from(["Cats", "cat", "doesn't", "running,", "run", "don’t™", "5mm"])
).map(" ".join)


def test_rouge_by_hand():
    # 3 of 3 and 3 of 5 words; 1 of 2 and 1 of 4 bigrams; a longest common run of 2.
    scores = Rouge()("Batteries last, yes", "yes the battery lasts long")
    assert scores == pytest.approx({"rouge1": 75, "rouge2": 100 / 3, "rougeL": 50})


def test_unk_is_never_a_match():
    assert Rouge()("<unk> <unk>", "<unk> <unk>") == dict.fromkeys(ROUGE_METRICS, 0)


@given(TEXTS, TEXTS)
def test_english_scores_are_rouge_scores_own(answer, reference):
    plain = RougeScorer(ROUGE_METRICS, use_stemmer=True).score(reference, answer)
    assert Rouge()(answer, reference) == {name: 100 * plain[name].fmeasure for name in plain}


def test_rouge_lsum_does_not_mind_the_order_of_sentences():
    prediction = Prediction(
        "It is red. The cable is long.", {"answer": "The cable is long. It is red."}
    )
    assert RougeLsum(None, None).score(prediction) == 100
    assert RougeL(None, None).score(prediction) == pytest.approx(400 / 7)
