import sqlite3
from collections import Counter
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.search.hybrid.known_items import mistyped, shortened
from pipeline.search.text import writing
from pipeline.search.text.index import WordIndex
from pipeline.search.text.matching import Matcher
from pipeline.search.text.name_columns import Named, name_columns
from pipeline.search.text.names import Names
from pipeline.search.text.spellings import Synonyms
from pipeline.search.text.terms import WORD_TABLES, Field, indexed_terms, lacked_words, typed_words
from pipeline.search.text.titles import head_of
from pipeline.search.text.writing import Text, write_words

WORDS = st.sampled_from(["red", "Lamps", "lamp", "the", "PS4", "4", "café", "灯", "x-1", "no", "¾"])
TEXTS = st.lists(
    st.builds(
        Text,
        st.integers(0, 3),
        st.sampled_from([field for field in Field if field is not Field.LACKS]),
        st.lists(WORDS, max_size=4).map(" ".join),
        st.just(1),
    ),
    max_size=8,
)


def database_of(*updates):
    database = sqlite3.connect(":memory:")
    for statement in WORD_TABLES:
        database.execute(statement)
    for texts in updates:
        write_words(database, texts, 4)
    return database


def index_of(texts):
    database = database_of(texts)
    return WordIndex(
        lambda query, *values: database.execute(query, values).fetchall(), np.arange(4), 4
    )


def matcher_of(texts):
    titles = [[t.text for t in texts if (t.product, t.field) == (n, Field.TITLE)] for n in range(4)]
    return Matcher(
        index_of(texts), Names(name_columns([Named(each or [""]) for each in titles])), Synonyms()
    )


def rows(database):
    return sorted(database.execute("SELECT * FROM words"))


@given(TEXTS, TEXTS)
def test_a_text_that_is_taken_out_leaves_nothing_behind(kept, gone):
    removal = [text._replace(sign=-1) for text in gone]
    assert rows(database_of(gone, kept, removal)) == rows(database_of(kept))
    assert rows(database_of(gone + kept + removal)) == rows(database_of(kept))


@given(TEXTS)
def test_the_index_counts_as_a_plain_loop_does_however_often_it_is_flushed(texts):
    expected = Counter(
        (field, product)
        for product, field, text, _ in texts
        for word in typed_words(text)
        if field is not Field.TITLE and {"lamp", "lamps"} & set(indexed_terms(word, field))
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(writing, "LETTERS_AT_ONCE", 8)
        patch.setattr(writing, "COUNTS_IN_MEMORY", 3)
        patch.setattr(writing, "TERMS_AT_ONCE", 2)
        counts = index_of(texts)["lamp"].counts
    counts.pop(Field.LACKS, None)
    found = {(field, n): c for field, hits in counts.items() for n, c in zip(*hits, strict=True)}
    assert found == expected


@given(TEXTS, st.text(max_size=20) | st.lists(WORDS, max_size=3).map(" ".join))
def test_any_query_gives_signals_from_0_to_1_and_words_only_for_what_it_finds(texts, query):
    match = matcher_of(texts)(query)
    assert all(0 <= signal.min() <= signal.max() <= 1.0001 for signal in match.signals.values())
    assert all(match.words_in(np.flatnonzero(match.found)))


def test_a_rare_word_counts_for_more_and_a_stop_word_finds_nothing_beside_another():
    titles = ["The red lamp", "Blue lamp", "Green lamp", "The kettle"]
    matcher = matcher_of([Text(n, Field.TITLE, each) for n, each in enumerate(titles)])
    in_title = matcher("kettle lamp").signals[Field.TITLE]
    rare, common = np.log1p(3.5 / 1.5), np.log1p(1.5 / 3.5)
    assert in_title == pytest.approx(np.array([common] * 3 + [rare]) / (rare + common))
    assert matcher("the lamp").found.tolist() == [True, True, True, False]
    assert matcher("the").found.tolist() == [True, False, False, True]


def test_a_letter_or_a_small_number_finds_nothing_beside_a_word():
    titles = ["Vitamin C", "USB C cable", "Vitamin D 12", "Mugs, 12 pack"]
    matcher = matcher_of([Text(n, Field.TITLE, each) for n, each in enumerate(titles)])
    for query, found in {"vitamin c": [0, 2], "vitamin 12": [0, 2], "c": [0, 1]}.items():
        assert np.flatnonzero(matcher(query).found).tolist() == found


@pytest.mark.parametrize(
    ("name", "head"),
    [
        ("Controller Skin for PS4", "skin"),
        ("[New] Wireless Controller", "controller"),
        ("Desk Lamp - Red", "lamp"),
        ("Spider-Man (PS4)", "man"),
        ("(Used) Lamp, red", "lamp"),
        (" - ", None),
    ],
)
def test_a_names_head_is_its_last_word_before_any_detail(name, head):
    assert head_of(name) == head


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Łódź Søström Œuvre Straße Ærø", "lodz sostrom oeuvre strasse aero"),
        ("S8+, C++ and C# (D&D)", "s8 plus c plus plus and c sharp dd"),
        ("Pad + Cable, Pad+Cable #1", "pad cable pad cable 1"),
        ("10,000mAh 10\u202f000 1,000,000.50 1,2", "10000 mah 10000 1000000.5 1 2"),
        ("3.5mm 2.0 .75 100.0 v1.2.3 Sold.5", "3.5 mm 2 0.75 100 v1 2 3 sold 5"),
        ("¾ 3/4in 3⁄4 1½ 1 ½ 1-1/2 PS3/4", "3/4 3/4 in 3/4 1.5 1.5 1.5 ps3 4"),
        ("Молоко й 台灯", "молоко й 台 灯"),
    ],
)
def test_signs_strokes_and_numbers_have_one_spelling(text, words):
    assert typed_words(text) == words.split()


def test_what_a_text_denies_ends_with_its_clause():
    text = "Mix without any nuts or seeds for kids, sugar-free. No salt added + free bag"
    assert lacked_words(text) == ["nuts", "seeds", "sugar", "salt"]


def test_known_item_queries_have_the_stated_forms():
    rng = Random(0)
    assert shortened("One Two - Three Four Five Six Seven", rng) == "One Two Three Four"
    assert shortened("One Two Three Four", rng) == "One Two Three"
    assert shortened("One Two Three", rng) is mistyped("PS4 Pro", rng) is None
    slips = {mistyped("The Lamp 2000", rng) for _ in range(200)}
    assert {len(slip.split()[1]) for slip in slips} == {3, 4, 5}
    assert all(slip.split()[::2] == ["The", "2000"] and " lamp " not in slip for slip in slips)
