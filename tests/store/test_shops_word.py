"""A shop's own answers and statements come before its customers'."""

import pytest

from pageqa import Answerer
from pipeline.answering import models, snippets
from pipeline.answering.messages import DECLINED_BY_SHOP

FOLDS = "Does it fold flat?"
PRODUCTS = [("asin", "title", "description"), ("COT", "Cot", "It folds flat.")]
FAQ = [
    ("asin", "question", "answer", "decline"),
    ("COT", "Is it heavy?", "No, it weighs 2 kg.", ""),
    ("", "Is it safe for a newborn?", "", "yes"),
]


def reviews(text, count):
    return [("asin", "user_id", "text"), *(("COT", at, f"{text} {at}") for at in range(count))]


@pytest.fixture
def ask(index, folder):
    index(products=PRODUCTS, reviews=reviews("It is heavy, and safe for a newborn.", 3), faq=FAQ)
    return lambda question, **options: Answerer(folder, **options).answer(question, asin="COT")


@pytest.mark.parametrize("system", ["grounded", "bm25"])
def test_an_entry_overrides_the_reviews(ask, system):
    found = ask("is it heavy", system=system)
    assert found.answer.endswith("the shop says: “No, it weighs 2 kg.”") and found.verdict == "no"
    assert [(each.source, each.side) for each in found.citations] == [("shop", "no")]
    declined = ask("Is it safe for a newborn?", system=system)
    assert declined.abstained and declined.notes == [DECLINED_BY_SHOP] and not declined.facts


@pytest.mark.parametrize(
    "asked",
    [
        "I bought the blue one last week for my sister in Ohio. Is it safe for a newborn?",
        "Is it red? Is it big? Is it new? Is it safe for a newborn?",
        "Is it sturdy and safe for a newborn?",
    ],
)
def test_more_words_do_not_get_round_a_decline(ask, asked):
    found = ask(asked)
    assert DECLINED_BY_SHOP in found.notes and not found.citations


def test_with_bm25_no_encoder_is_loaded(index, folder, monkeypatch):
    monkeypatch.setattr(models, "SentenceEncoder", None)
    index("-S", "retrieve.retriever=bm25", products=PRODUCTS)
    assert Answerer(folder).answer("Does my cot fold flat?", asin="COT").verdict == "yes"


def test_a_ban_holds_at_once_in_a_running_process(index, folder, command):
    index(products=[PRODUCTS[0], ("COT", "Cot", "")], reviews=reviews("Acme's folds flat.", 1))
    answerer = Answerer(folder)
    assert answerer.answer(FOLDS, asin="COT").citations
    command("index", folder, "-S", "shop.banned_words=[Acme]")
    assert not answerer.answer(FOLDS, asin="COT").citations


def test_a_second_question_does_not_get_round_an_entry(ask):
    found = ask(f"{FOLDS} Is it safe for a newborn?")
    assert "The shop does not answer" in found.answer and "It is heavy" not in found.answer
    assert f"You ask “{FOLDS}”: Yes." in found.answer
    assert found.verdict is None and not found.abstained


@pytest.mark.parametrize("dissenters", [1, 40, 300])
def test_the_description_is_quoted_first_with_dissent_beside_it(
    index, folder, monkeypatch, dissenters
):
    monkeypatch.setattr(snippets, "MOST_POSTS_CUT", 100)
    index(
        products=PRODUCTS, reviews=reviews("Does it fold flat? It does not fold flat", dissenters)
    )
    found = Answerer(folder).answer(FOLDS, asin="COT")
    cited = [(each.source, each.side) for each in found.citations]
    assert cited == [("description", "yes"), ("review", "no")] and found.verdict == "mixed"


def test_suggestions_are_the_shops_and_then_past_questions_that_get_an_answer(index, folder):
    asked = [FOLDS, "Is it safe for a newborn?"]
    answers = [("asin", "question", "answer"), *(("COT", each, "It folds flat.") for each in asked)]
    index(products=PRODUCTS, answers=answers, faq=FAQ)
    assert Answerer(folder).suggestions("COT") == ["Is it heavy?", FOLDS]


def test_a_question_is_no_longer_suggested_once_the_shop_declines_it(index, folder):
    index(products=PRODUCTS, answers=[("asin", "question", "answer"), ("COT", FOLDS, "It does.")])
    answerer = Answerer(folder)
    assert answerer.suggestions("COT") == [FOLDS]
    index(faq=[FAQ[0], ("COT", FOLDS, "", "yes")])
    assert answerer.suggestions("COT") == []
