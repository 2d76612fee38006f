from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.training.batching import Schedule, evidence_length
from pipeline.training.params import TrainSettings
from tests.builders import random_examples


@given(st.integers(1, 40), st.integers(1, 9), st.integers(1, 5), st.integers(0, 99), st.data())
def test_each_epoch_has_each_example_once_and_any_step_can_be_resumed(
    count, size, pool, seed, data
):
    examples = random_examples(count)
    schedule = Schedule(
        examples, TrainSettings(seed=seed, epochs=3, batch_size=size, sorted_batches=pool)
    )
    batches = list(schedule.batches())
    assert len(batches) == schedule.steps
    for start in range(0, schedule.steps, schedule.steps_per_epoch):
        epoch = batches[start : start + schedule.steps_per_epoch]
        assert sorted(int(e.example_id) for batch in epoch for e in batch) == list(range(count))
    done = data.draw(st.integers(0, schedule.steps))
    assert list(schedule.batches(done)) == batches[done:]


def test_sorting_saves_padding():
    def padded(pool):
        settings = TrainSettings(epochs=1, batch_size=8, sorted_batches=pool)
        batches = Schedule(random_examples(256), settings).batches()
        return sum(max(map(evidence_length, batch)) for batch in batches)

    assert padded(16) < 0.75 * padded(1)


def voted(count):
    """Every tenth is helpful."""
    return [
        replace(example, helpful=not place % 10, upvotes=9 * (not place % 10))
        for place, example in enumerate(random_examples(count))
    ]


def test_a_weight_on_votes_puts_voted_answers_first_and_loses_none():
    settings = TrainSettings(epochs=1, batch_size=10, sorted_batches=1, vote_weight=4)
    batches = list(Schedule(voted(200), settings).batches())
    assert sum(example.helpful for batch in batches[:2] for example in batch) >= 18
    assert len({example.example_id for batch in batches for example in batch}) == 200


@given(st.integers(0, 12), st.integers(0, 10))
def test_the_last_steps_take_only_helpful_answers_and_can_be_resumed(last, done):
    settings = TrainSettings(epochs=1, batch_size=4, helpful_steps=last)
    schedule = Schedule(voted(40), settings)
    batches = list(schedule.batches())
    only_helpful = [all(example.helpful for example in batch) for batch in batches]
    assert only_helpful == [step >= 10 - last for step in range(10)]
    assert list(schedule.batches(done)) == batches[done:]


@pytest.mark.parametrize(
    ("count", "changes", "warmup", "interval"),
    [
        (320, {"epochs": 2}, 2, 250),  # Its 20 steps would otherwise all be warm-up.
        (320, {"patience": 2}, 20, 20),
        (1600, {"patience": 2}, 50, 50),
        (16_000, {"patience": 2}, 100, 250),
        (1600, {}, 100, 250),
    ],
)
def test_the_schedule_fits_small_data(count, changes, warmup, interval):
    settings = TrainSettings(warmup_steps=100, validate_every=250, **changes)
    fitted = Schedule([None] * count, settings).fitted_settings()
    assert (fitted.warmup_steps, fitted.validate_every) == (warmup, interval)
