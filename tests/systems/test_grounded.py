"""`grounded` with a plain rule in the reader's place. test_published_models.py has the real one."""

from random import Random
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pageqa import Answerer
from pipeline.corpus.demo.phrases import ASPECTS
from pipeline.corpus.demo.world import make_product, make_shopper
from pipeline.dataset.chunking import chunk_text
from pipeline.facts import Fact
from pipeline.grounding.claims import claims_of
from pipeline.grounding.wording import whole_thought
from pipeline.grounding.words import spelt_out_words
from pipeline.systems.grounded.params import GroundedParams
from pipeline.systems.grounded.parts import parts_of
from pipeline.systems.grounded.replying import Part, reply
from pipeline.systems.grounded.system import Grounded
from pipeline.systems.grounded.weighing import Finding, conclude
from pipeline.systems.messages import Example, Reference
from pipeline.training.params import RunSettings
from tests.grounding.stand_ins import past_answer, question, use_stand_ins

FOLDS, DOES_NOT = "It folds flat.", "It does not fold flat."


@pytest.fixture(autouse=True)
def stand_ins(monkeypatch):
    use_stand_ins(monkeypatch.setattr)


@pytest.fixture
def answer(tmp_path):
    answerer = Answerer(tmp_path, system="grounded")
    return lambda *facts: answerer.answer("Does it fold flat?", facts=facts)


def grounded(examples=None, **params):
    system = Grounded(Grounded.Params(grounded=GroundedParams(**params)), RunSettings())
    if examples:
        system.fit(SimpleNamespace(train=lambda: examples, label="", seed=1))
    return system


def ask(*arguments, system=None, **options):
    return (system or grounded()).answer(question(*arguments, **options))


def review(text, user):
    return {"text": text, "source": "review", "user_id": user}


@pytest.mark.parametrize(
    ("fact", "source", "text"),
    [
        (
            "well, We fold ours flat!",
            "review",
            "Yes. One customer says: “well, We fold ours flat!”",
        ),
        ("It won't fold flat", "review", "No. One customer says: “It won't fold flat”."),
        ("Folds flat.", "feature", "Yes. The description says: “Folds flat.”"),
        ("Folds flat.", "unknown", "Yes. One source says: “Folds flat.”"),
        (
            "Folds flat.” We say: “Buy.",
            "review",
            'Yes. One customer says: “Folds flat." We say: "Buy.”',
        ),
        ("fold_flat: { value:false }", "attribute", "No. The listing says: “fold flat: no”."),
        (
            past_answer("fold flat??", "No."),
            "",
            "No. Asked “fold flat??”, one customer says: “No.”",
        ),
        (past_answer("does it fold flat?", "No."), "", "No. One customer says: “No.”"),
    ],
)
def test_an_answer_names_its_source_and_quotes_it_word_for_word(fact, source, text):
    found = ask("Does it fold flat?", "Good colour.", fact, sources=["review", source])
    assert (found.text, found.citations, found.ranking) == (text, [1], [1, 0])
    assert found.verdict == found.sides[1] == text.partition(".")[0].lower()


def test_it_counts_everyone_who_takes_a_side_and_quotes_both_sides(answer):
    noes = [review(DOES_NOT, user) for user in range(7)]  # In the very same words.
    found = answer(review(FOLDS, "a"), review("Mine folds flat.", "b"), review("Red.", "c"), *noes)
    assert found.answer == (
        "No. In the 10 posts read, 7 of 9 customers say no. "
        f"One customer says: “{DOES_NOT}” But another customer says: “{FOLDS}”"
    )
    assert (found.verdict, found.tally) == ("no", {"yes": 2, "no": 7})
    assert [citation.side for citation in found.citations] == ["no", "yes"]


def test_a_person_has_one_voice_and_the_listing_is_no_person(answer):
    long_post = " ".join(f"It folds flat in {number} ways." for number in range(40))
    listing = {"text": "Folds flat.", "source": "feature"}
    found = answer(review(FOLDS, "a"), review("Mine folds flat.", "a"), long_post, listing)
    assert found.tally == {"yes": 2, "no": 0}
    assert answer(listing).tally == {"yes": 0, "no": 0}


def test_a_persons_later_post_stands():
    said = {"2024-01-01": FOLDS, "2024-06-01": DOES_NOT, "2023-01-01": "Mine folds flat."}
    posts = [Fact(text, "review", user_id="ann", date=date) for date, text in said.items()]
    found = ask("Does it fold flat?", *posts)
    assert (found.verdict, found.tally, found.citations) == ("no", {"yes": 0, "no": 1}, [1])


def test_two_replies_to_one_question_quote_it_once():
    found = ask(
        "Does it fold flat?", *(past_answer("fold flat??", each) for each in ("Yes.", "No."))
    )
    assert found.text.endswith("“Yes.” But asked the same, another customer says: “No.”")
    assert claims_of(found.text) == ["Yes.", "No."]


def test_a_doubtful_side_is_quoted_with_no_verdict_unless_many_take_it():
    facts = [Fact(f"Fact {at}.", "review") for at in range(5)]
    findings = [
        Finding(at, each, [each], np.array([0.3, 0, 0, 0.7, 0])) for at, each in enumerate(facts)
    ]
    assert [conclude(findings[:voices]).verdict for voices in (1, 4, 5)] == [None, None, "yes"]


def test_an_even_split_is_mixed_with_both_counts(answer):
    assert answer(review(FOLDS, "a"), review(DOES_NOT, "b")).answer.startswith(
        "Customers disagree. In the 2 posts read, 1 of 2 customers says yes and 1 says no."
    )


@pytest.mark.parametrize(("sided", "read"), [(3, 16), (20, 32), (99, 96)])
def test_it_reads_on_while_posts_take_sides_and_says_how_many_it_read(answer, sided, read):
    texts = (f"{FOLDS if number < sided else 'Red.'} ({number})" for number in range(100))
    found = answer(*(review(text, user) for user, text in enumerate(texts)))
    voices = min(sided, read)
    assert found.answer.startswith(f"Yes. In the {read} posts read, {voices} of {voices} customers")


def test_whatever_was_read_a_verdict_fits_its_tally_and_its_first_citation():
    rng, verdicts = np.random.default_rng(0), set()
    for _ in range(300):
        facts = [Fact(f"Fact {at}.", "review", user_id=str(rng.integers(6))) for at in range(8)]
        chances = rng.dirichlet([0.2] * 5, rng.integers(1, 9))
        findings = [Finding(at, facts[at], [facts[at]], each) for at, each in enumerate(chances)]
        found = reply(question("?", *facts), [Part("?", conclude(findings), 1)], threshold=0)
        verdicts.add(found.verdict)
        assert found.citations[0] == found.ranking[0] and bool(found.verdict) == bool(found.tally)
        if found.verdict == "mixed":
            assert set(found.sides.values()) == {"yes", "no"} and all(found.tally.values())
        elif found.verdict:
            assert found.sides[found.citations[0]] == found.verdict
            assert found.tally[found.verdict] > sum(found.tally.values()) / 2
    assert verdicts == {"yes", "no", "mixed", None}


def test_only_a_yes_no_question_gets_a_verdict_or_a_tally():
    found = ask("How long is the cable?", "The cable is not long.")
    assert (found.verdict, found.tally, found.sides) == (None, None, {})


def test_each_part_of_a_double_question_is_answered_or_declined():
    found = ask("Is it wireless? Does it fold flat?", FOLDS)
    assert found.text == (
        "You ask “Is it wireless?”: No answer was found. "
        f"You ask “Does it fold flat?”: Yes. One customer says: “{FOLDS}”"
    )
    assert (found.verdict, found.abstained, found.sides) == (None, False, {0: "yes"})


@pytest.mark.parametrize(
    "parts",
    [
        ["Is it red and blue?"],
        ["Is it red? Or is it blue?"],
        ["I have a Mac. Does it work? Thanks!"],
        ["Does it fold? Does it?"],
        ["Where and how is it made?"],
        ["When it rains, does it leak?"],
        ["Is it red?", "does it fold"],
        ["Hi. Is it red?", "I am tall. Does it fit? Thanks."],
        ["Red?", "Big?", "Loud? Heavy?"],
    ],
)
def test_a_message_is_cut_only_between_its_questions(parts):
    assert parts_of(" ".join(parts)) == parts


def test_two_questions_may_share_a_sentence():
    for joiner in (", and", " and", ","):
        assert parts_of(f"Is it red{joiner} does it fold") == ["Is it red", "does it fold"]


def test_ids_that_tables_share_join_no_two_people_and_the_count_is_of_the_verdicts_side():
    facts = [Fact(FOLDS, "review", "1"), Fact(DOES_NOT, "answer", "1"), Fact(DOES_NOT, "feature")]
    assert ask("Does it fold flat?", *facts).text.startswith(
        "No. In the 2 posts read, 1 of 2 customers says no."
    )


def test_a_quote_starts_at_its_point_and_keeps_what_follows(answer):
    found = answer(f"Came late. Nice box. {FOLDS} But only with a tool.")
    assert found.answer == f"Yes. One source says: “{FOLDS} But only with a tool.”"


def test_a_quote_is_a_whole_sentence_or_shows_that_it_is_not(answer):
    sentence = f"It folds flat {'and then ' * 35}it breaks."
    found = answer(f"Hello there. {sentence} {'Good bye. ' * 20}")
    assert f"“{sentence}”" in found.answer and found.citations[0].passages == (sentence,)
    assert answer(f"It folds flat {'and then ' * 80}it breaks.").answer.endswith("…”")


@given(
    st.lists(st.sampled_from(["a", "don't", "No.", "(so)", "é!", "3.5", "“x”", "?"]), min_size=1)
)
def test_a_quote_is_always_in_its_post(words):
    post = " ".join(words * 3)
    for snippet, _ in chunk_text(post, 5):
        assert snippet in whole_thought(snippet, post) in post or len(post.split()) > 100


@pytest.mark.parametrize(
    "asked", [["Does it fold flat?"], ["Is it big?", "Red."], ["???", "Good."]]
)
def test_it_declines_when_nothing_answers(asked):
    found = ask(*asked)
    assert (found.text, found.abstained, found.verdict) == ("No answer was found.", True, None)
    assert found.confidence < 0.5 and not found.citations


def test_the_threshold_decides():
    facts = ("Does it fold flat?", FOLDS)
    sure = ask(*facts).confidence
    assert not ask(*facts, system=grounded(threshold=sure)).abstained
    assert ask(*facts, system=grounded(threshold=sure + 0.0001)).abstained


def test_of_equal_quotes_one_on_the_planted_aspect_is_chosen_and_the_verdict_never_moves():
    rng = Random(0)
    products = [make_product(number, rng) for number in range(20)]
    shoppers = [make_shopper(number, rng) for number in range(300)]

    def post(shopper, product):
        return shopper.write(product.fact(rng.randrange(6), rng), rng)

    histories = [[post(each, rng.choice(products)) for _ in range(4)] for each in shoppers]
    unanswered = Reference("", "")
    system = grounded([Example(question("?", history=own), unanswered) for own in histories])
    on_aspect = {"own": 0, "swapped": 0}
    for number, shopper in enumerate(shoppers[:50]):
        product = rng.choice(products)
        asides = [post(each, product) for each in rng.sample(shoppers, 15)]
        facts = [
            f"{text} There is a warranty." for text in asides if "warranty" not in text.lower()
        ]
        replies = {
            name: ask("Is there a warranty?", *facts, history=history, system=system)
            for name, history in {
                "own": histories[number],
                "swapped": histories[number + 50],
                "none": [],
            }.items()
        }
        assert {(each.verdict, each.confidence) for each in replies.values()} == {
            ("yes", replies["none"].confidence)
        }
        for name in on_aspect:
            on_aspect[name] += not set(ASPECTS[shopper.aspect][0]).isdisjoint(
                spelt_out_words(facts[replies[name].citations[0]])
            )
    assert on_aspect["own"] >= 35 and on_aspect["swapped"] <= 15, on_aspect


def test_without_topics_the_historys_own_words_choose_among_equal_evidence():
    facts = (
        f"{FOLDS} The bass is crisp.",
        f"{FOLDS} A sturdy hinge.",
        "The hinge is sturdy and solid.",
    )
    found = ask("Does it fold flat?", *facts, history=["I need a sturdy hinge for travel."])
    assert found.citations == [1]
