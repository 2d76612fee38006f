import pytest

from pageqa import Answer, Citation, PageqaError, Query
from pageqa.commands.terminal import show_answers
from pipeline.answering.evidence import EvidenceFinder
from pipeline.answering.responder import citation_of
from pipeline.retrieval.bm25 import Bm25
from pipeline.retrieval.params import RetrieveParams
from pipeline.systems.messages import Reply


def test_given_texts_are_cleaned_cut_and_ranked_without_an_index():
    finder = EvidenceFinder(None, 5, Bm25(Bm25.Params()), RetrieveParams(facts=2, history=2))
    facts = ["It is red. The <b>battery</b> lasts.", "It is red.", "Nice box."]
    found = finder.find(Query("Good battery?", facts=facts, history=["A cat.", "A battery."]))
    assert found.facts == ["The battery lasts.", "It is red."]
    assert found.history == ["A cat.", "A battery."]


def test_a_given_fact_keeps_its_source_and_id_when_it_is_cut():
    finder = EvidenceFinder(None, 5, Bm25(Bm25.Params()), RetrieveParams(facts=3, history=0))
    facts = [{"text": "It is red. The battery lasts.", "source": "Review", "id": 7}, "Nice."]
    evidence, post = finder.find(Query("Good battery?", facts=facts)), facts[0]["text"]
    assert [citation_of(evidence, place, Reply("")) for place in range(3)] == [
        Citation("It is red.", "review", "7", post=post, passages=("It is red.",)),
        Citation("The battery lasts.", "review", "7", post=post, passages=("The battery lasts.",)),
        Citation("Nice.", "unknown", post="Nice.", passages=("Nice.",)),
    ]


def test_a_given_answer_keeps_its_question_and_author_and_cites_no_author():
    finder = EvidenceFinder(None, 50, Bm25(Bm25.Params()), RetrieveParams(facts=3, history=0))
    facts = [
        {"text": "Yes.", "question": "Is it <b>red</b>?", "user_id": 7.0},
        {"text": "Nice.", "question": float("nan"), "user_id": "", "source": None},
    ]
    question = finder.find(Query("Red?", " LAMP", "ann", facts, ["Mine."]))
    assert (question.asin, question.user_id) == ("LAMP", "ann")
    assert question.facts == ["Is it red? Yes.", "Nice."]
    assert [(fact.source, fact.user_id) for fact in question.product_facts] == [
        ("answer", "7"),
        ("unknown", None),
    ]
    assert citation_of(question, 0, Reply("")) == Citation(
        "Yes.", "answer", question="Is it red?", post="Yes.", passages=("Yes.",)
    )


@pytest.mark.parametrize(
    ("fact", "message"),
    [
        ({"source": "review"}, "list of texts"),
        ({"text": "Red.", "source": "blog"}, "one of review, answer"),
        ({"text": "Red.", "id": [1]}, "id must be text or a whole number"),
        ({"text": "Red.", "user_id": 1.5}, "user_id must be text or a whole number"),
        ({"text": "Red.", "question": ["Is it?"]}, "question must be text"),
        ({"text": "Red.", "question": "?" * 1_000_000}, "over the limit"),
    ],
)
def test_a_faulty_fact_is_named(fact, message):
    with pytest.raises(PageqaError, match=message):
        Query("Is it?", facts=[fact])


def test_no_text_reaches_the_terminal_as_a_control_code():
    text = "red\x1b[31m\x9b\r\u202etext"
    shown = show_answers([Answer(text, text, text, text, [text], [text], [], True, True, [text])])
    assert all(line.isprintable() for line in shown)
    assert sum("red [31m" in line for line in shown) == 6
