"""Each metric against values worked out by hand."""

import math

import numpy as np
import pandas as pd
import pytest

from pipeline.evaluation.metrics.new_content import new_content_f1
from pipeline.evaluation.metrics.persona import PersonaCoverage, UserPerplexity, distinct_share
from pipeline.evaluation.topics import coherence, describe_topics
from pipeline.evaluation.words import scored_words
from tests.builders import similarities


def texts(*lines):
    return [scored_words(line) for line in lines]


def test_words_are_tokens_without_case_or_punctuation():
    assert scored_words("It doesn't fit, sadly!") == ("it", "does", "n't", "fit", "sadly")


def test_similarities():
    vectors = {"a": np.array([3.0, 0]), "b": np.array([1.0, 0]), "c": np.array([0, -4.0])}
    assert similarities("a b c rare", "b", vectors) == pytest.approx(
        # Extrema (3, -4); best cosines 1, 1, 0 one way and 1 the other; a sum of (4, -4).
        {"es_extrema": 60, "es_greedy": 100 * (2 / 3 + 1) / 2, "es_average": 100 / math.sqrt(2)}
    )
    assert set(similarities("rare", "b", vectors).values()) == {0}


def test_new_content_f1():
    question, reference = texts("Do the batteries last?", "No, the battery drains in two hours.")
    # {no, drain, hour} against {not, drain}: "battery" and "last" were given, "two" is a stop word.
    assert new_content_f1(scored_words("Batteries don't last, draining"), reference, question) == 40
    assert new_content_f1(scored_words("No"), reference, question) == 50
    assert new_content_f1(question, reference, question) == 0
    assert new_content_f1((), question, question) == 0


def test_persona_coverage():
    coverage = PersonaCoverage(texts("the the the lens lens zoom"))
    lens, zoom, rare = (1 / (1 + math.log(1 + 1e6 / rank**1.07)) for rank in (2, 3, 4))
    answer = scored_words("the lens has zoom and bokeh")
    assert coverage(answer, texts("the lens zoom", "lens")) == pytest.approx((lens + zoom) / 2)
    assert coverage(answer, texts("lens zoom", "bokeh")) == pytest.approx(rare)
    assert coverage(answer, texts("the and")) == 0
    assert math.isnan(coverage(answer, []))


def test_udist():
    answers = texts("yes it does", "yes it can", "no")
    assert (distinct_share(answers, 1), distinct_share(answers, 2)) == (5 / 7, 3 / 4)
    assert distinct_share(texts("yes it does") * 2, 1) == 0.5
    assert math.isnan(distinct_share(texts("no"), 2))


def test_uppl():
    perplexity = UserPerplexity(texts("x y", "x"), history_weight=0.5)
    # Unigrams, add one: x and the edge 3/9, y 2/9, unseen 1/9. Followers: the edge 1, x 2.
    start_x, x_y, y_end = (2 + 3 / 9) / 3, (1 + 2 * 2 / 9) / 4, (1 + 3 / 9) / 2
    # The user starts with x or z, always ends after x, and never wrote y.
    chances = (start_x + 0.5) / 2 * (x_y + 0) / 2 * y_end
    assert perplexity(scored_words("x y"), texts("x", "z")) == pytest.approx(chances ** (-1 / 3))
    unseen = (1 / 9 / 3) / 2 * 3 / 9
    assert perplexity(scored_words("q"), texts("x")) == pytest.approx(unseen ** (-1 / 2))
    assert math.isnan(perplexity(scored_words("x"), []))
    assert math.isnan(perplexity((), texts("x")))


def test_coherence():
    documents = [{"a", "b", "c"}, {"a", "b"}, {"c", "d"}, {"d"}]
    assert [coherence(list(pair), documents) for pair in ("ab", "ac", "ad")] == [1, 0, -1]
    assert coherence(list("abc"), documents) == pytest.approx(1 / 3)
    assert coherence(["a"], documents) is None


def test_a_topics_share_counts_each_user_once():
    users = {"1": "A", "2": "A", "3": "A", "4": "B", "5": "C", "6": "no history"}
    examples = pd.DataFrame({"example_id": list(users), "user_id": list(users.values())})
    found = {"words": [["a", "b"]] * 3, "leading": {"1": 0, "2": 0, "3": 1, "4": 1, "5": 1}}
    topics = describe_topics(found, examples.assign(history_tokens=[["a", "b"]] * 6))
    assert [(topic["topic"], topic["users"]) for topic in topics] == [
        (2, 2 / 3),
        (1, 1 / 3),
        (3, 0),
    ]
