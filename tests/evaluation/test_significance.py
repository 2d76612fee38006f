import numpy as np
import pandas as pd
import pytest

from pipeline.evaluation.seeds import seed_noise
from pipeline.evaluation.significance import compare, estimate, paired_tests


def scores(values, questions=None):
    questions = range(len(values)) if questions is None else questions
    index = pd.MultiIndex.from_arrays([questions, range(len(values))], names=["question_id", "id"])
    return pd.Series(values, index, float)


def test_the_p_value_by_hand():
    # Of the 2^6 ways to swap the two systems on six questions, two are as one-sided as this.
    assert compare(scores([1, 2, 3, 4, 5, 6]), scores([0] * 6), 1000).p == 2 / 64
    # The same answers to only three questions are less evidence.
    questions = [0, 0, 1, 1, 2, 2]
    found = compare(scores([1, 2, 3, 4, 5, 6], questions), scores([0] * 6, questions), 1000)
    assert (found.mean, found.size, found.p) == (3.5, 6, 2 / 8)


def test_the_interval_is_two_standard_errors_wide_and_copies_do_not_narrow_it():
    values = np.random.default_rng(0).normal(10, 4, 400)
    found = estimate(scores(values), 4000)
    margin = 1.96 * values.std() / 20
    assert found.interval == pytest.approx(
        [values.mean() - margin, values.mean() + margin], abs=0.03
    )
    copied = estimate(scores(values.repeat(5), np.arange(400).repeat(5)), 4000)
    assert copied.interval == pytest.approx(found.interval)


def test_equal_systems_differ_by_chance_one_time_in_twenty():
    rng, questions = np.random.default_rng(0), np.arange(30).repeat(3)

    def system():
        return scores(rng.normal(size=30).repeat(3), questions)

    assert 1 <= sum(compare(system(), system(), 200).p < 0.05 for _ in range(100)) <= 10


def test_a_seeds_luck_is_what_it_adds_to_every_question():
    rng, names = np.random.default_rng(0), ["seed", "question_id"]
    index = pd.MultiIndex.from_product([range(100), range(25)], names=names).to_frame()
    index = pd.MultiIndex.from_frame(index.assign(example_id=index["question_id"]))
    # Alone, this gives the seeds' means a variance of 1, which resampling questions counts.
    scattered = pd.Series(rng.normal(0, 5, 2500), index)
    assert 100 * seed_noise(scattered).variance < 0.25
    lucky = seed_noise(scattered + np.tile([-1, 1], 50).repeat(25))
    assert (100 * lucky.variance, lucky.freedom) == (pytest.approx(1, abs=0.35), 99)


def test_too_little_gives_no_interval():
    assert estimate(scores([np.nan]), 100) == (None, 0, None, None)
    assert compare(scores([3, 5]), scores([1, np.nan]), 100) == (2, 1, None, None)
    assert estimate(scores(range(18), [*range(9)] * 2), 100).interval is None
    assert estimate(scores(range(10)), 100).interval


def test_tests_that_share_their_resamples_give_what_each_gives_alone():
    rng, resamples = np.random.default_rng(0), [100, 100, 100, 200, 100]
    differences = [scores(rng.normal(size=size)) for size in (30, 5, 30, 30, 0)]
    alone = [compare(each, 0, draws) for each, draws in zip(differences, resamples, strict=True)]
    assert paired_tests(differences, resamples) == alone
