import pytest

from pageqa import Answer, Query
from pageqa.commands.terminal import show_answers
from pipeline.retrieval.bm25 import Bm25
from pipeline.retrieval.params import RetrieveParams
from pipeline.serving.evidence import EvidenceFinder
from pipeline.serving.support import is_supported


def test_given_texts_are_cleaned_cut_and_ranked_without_an_index():
    finder = EvidenceFinder(None, 5, Bm25(None), RetrieveParams(facts=2, history=2))
    facts = ["It is red. The <b>battery</b> lasts.", "It is red.", "Nice box."]
    found = finder.find(Query("Good battery?", facts=facts, history=["A cat.", "A battery."]))
    assert found.facts == ["The battery lasts.", "It is red."]
    assert found.history == ["A cat.", "A battery."]


@pytest.mark.parametrize(
    ("answer", "supported"),
    [
        ("The battery lasts nine hours.", True),
        ("For hours.", True),
        ("Yes, a red strap.", True),
        ("The battery is made of gold.", False),
        ("How good is the battery?", False),
        ("It has a long red strap.", False),
        ("", False),
    ],
)
def test_support_needs_one_fact_on_both_the_question_and_the_answer(answer, supported):
    facts = ["My battery lasted for nine hours.", "It has a red strap."]
    assert is_supported("How good is the battery?", answer, facts) == supported


def test_no_text_reaches_the_terminal_as_a_control_code():
    text = "red\x1b[31m\x9b\r\u202etext"
    shown = show_answers([Answer(text, text, text, text, [text], [text], [], True, True, [text])])
    assert all(line.isprintable() for line in shown)
    assert sum("red [31m" in line for line in shown) == 6
