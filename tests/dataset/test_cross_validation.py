"""`split.test_on: all_with_history`, with only earlier posts about other products."""

import pyarrow.parquet as pq
import pytest

from pipeline.errors import PageqaError
from pipeline.layout import Paths
from pipeline.retrieval.swaps import other_histories
from pipeline.systems.base import TrainingData, read_split
from tests.builders import answer, asked, bm25, filler, params_with, prepare, prepare_table, review

FAIR = {
    "split": {"test_on": "all_with_history", "folds": 3, "valid": 2, "train_on": "not_downvoted"},
    "history": {"older_only": True, "other_products_only": True},
    "facts": {"with_answers": True},
    "retrieve": {"facts": 100, "history": 100},
}


def said(user, day):
    return " ".join(f"u{user}d{day}w{at}" for at in range(8))


def regulars():
    """Nine users answer on two days, about two products. Pairs share a thread."""
    return [
        asked(
            f"P{day}",
            f"Thread {user // 2} of day {day}?",
            answer(said(user, day), f"U{user}", time=f"June {day}, 2014"),
            asker=None,
        )
        for user in range(9)
        for day in (2, 3)
    ]


REVIEWS = [review("P1", said(user, 1), f"U{user}", unixReviewTime=10**9) for user in range(9)]


def test_history_can_be_kept_to_other_products(tmp_path):
    qa = [asked("P", "Q?", answer("Target")), asked("P", "More?", answer("Same")), *filler(9)]
    reviews = [review("P", "Same again", "U1"), review("Z", "Other", "U1")]
    examples, _ = prepare(tmp_path, qa, reviews, history={"other_products_only": True})
    assert [row["history"] for row in examples if row["answer"] == "Target"] == [["Other"]]


def test_every_answer_with_a_history_is_tested_by_a_fit_that_never_met_it(tmp_path):
    late = asked("P2", "Thread 0 of day 2?", answer("No history", "NEW"), asker=None)
    table, counts = prepare_table(tmp_path, [*regulars(), late, *filler(9)], REVIEWS, **FAIR)
    assert len(table) + sum(counts["dropped"].values()) == counts["answers_read"]
    assert counts["dropped"]["held_out_without_history"] == 1
    paths = Paths("C", tmp_path)
    paths.artifacts.mkdir(parents=True)
    pq.write_table(table, paths.examples)

    tested = {}
    for fold in range(3):
        test = read_split(paths.examples, "test", [fold]).values()
        tested |= {each.answer.text: sorted(each.question.history) for each in test}
        train = TrainingData("", 1, paths, None, [n for n in range(3) if n != fold]).train()
        assert len(test) == 6 and any(each.question.history for each in train)
        met = " ".join(
            text
            for question, reference, _ in train
            for text in (question.text, reference.text, *question.facts, *question.history)
        )
        for question, reference, _ in test:
            assert reference.text not in met and question.text not in met
            assert not any(question.text in fact for fact in question.facts)
    assert all(said(user, 2) in tested[said(user, 3)] for user in range(9))
    assert tested.keys() == {said(user, day) for user in range(9) for day in (2, 3)}


def test_a_history_is_lent_within_its_fold_and_is_not_narrowed_again(tmp_path, monkeypatch):
    monkeypatch.setattr("tests.builders.retrieve", lambda examples, *_: examples)
    table, _ = prepare_table(tmp_path, [*regulars(), *filler(9)], REVIEWS, **FAIR)
    lent = other_histories(table, tmp_path / "snippets.parquet", bm25(), params_with().retrieve)
    assert set(lent["split"].to_pylist()) == {"swapped", "none"}
    fold_of = {row["user_id"]: row["fold"] for row in table.to_pylist() if row["split"] == "test"}
    swapped = [row for row in lent.to_pylist() if row["split"] == "swapped"]
    assert len(swapped) == 18 and all(fold_of[row["user_id"]] == row["fold"] for row in swapped)


def test_too_few_histories_are_refused(tmp_path):
    with pytest.raises(PageqaError, match="only 2 users have an answer with a history"):
        prepare(tmp_path, [*regulars()[:4], *filler(9)], **FAIR)


def test_a_validation_set_that_leaves_nothing_to_train_on_is_refused(tmp_path):
    with pytest.raises(PageqaError, match=r"split\.valid is 50, but only 9 answers are left"):
        prepare(
            tmp_path,
            [*regulars(), *filler(9)],
            REVIEWS,
            **FAIR | {"split": FAIR["split"] | {"valid": 50}},
        )
