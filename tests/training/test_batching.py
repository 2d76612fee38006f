from hypothesis import given
from hypothesis import strategies as st

from pipeline.settings import TrainSettings
from pipeline.training.batching import Schedule, evidence_length
from tests.builders import random_examples


@given(st.integers(1, 40), st.integers(1, 9), st.integers(1, 5), st.integers(0, 99), st.data())
def test_each_epoch_has_each_example_once_and_any_step_can_be_resumed(
    count, size, pool, seed, data
):
    examples = random_examples(count)
    schedule = Schedule(
        examples, TrainSettings(seed, epochs=3, batch_size=size, sorted_batches=pool)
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
