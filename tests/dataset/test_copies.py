from itertools import product

import pyarrow.parquet as pq
import pytest

from pipeline.dataset.answers import text_key
from pipeline.dataset.copies import OwnAnswers
from tests.builders import answer, asked, filler, prepare, review

GREETING = "Dear customer, thank you so much for your question about our lamp."
SIGNATURE = "If you need more help, please write to us at any time. Best wishes, the Lumo team."
PARTS = ("shade", "base", "cord", "bulb", "plug", "switch")
OWN = [f"The {part} is {size} cm." for part, size in product(PARTS, range(25))]
LONG = "Two screws under the felt hold its weight in place."


def signed(text):
    return f"{GREETING} {text} {SIGNATURE}"


@pytest.fixture(scope="module")
def seller():
    return OwnAnswers({text_key(signed(text)) for text in [*OWN, LONG]})


def test_answers_that_share_only_boilerplate_are_no_copies(seller):
    for key in (text_key(signed(text)) for text in OWN):
        assert seller.copied_by(key) == {key}
    assert seller.copied_by(text_key(signed("Yes."))) == set()


@pytest.mark.parametrize(
    "copy",
    [signed(f"{LONG} Enjoy!"), f"Hi. {LONG} {SIGNATURE}", f"{' '.join('abcdefghijklmno')} {LONG}"],
)
def test_a_real_copy_is_found_with_or_without_the_boilerplate(seller, copy):
    assert seller.copied_by(text_key(copy)) == {text_key(signed(LONG))}


def test_an_answer_that_many_others_extend_is_still_found_in_them():
    keys = {text_key(f"{LONG} {number}") for number in ["", *range(20)]}
    assert OwnAnswers(keys).copied_by(text_key(f"{LONG} 7")) == {
        text_key(LONG),
        text_key(f"{LONG} 7"),
    }


def test_a_seller_keeps_their_answers_and_their_history(tmp_path):
    qa = [asked(f"P{n}", f"Question {n}?", answer(signed(text), "S")) for n, text in enumerate(OWN)]
    examples, counts = prepare(tmp_path, qa, split={"valid": 5, "test": 5})
    assert len(examples) == len(OWN)
    assert counts["posts_withheld"] == 0
    assert {row["history_posts"] for row in examples} == {len(OWN) - 10, len(OWN) - 11}


def test_what_is_hidden_does_not_grow_with_a_sellers_answers(tmp_path):
    replies = [answer("Yes it does", "S", (0, 0), f"June {n % 28 + 1}, 2014") for n in range(200)]
    qa = [asked(f"P{n}", f"Does it {n}?", reply) for n, reply in enumerate(replies)]
    changes = {"split": {"train_on": "not_downvoted"}, "history": {"older_only": True}}
    examples, _ = prepare(tmp_path, qa + filler(3), **changes)
    assert not any(row["history"] for row in examples)
    assert len(set(pq.read_table(tmp_path / "posts.parquet")["wording"].to_pylist())) <= 3


@pytest.mark.parametrize(
    "text", ["这个灯的电池可以连续使用九个小时，充电只要两个小时", "แบตเตอรี่ใช้งานได้นานเก้าชั่วโมง"]
)
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_an_answer_without_spaces_is_withheld_from_a_review_that_repeats_it(tmp_path, text, seed):
    reviews = [review("P", f"上周买的{text}很满意", "U1"), review("P", "颜色很好看", "U1")]
    qa = [asked("P", "能用多久？", answer(text)), *filler(2)]
    examples, _ = prepare(tmp_path, qa, reviews, split={"seed": seed})
    assert examples[0]["facts"] == examples[0]["history"] == ["颜色很好看"]


def test_one_answer_sent_to_many_people_by_name_is_no_boilerplate():
    keys = {text_key(f"Hi {name}, {LONG}") for name in "abcdefghijkl"}
    assert OwnAnswers(keys).copied_by(text_key(f"I sell this. {LONG}")) == keys


@pytest.mark.parametrize("seed", range(4))
def test_a_short_phrase_without_spaces_is_no_sign_of_a_copy(tmp_path, seed):
    reviews = [
        review("P", "電池は九時間持ちます。ありがとうございます。", user) for user in ("U1", "R")
    ]
    qa = [asked("P", "使えますか", answer("ありがとうございます")), *filler(2)]
    examples, counts = prepare(tmp_path, qa, reviews, split={"seed": seed})
    assert counts["posts_withheld"] == 0
    assert examples[0]["history"]
