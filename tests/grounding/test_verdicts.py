import pytest

from pipeline.grounding.verdicts import (
    agreed_verdict,
    opening_verdict,
    statement_of,
    without_verdict,
)


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("Yes, it does.", "yes"),
        ("  yep", "yes"),
        ('"No." That is all.', "no"),
        ("NOPE!", "no"),
        ("No idea, sorry.", None),
        ("No problem with mine.", None),
        ("No lag at all.", None),
        ("No it is not", "no"),
        ("No-name brand.", None),
        ("Nothing fits.", None),
        ("Yesterday it broke.", None),
        ("", None),
    ],
)
def test_a_verdict_is_the_opening_word(text, verdict):
    assert opening_verdict(text) == verdict


def test_references_that_differ_are_mixed():
    assert agreed_verdict(["Yes.", "It is red.", "yes it is"]) == "yes"
    assert agreed_verdict(["Yes.", "No."]) == "mixed"
    assert agreed_verdict(["It is red."]) is None


def test_a_no_that_is_part_of_the_sentence_stays():
    assert without_verdict("No, it is red.") == without_verdict("No it is red.") == "it is red."
    assert without_verdict("No batteries are needed.") == "No batteries are needed."


@pytest.mark.parametrize(
    ("question", "statement"),
    [
        ("Is it loud?", "it is loud"),
        ("Hello. Does it fold flat? Thanks.", "it does fold flat"),
        ("will this case fit a tablet", "this case fit a tablet"),
        ("Can the lid be washed?", "the lid can be washed"),
        ("When it rains, does it leak?", "it does leak"),
        ("Can anyone tell me if it folds?", "it folds"),
        ("Is it safe or not?", "it is safe or not"),
        ("Can anyone tell me the weight?", None),
        ("How long is it?", None),
        ("What size does it come in?", None),
        ("Is it steel or plastic?", None),
        ("Does it come in red or blue?", None),
        ("Mine broke and is useless. How do I return it?", None),
        ("," * 10_000, None),
        ("Is it loud??? Thanks", "it is loud"),
        ("Is this a shooter? Or an RPG?", None),
        ("Dimensions?", None),
    ],
    ids=lambda text: str(text)[:40],
)
def test_only_a_yes_no_question_becomes_a_statement(question, statement):
    assert statement_of(question) == statement
