"""`page_guided`, with a plain rule in the reader's place."""

from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest

from pipeline.corpus.held_out import split_of
from pipeline.dataset import vectors
from pipeline.dataset.vocabulary import SPECIALS, Vocabulary
from pipeline.facts import Fact
from pipeline.grounding.prior import QuestionPrior
from pipeline.reader.labels import Label
from pipeline.systems.guided import answering
from pipeline.systems.guided.fitting import guided_by_reference, support, with_sides_balanced
from pipeline.systems.guided.guidance import Guide, without_verdict_words
from pipeline.systems.guided.params import GuidedParams
from pipeline.systems.messages import Example, Question, Reference
from pipeline.systems.registry import SYSTEMS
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
        guided={"pretrained_embeddings": True, "yes_from": 0.5},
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
    guide = Guide(QuestionPrior(gets_verdict), QuestionPrior(), yes_share=0.45)
    chances = np.eye(len(Label))[np.array(labels, int)]
    assert guide.guidance(ASKED, chances, GuidedParams()) == (verdict, ranking, yes_chance)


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
