import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.dataset.answers import text_key
from pipeline.dataset.chunking import chunk_text
from pipeline.evaluation import words as scored
from pipeline.evaluation.metrics.base import Prediction
from pipeline.evaluation.metrics.length import Length
from pipeline.evaluation.metrics.new_content import new_content_f1
from pipeline.evaluation.metrics.rouge import Rouge
from pipeline.grounding import words as grounded
from pipeline.search.benchmark import words as searched
from pipeline.text.sentences import sentences_of
from pipeline.text.tokens import detokenise, tokens_of
from pipeline.text.words import words_of


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Très tre\u0300s trés", ["très", "très", "trés"]),
        ("ＵＳＢ口, Straße İyi", ["usb", "口", "strasse", "iyi"]),
        ("बैटरी अच्छी है।", ["बैटरी", "अच्छी", "है"]),
        ("ﾊﾞｯﾃﾘｰ", ["バ", "ッ", "テ", "リ", "ー"]),
        ("สีสวย", ["สี", "ส", "ว", "ย"]),
        ("Xbox™ ❤️ don’t", ["xbox", "don", "t"]),
    ],
)
def test_words(text, words):
    assert words_of(text) == text_key(text).split() == words


@given(st.text(st.characters(codec="ascii")))
def test_ascii_words_are_rouge_scores_whatever_stands_beside_them(text):
    assert words_of(text) == words_of(f"{text}’") == re.findall("[a-z0-9]+", text.lower())


@pytest.mark.parametrize(
    "text",
    ["Батарея держит девять часов.", "电池可以用九个小时。", "बैटरी नौ घंटे चलती है।", "Très élégant"],
)
def test_every_step_finds_the_same_words_and_the_reference_scores_100(text):
    retyped = unicodedata.normalize("NFD", text.upper())
    for split in (scored.scored_words, grounded.spelt_out_words, searched.words_without_numbers):
        assert list(split(retyped)) == words_of(text)
    assert set(Rouge()(retyped, text).values()) == {100}
    assert new_content_f1(scored.scored_words(retyped), scored.scored_words(text), ()) == 100
    assert Length.score(None, Prediction(text, {})) == len(words_of(text))


def test_rouge_tells_words_apart_by_their_accents():
    assert Rouge()("très", "trés")["rouge1"] == 0
    assert Rouge()("电池好", "电池差")["rouge2"] == 50


def test_text_without_spaces_is_cut_at_its_sentences_and_written_back():
    text = "电池可以用九个小时。颜色很好看，有USB口。"
    assert [part for part, _ in chunk_text(text, 12)] == [
        "电池可以用九个小时。",
        "颜色很好看，有USB口。",
    ]
    assert detokenise(tokens_of(text).split()) == "电池可以用九个小时。颜色很好看，有 usb 口。"


@pytest.mark.parametrize(
    "sentences",
    [
        ["It is 3.5 in long, e.g. for a U.S. plug.", "Mr. Li agrees!!", "Really?"],
        ["Great.", "(It is small.)", "“Tiny” is the word.", '"Fine," I said. :)'],
        ["电池可以用九个小时。", "颜色很好看。"],
        ["It takes type C.", "It is rated 5V.", "Well...", "It holds approx. 5 cups."],
        ["! It sorts, prints, etc., and it is fast.", "Good."],
    ],
)
def test_sentences_keep_their_abbreviations_and_their_own_brackets(sentences):
    assert sentences_of(" ".join(sentences)) == sentences


def test_a_sentence_ends_at_a_full_stop_that_no_space_follows():
    assert sentences_of("it broke.would not buy.i gave up") == [
        "it broke.",
        "would not buy.",
        "i gave up",
    ]
