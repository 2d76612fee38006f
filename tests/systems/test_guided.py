"""`page_guided`, with a plain rule in the reader's place."""

from dataclasses import replace
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest

from pipeline.corpus.held_out import split_of
from pipeline.dataset import vectors
from pipeline.dataset.vocabulary import SPECIALS, Vocabulary
from pipeline.decoding.params import DecodeSettings
from pipeline.facts import Fact
from pipeline.grounding.prior import QuestionPrior
from pipeline.reader.labels import Label
from pipeline.systems.guided import answering
from pipeline.systems.guided.fitting import guided_by_reference, support, with_sides_balanced
from pipeline.systems.guided.guidance import Guidance, Guide, without_verdict_words
from pipeline.systems.guided.lengths import LengthPrior
from pipeline.systems.guided.params import GuidedParams
from pipeline.systems.messages import Example, Question, Reference
from pipeline.systems.registry import SYSTEMS
from pipeline.text.tokens import tokens_of
from pipeline.training.params import RunSettings
from pipeline.training.resume import ResumePoint
from tests.builders import params_with
from tests.grounding.stand_ins import WordReader
from tests.reader.tiny import write_reader

ASKED = "does it fold ?"
WORDS = ["fold", "yes", "no", "does", "it", "not", "?", ",", ".", "came", "late"]


def example(answer, *facts, asin=None):
    given = [Fact(text, "review", tokens=text) for text in facts]
    return Example(Question(ASKED, given, asin=asin, tokens=ASKED), Reference(answer, answer))


def after_writing(words, given, source="answer"):
    earlier = Fact("it " * words, source, tokens="it " * words)
    return given._replace(question=replace(given.question, history_facts=[earlier]))


def product(split):
    return next(asin for asin in map("P{}".format, count()) if split_of(asin) == split)


def test_it_says_what_the_reader_found_unless_the_reader_may_know_the_test(tmp_path, monkeypatch):
    monkeypatch.setattr(answering, "FactReader", WordReader)
    for module in ("pipeline.training.job", "pipeline.systems.neural.answering"):
        monkeypatch.setattr(f"{module}.prepare_memory", lambda device: None)
    monkeypatch.setattr("pipeline.systems.neural.fitting.flush_denormals", lambda: None)
    params = params_with(
        model={"hidden_size": 16, "ffn_size": 16},
        train={"epochs": 60, "max_steps": 60, "warmup_steps": 5},
        vectorize={"facts": 1},
        grounded={"model": write_reader(tmp_path / "reader")},
        guided={"pretrained_embeddings": True, "yes_from": 0.5, "verdict_alone_below": 0},
    ).sections()
    Vocabulary([*SPECIALS, *WORDS], 2).save(tmp_path / "words.json")
    # Neither the question nor the facts tell these apart.
    train = [example(text, "it came late .") for text in ("yes .", "yes .", "no .")] * 4
    data = SimpleNamespace(label="", seed=1, folds=(), train=lambda: train, valid=lambda: train)
    data.paths = SimpleNamespace(vocabulary=tmp_path / "words.json")
    data.resume = ResumePoint(tmp_path / "checkpoint", "")
    recipe = SYSTEMS["page_guided"].fitting_recipe("page_guided", SYSTEMS.folder, params)
    learner = recipe.build(RunSettings())
    learner.fit(data)
    (tmp_path / "model").mkdir()
    learner.save(tmp_path / "model")

    system = SYSTEMS.recipe("page_guided", params).build(RunSettings())
    system.load(tmp_path / "model")
    facts = "it came late .", "it does not fold ."
    unseen, seen = (example("", *facts, asin=product(split)) for split in ("test", "train"))
    read, unread = system.answer_test_set([unseen, seen], "")
    assert (read.text, read.ranking, unread.text, unread.ranking) == ("no.", [1, 0], "yes.", [0, 1])
    assert read.yes_chance < 0.5 < unread.yes_chance
    new = system.answer_many([seen.question, Question(ASKED, tokens=ASKED)])
    assert (new[0].text, new[1].yes_chance) == ("no.", unread.yes_chance)

    # Answers of different lengths are written apart, and must come back in the order asked.
    system._guide = replace(system._guide, lengths=LengthPrior([0, 0, 0, 0, 1]))
    system.params = system.params.replace(guided=GuidedParams(yes_from=0.5))
    terse, wordy = (after_writing(words, seen).question for words in (1, 16))
    first, second, third = system.answer_many([terse, wordy, terse])
    assert first.text == third.text == "no"
    assert len(tokens_of(second.text).split()) >= 8


@pytest.mark.parametrize(
    ("labels", "gets_verdict", "verdict", "yes_chance", "ranking"),
    [
        ([Label.NONE, Label.NONE], 5, "yes", 0.5, [0, 1]),
        ([Label.YES, Label.HELPS, Label.NO, Label.NO], 5, "no", 0.375, [2, 3, 1, 0]),
        ([Label.HELPS, Label.ANSWERS], -5, None, 0.5, [1, 0]),
        ([], 5, "yes", 0.5, []),
    ],
)
def test_the_prior_is_one_voice_among_the_facts(labels, gets_verdict, verdict, yes_chance, ranking):
    guide = Guide(QuestionPrior(gets_verdict), QuestionPrior(), 0.45, LengthPrior([0] * 5))
    chances = np.eye(len(Label))[np.array(labels, int)]
    found = guide.guidance(Question(ASKED), chances, GuidedParams())
    assert found == (verdict, ranking, yes_chance, 1)


def test_a_users_earlier_answers_tell_the_length_and_their_reviews_do_not():
    train = [after_writing(words, example("it " * words)) for words in (1, 4, 16)]
    prior = LengthPrior.fit([*train, example("it " * 10)])
    asked = [after_writing(2, example(""), source) for source in ("answer", "review")]
    assert [prior.tokens(each.question) for each in asked] == pytest.approx([2, 10], abs=0.01)


@pytest.mark.parametrize(
    ("verdict", "tokens", "lengths"),
    [("no", 5, (1, 1)), (None, 5, (2, 30)), ("no", 21, (12, 30)), (None, 500, (30, 30))],
)
def test_the_length_keeps_within_the_decode_params_but_for_a_verdict_alone(
    verdict, tokens, lengths
):
    given = DecodeSettings(min_tokens=2, max_tokens=30)
    settings = Guidance(verdict, [], tokens=tokens).decoding(given, GuidedParams())
    assert (settings.min_tokens, settings.max_tokens) == lengths


def test_in_training_the_guidance_is_the_references():
    given = example("no , the hinge is welded", "it came late", "a stiff hinge")
    assert guided_by_reference(given, False).question.tokens == f"no {ASKED}"
    assert guided_by_reference(example("it may"), False).question.tokens == f"? {ASKED}"
    assert (support(given, 1), support(guided_by_reference(given, True), 1)) == (0, 0.5)


def test_balancing_repeats_the_rarer_verdict():
    given = [example(text) for text in ("yes", "yes", "yes", "no", "it may")]
    assert with_sides_balanced(given) == [*given, given[3], given[3]]
    assert with_sides_balanced(given[:3]) == given[:3]


def test_a_verdict_can_be_left_out_of_the_persona():
    given = vectors.Example("", [], [], [], [], [0, 1], [2, 3], [])
    kept = without_verdict_words(given, Vocabulary([*SPECIALS, *WORDS], 2))
    assert (kept.bow_words, kept.bow_counts) == ([0], [2])
