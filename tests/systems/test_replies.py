import pytest

from pipeline.errors import PageqaError
from pipeline.facts import Fact
from pipeline.systems.messages import Question, Reply, check_replies
from pipeline.systems.top_fact import TopFact


def question(*facts):
    return Question("Is it?", list(map(Fact, facts)))


def test_the_top_fact_is_cited_and_no_fact_gives_no_answer():
    replies = TopFact(None, None).answer_many([question("Yes", "No"), question()])
    assert replies == [Reply("Yes", citations=[0], ranking=[0, 1], verdict="yes"), Reply("")]


@pytest.mark.parametrize(
    ("replies", "message"),
    [
        ([], "gave 0 replies to 1 questions"),
        (["Yes"], "must return a Reply"),
        ([Reply(None)], "must return a Reply"),
        ([Reply("Yes", citations=[1])], r"cites \[1\] of 1 facts"),
        ([Reply("Yes", confidence=80)], "has a confidence of 80"),
        ([Reply("Yes", ranking=[0, 1])], r"ranks \[0, 1\] of 1 facts"),
        ([Reply("Yes", verdict="maybe")], "has the verdict 'maybe'"),
    ],
)
def test_a_systems_slip_is_named(replies, message):
    with pytest.raises(PageqaError, match=f"mine {message}"):
        check_replies("mine", [question("Yes")], replies)
