from collections import Counter

import pandas as pd
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.dataset.answers import text_key
from pipeline.dataset.params.select import SplitParams
from pipeline.dataset.split import split_answers
from pipeline.errors import PageqaError
from tests.builders import answer, asked, filler, prepare, review

LONG = "The cable is six feet long and it is braided."


def find(examples, text):
    (row,) = [row for row in examples if row["answer"] == text]
    return row


def test_the_papers_rule_and_every_dropped_answer_counted(tmp_path):
    votes = [(2, 3), (2, 2), (2, 4), (0, 0), (1, 3)]
    replies = [answer(f"{up} of {total}", f"U{up}{total}", (up, total)) for up, total in votes]
    qa = [
        asked("P", "Q?", *replies, replies[0], answer("")),
        asked("P", "Unanswered?"),
        *filler(30),
    ]
    for train_on, kept, dropped in [
        ("helpful", {"2 of 3"}, {"not_helpful": 4}),
        ("not_downvoted", {"2 of 3", "2 of 2", "2 of 4", "0 of 0"}, {"downvoted": 1}),
    ]:
        examples, counts = prepare(tmp_path, qa, split={"train_on": train_on})
        assert {row["answer"] for row in examples if row["asin"] == "P"} == kept
        assert (counts["answers_read"], counts["answers_helpful"]) == (37, 33)
        assert +Counter(counts["dropped"]) == {"duplicate": 1, "no_text": 1, **dropped}
        assert len(examples) + sum(counts["dropped"].values()) == counts["answers_read"]


def test_facts_join_reviews_and_metadata_and_history_joins_all_of_a_users_posts(tmp_path):
    qa = [
        asked("P", "Battery?", answer("Target")),
        asked("X", "Colour?", answer("Other answer", helpful=(0, 0))),
        asked("Y", "Own question?", asker="U1"),
        asked("BARE", "Anything?", answer("Nothing known", "U9")),
        *filler(30),
    ]
    reviews = [review("P", "Nice"), review("P", "Battery lasts"), review("Z", "Own review", "U1")]
    meta = [{"asin": "P", "title": "Title", "description": "About", "feature": ["Feature"]}]
    examples, _ = prepare(tmp_path, qa, reviews, meta)
    target, bare = find(examples, "Target"), find(examples, "Nothing known")
    assert target["facts"] == ["Battery lasts", "Title", "About", "Feature", "Nice"]
    assert target["history"] == ["Own question?", "Other answer", "Own review"]
    assert (bare["facts"], bare["history"]) == ([], [])


@pytest.mark.parametrize("asin", ["V", "P"])
def test_2023_variants_join_through_their_parent(tmp_path, asin):
    reviews = [{"asin": "V", "parent_asin": "P", "user_id": "R", "text": "Review"}]
    qa = [asked(asin, "Q?", answer("Target")), *filler(3)]
    examples, _ = prepare(tmp_path, qa, reviews, [{"parent_asin": "P", "title": "Title"}])
    assert find(examples, "Target")["facts"] == ["Title", "Review"]


def test_a_review_that_no_example_needs_goes_no_further(tmp_path):
    prepare(tmp_path, filler(3), [review("F0", "Needed"), review("Z", "Unneeded")])
    assert pq.read_table(tmp_path / "posts.parquet")["text"].to_pylist().count("Needed") == 1
    assert "Unneeded" not in pq.read_table(tmp_path / "posts.parquet")["text"].to_pylist()


def test_placeholder_ids_share_no_history(tmp_path):
    qa = [asked("P", f"Q{n}?", answer(f"A{n}", user="1")) for n in range(5)]
    examples, _ = prepare(tmp_path, qa, [review("Z", "Review", user="1")])
    assert [(row["user_id"], row["history"]) for row in examples] == [(None, [])] * 5


@pytest.mark.parametrize("by", ["question", "product"])
def test_history_never_holds_the_target_or_its_thread(tmp_path, by):
    qa = [
        asked("P1", "How long?", answer(LONG), answer("Oops, seven", helpful=(0, 0)), asker="U1"),
        asked("P2", "how LONG", answer(LONG.upper())),
        asked("P3", "Braided?", answer(LONG, helpful=(0, 0)), answer("Safe", helpful=(0, 0))),
        *filler(30),
    ]
    reviews = [review("P1", f"Good. {LONG} Buy it.", "U1"), review("P1", "Fine")]
    examples, counts = prepare(tmp_path, qa, reviews, split={"by": by})
    target = find(examples, LONG)
    assert (target["history"], target["facts"], target["history_posts"]) == (["Safe"], ["Fine"], 1)
    assert counts["dropped"]["listed_under_another_product"] == 1


@pytest.mark.parametrize("by", ["question", "product"])
@pytest.mark.parametrize("seed", range(3))
def test_nothing_in_training_holds_a_held_out_answer(tmp_path, seed, by):
    qa, reviews = [], []
    for n in range(24):
        text, user = " ".join(f"w{n}x{at}" for at in range(8)), f"U{n % 3}"
        qa.append(asked(f"P{n % 8}", f"Q{n}?", answer(text, user), answer(f"Meh{n}", user, (0, 0))))
        qa.append(asked("PASTED", f"Again {n}?", answer(f"{text} too", "COPIER", (0, 0))))
        reviews += [
            review(f"P{(n + 1) % 8}", f"As I said: {text}", user),
            review("P0", f"Nice. {text}"),
        ]
    split = {"seed": seed, "by": by, "valid": 3, "test": 6, "train_on": "not_downvoted"}
    everything = {"facts": 100, "history": 100}
    examples, counts = prepare(tmp_path, qa, reviews, split=split, retrieve=everything)

    train = [row for row in examples if row["split"] == "train"]
    seen = " ".join(t for row in train for t in [row["answer"], *row["facts"], *row["history"]])
    held_out = [row for row in examples if row["split"] != "train"]
    assert len(held_out) == counts["dropped"]["copy_of_held_out"] == 9
    for row in held_out:
        assert row["helpful"]
        assert row["answer"] not in seen
        assert row["history"]


@pytest.mark.parametrize(
    ("target", "copy"),
    [
        (f"Yes. {LONG} Thanks", f"It does. {LONG} Four stars."),
        ("Works on the slim one.", "Works on the slim one. Great."),
        ("Yes", "yes!"),
    ],
)
def test_a_near_copy_is_hidden_but_a_habit_of_phrase_is_not(tmp_path, target, copy):
    habit = "Speaking for myself, the cable is six inches too short for any desk."
    reviews = [review("P", copy, "U1"), review("Z", habit, "U1")]
    examples, _ = prepare(tmp_path, [asked("P", "Q?", answer(target)), *filler(30)], reviews)
    assert (find(examples, target)["history"], find(examples, target)["facts"]) == ([habit], [])


@pytest.mark.parametrize("seed", range(4))
def test_a_product_split_keeps_variants_and_relisted_threads_off_the_training_side(tmp_path, seed):
    qa, reviews = [], []
    for n in range(8):
        qa += [asked(f"V{n}{v}", f"Variant {n}{v}?", answer("A", f"U{n}{v}")) for v in "ab"]
        reviews += [review(f"V{n}{v}", f"R{v}", parent_asin=f"P{n}") for v in "ab"]
        qa += [asked(f"T{n}{v}", f"Thread {n}?", answer(f"B{v}", f"W{n}{v}")) for v in "ab"]
    split = {"by": "product", "seed": seed, "valid": 4, "test": 4}
    examples = pd.DataFrame(prepare(tmp_path, qa, reviews, split=split)[0])
    trained = examples["split"] == "train"
    for key in ("parent_asin", "question"):
        assert trained.groupby(examples[key]).nunique().max() == 1


def test_older_only_keeps_posts_known_to_be_from_an_earlier_day(tmp_path):
    day = 86_400
    times = {"Before": 1402000000 - day, "Same day": 1402000000, "After": 1402000000 + day}
    reviews = [review("P", text, "U1", unixReviewTime=time) for text, time in times.items()]
    qa = [asked("P", "Q?", answer("Target")), *filler(3)]
    reviews.append(review("Z", "Undated", "U1"))
    target = find(prepare(tmp_path, qa, reviews, history={"older_only": True})[0], "Target")
    assert (target["history"], target["facts"]) == (["Before"], list(times))


@pytest.mark.parametrize("seed", range(3))
def test_required_history_holds_after_the_split_which_keeps_its_sizes(tmp_path, seed):
    pairs = [asked("P", f"Q{n}?", answer(f"A{n}", f"U{n // 2}")) for n in range(20)]
    reviews = [review("Z", "Review", f"FU{n}") for n in range(12)]
    split = {"seed": seed, "valid": 3, "test": 4}
    examples, counts = prepare(
        tmp_path, pairs + filler(20), reviews, split=split, history={"required": True}
    )
    assert all(row["history"] for row in examples)
    assert sum(row["split"] != "train" for row in examples) == 7
    assert counts["dropped"]["no_history"] == 40 - len(examples) >= 8


def test_too_few_helpful_answers_gives_both_numbers(tmp_path):
    with pytest.raises(PageqaError, match=r"only 4 helpful.*split.valid \+ split.test is 7"):
        prepare(tmp_path, filler(4), split={"valid": 3, "test": 4})
    with pytest.raises(PageqaError, match="only 0 helpful"):
        prepare(tmp_path, [])
    with pytest.raises(PageqaError, match="no answer to train on"):
        prepare(tmp_path, filler(2))
    with pytest.raises(PageqaError, match="too few questions"):
        prepare(tmp_path, [asked("P", "Q?", *(answer(f"A{n}") for n in range(5)))])


@given(
    st.lists(st.tuples(st.integers(0, 25), st.booleans()), max_size=80),
    st.integers(1, 6),
    st.integers(1, 6),
    st.integers(0, 99),
    st.sampled_from(["question", "product"]),
)
def test_any_split_is_exact_disjoint_and_blind_to_row_order(rows, valid, test, seed, by):
    rows = [*rows, *((group, True) for group in range(12))]
    column = "question_key" if by == "question" else "parent_asin"
    answers = pd.DataFrame(
        {column: f"g{group}", "testable": helpful, "example_id": f"e{number}"}
        for number, (group, helpful) in enumerate(rows)
    )
    params = SplitParams(seed=seed, valid=valid, test=test, by=by, train_on="not_downvoted")
    dropped = Counter()
    split = split_answers(answers, params, dropped)
    held_out = split[split["split"] != "train"]
    assert Counter(held_out["split"]) == {"valid": valid, "test": test}
    assert held_out["testable"].all()
    assert split.groupby(column)["split"].nunique().max() == 1
    assert len(split) + dropped.total() == len(answers)
    backwards = split_answers(answers[::-1].reset_index(drop=True), params, Counter())
    assert backwards[::-1].to_dict("list") == split.to_dict("list")


@given(st.text(st.characters(codec="ascii")))
def test_the_quick_key_for_ascii_equals_the_general_one(text):
    assert text_key(f"{text} x") == text_key(f"{text} x ’")


@pytest.mark.parametrize("seed", range(4))
def test_answers_as_facts_come_only_from_other_training_questions(tmp_path, seed):
    qa = [
        asked("P", f"Q{n}?", answer(f"First{n}", f"U{n}"), answer(f"Second{n}", "1"))
        for n in range(6)
    ]
    changes = {"facts": {"with_answers": True}, "retrieve": {"facts": 99}}
    examples, _ = prepare(tmp_path, qa, split={"seed": seed, "valid": 2, "test": 2}, **changes)
    train = [row for row in examples if row["split"] == "train"]
    assert len(train) == 8
    for row in examples:
        others = [each for each in train if each["question"] != row["question"]]
        assert sorted(row["facts"]) == sorted(f"{o['question']} {o['answer']}" for o in others)


def test_an_answer_is_no_fact_for_its_own_copy(tmp_path):
    qa = [asked("P", "Length?", answer(LONG)), asked("P", "Braided?", answer(LONG)), *filler(30)]
    examples, _ = prepare(tmp_path, qa, facts={"with_answers": True})
    assert [row["facts"] for row in examples if row["asin"] == "P"] == [[], []]


def test_short_answers_by_nobody_known_are_not_taken_for_copies(tmp_path):
    replies = answer("Yes", "1"), answer(LONG, "1")
    qa = [asked(f"P{n}", "Safe?", *replies, asker="1") for n in range(3)]
    _, counts = prepare(tmp_path, [*qa, *filler(30)])
    assert counts["dropped"]["listed_under_another_product"] == 2


def test_ids_that_match_nothing_are_shown(tmp_path, capsys):
    prepare(tmp_path, filler(3), [review("0", "Text", "FU1")], [{"asin": "F1", "title": "Title"}])
    (warning,) = (line for line in capsys.readouterr().err.splitlines() if "is one of" in line)
    assert "The reviews have '0' and the answers 'F0'" in warning


@pytest.mark.parametrize("seed", range(3))
def test_answers_with_a_history_can_be_held_out_whatever_their_votes(tmp_path, seed):
    qa = [
        asked(f"P{n}", f"Q{n}?", answer(f"A{n}", f"U{n // 2}", (0, n % 3)), asker=f"K{n}")
        for n in range(60)
    ]
    split = {"seed": seed, "valid": 2, "test": 5, "test_on": "with_history"}
    examples, counts = prepare(tmp_path, qa + filler(9), split=split)
    held_out = [row for row in examples if row["split"] != "train"]
    assert len(held_out) == 7
    assert all(row["history"] and not row["helpful"] for row in held_out)
    assert all(row["helpful"] for row in examples if row["split"] == "train")
    assert len(examples) + sum(counts["dropped"].values()) == counts["answers_read"]


def test_the_topic_model_reads_the_whole_history_but_nothing_hidden(tmp_path):
    reviews = [review("Z", text, "U1") for text in ("Red cable", "Tent", LONG, "Kayak")]
    qa = [asked("P", "Which cable?", answer(LONG)), *filler(9)]
    for limit, rest in [(0, []), (9, ["tent", "kayak"])]:
        examples, _ = prepare(
            tmp_path, qa, reviews, retrieve={"history": 1, "topic_snippets": limit}
        )
        assert find(examples, LONG)["history"] == ["Red cable"]
        assert find(examples, LONG)["topic_tokens"] == rest
