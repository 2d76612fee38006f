import pyarrow.parquet as pq
from hypothesis import given
from hypothesis import strategies as st

from pipeline.dataset.chunking import chunk
from pipeline.dataset.selection import Corpus, select
from pipeline.retrieval.swaps import donors, other_histories
from tests.builders import answer, asked, bm25, params_with, prepare, review

THINGS = ["cable", "battery", "screen", "strap", "lamp", "case"]


@given(st.lists(st.sampled_from("ABC"), max_size=8))
def test_everyone_gets_another_users_history_if_there_is_one(users):
    found = donors(users)
    assert list(found) == (list(range(len(users))) if len(set(users)) > 1 else [])
    assert all(users[place] != users[donor] for place, donor in found.items())


def swap(folder, reviews):
    qa = [
        asked(f"P{n}", f"Is the {x} good?", answer(f"Yes {n}", f"U{n}"))
        for n, x in enumerate(THINGS)
    ]
    changes = {"split": {"valid": 1, "test": 4}, "retrieve": {"history": 1}}
    prepare(folder, qa, reviews, **changes)
    params, posts, snippets = params_with(**changes), folder / "posts", folder / "snippets"
    corpus = Corpus(*(folder / f"{kind}.parquet" for kind in ("qa", "reviews", "meta")))
    examples = chunk(select(corpus, params, posts)[0], posts, snippets, 50)
    assert pq.read_metadata(snippets).num_rows >= len(reviews)
    return other_histories(examples, snippets, bm25(), params.retrieve).to_pylist()


def test_the_donors_posts_are_searched_for_this_question(tmp_path):
    reviews = [review(x, f"U{n} likes this {x}", f"U{n}") for n in range(6) for x in THINGS]
    rows = swap(tmp_path, reviews)
    assert [row["split"] for row in rows] == ["swapped"] * 4 + ["none"] * 4
    for row in rows[:4]:
        author = int(row["answer"][-1])
        donor, _, text = row["history"][0].partition(" ")
        assert row["user_id"] == donor != f"U{author}"
        assert row["history_details"][0]["user_id"] == donor
        assert text == f"likes this {THINGS[author]}"
    assert not any(row["history"] or row["user_id"] for row in rows[4:])


def test_without_histories_there_is_nothing_to_swap(tmp_path):
    assert swap(tmp_path, []) == []


def test_the_stricter_swap_leaves_out_later_posts_and_those_on_this_product(tmp_path):
    before, after = {"unixReviewTime": 1_300_000_000}, {"unixReviewTime": 1_500_000_000}
    reviews = []
    for n in range(6):
        reviews += [review(f"P{n}", f"U{n} same {THINGS[n]}", f"U{n}", **before)]
        reviews += [review("X", f"U{n} later {THINGS[n]}", f"U{n}", **after)]
        reviews += [review("Y", f"U{n} undated", f"U{n}")]
        reviews += [review("Z", f"U{n} fair", f"U{n}", **before)] * (n > 0)
    rows = swap(tmp_path, reviews)
    own, swapped = (
        [row for row in rows if row["split"] == f"{x}_earlier"] for x in ("own", "swapped")
    )
    assert len(own) >= 3
    for mine, theirs in zip(own, swapped, strict=True):
        assert mine["history_details"][0]["date"] == "2011-03-13"
        assert mine["history"] == [f"{mine['user_id']} fair"] != theirs["history"]
        assert theirs["history"][0].endswith("fair")
        assert (mine["example_id"], mine["facts"]) == (theirs["example_id"], theirs["facts"])
