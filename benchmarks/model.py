"""Training and decoding on the CPU, at the paper's size."""

import resource
import sys
import timeit
from functools import partial
from itertools import count, islice
from pathlib import Path

import torch
from torch.utils.flop_counter import FlopCounterMode

from benchmarks.figures import Figure, median_seconds
from benchmarks.workloads import BATCH_SIZE, BEAM_10, paper_model, random_examples, stepper_for
from pipeline.dataset.vectors import read_examples
from pipeline.decoding.answers import decode
from pipeline.models.batch import to_device
from pipeline.models.kernels import Linear
from pipeline.training.batching import Schedule
from pipeline.training.hardware import prepare_memory
from pipeline.training.params import TrainSettings

CPU = torch.device("cpu")
MATMUL_SHAPES = [(4096, 1024, 2048), (16_800, 512, 2048)]  # The second is the encoder's largest.
SMALL_BATCH = 8
REAL_STEPS = 16  # One pool of sorted batches, so a fair sample of short and long ones.


def matmul_rate(dtype: torch.dtype) -> float:
    """The best that the model's layers reach on a large product, in FLOP/s.

    The best and not the median, or a slow spell would flatter the step's share of it.
    """
    rates = []
    for rows, inner, columns in MATMUL_SHAPES:
        left = torch.randn(rows, inner, dtype=dtype)
        layer = Linear(inner, columns, dtype=dtype).requires_grad_(False)
        seconds = min(timeit.repeat(partial(layer, left), number=1, repeat=8))
        rates.append(2 * rows * inner * columns / seconds)
    return max(rates)


def full_length_step(settings: TrainSettings) -> list[Figure]:
    prepare_memory(CPU)
    stepper, examples = stepper_for(paper_model(CPU), settings), random_examples(BATCH_SIZE)
    numbers = count(1)
    seconds = median_seconds(lambda: stepper.step(examples, next(numbers)), repeats=3)
    peak = _peak_gib()
    rate = matmul_rate(torch.bfloat16 if settings.precision == "bf16" else torch.float32)
    name = f"Training step, {settings.precision}"
    return [
        Figure(name, seconds, "s"),
        Figure(f"{name}: peak memory", peak, "GiB"),
        Figure(f"Matmul rate, {settings.precision}", rate / 1e9, "GFLOP/s"),
        Figure(f"{name}: share of that rate", 100 * _step_flops() / seconds / rate, "%"),
    ]


def one_core_step() -> list[Figure]:
    """The setting in which docs/performance.md compares it with the authors' code."""
    torch.set_num_threads(1)
    prepare_memory(CPU)
    stepper = stepper_for(paper_model(CPU), TrainSettings(precision="fp32"))
    examples, numbers = random_examples(SMALL_BATCH), count(1)
    seconds = median_seconds(lambda: stepper.step(examples, next(numbers)), repeats=3)
    return [Figure(f"Training step at batch {SMALL_BATCH}, on one core", seconds, "s")]


def real_batches(settings: TrainSettings, vectors: Path) -> list[Figure]:
    prepare_memory(CPU)
    stepper, examples = stepper_for(paper_model(CPU), settings), read_examples(vectors, "train")
    sample = [examples[at] for at in torch.randperm(len(examples))[: REAL_STEPS * BATCH_SIZE]]
    batches = list(islice(Schedule(sample, settings).batches(), REAL_STEPS))
    stepper.step(batches[0], 1)
    seconds = median_seconds(lambda: [stepper.step(batch, 2) for batch in batches], 1, warm_ups=0)
    name = f"Training step on real batches, {settings.precision}"
    return [
        Figure(name, seconds / len(batches), "s"),
        Figure(f"{name}: peak memory", _peak_gib(), "GiB"),
    ]


def beam_10() -> list[Figure]:
    prepare_memory(CPU)
    model, examples = paper_model(CPU).eval(), random_examples(BATCH_SIZE)
    decode(model, examples[:2], BEAM_10)
    seconds = median_seconds(lambda: decode(model, examples, BEAM_10), 1, warm_ups=0)
    alone = median_seconds(lambda: decode(model, examples[:1], BEAM_10), 3, warm_ups=0)
    return [
        Figure("Beam 10, per answer", seconds / len(examples), "s"),
        Figure("Beam 10, one answer alone", alone, "s"),
    ]


def _step_flops() -> int:
    """The matrix products of a full-length step, counted without doing them."""
    model = paper_model(torch.device("meta"))
    with FlopCounterMode(display=False) as counter:
        batch = to_device(model.collate(random_examples(BATCH_SIZE)), model.device)
        model(batch).objective.backward()
    return counter.get_total_flops()


def _peak_gib() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / 2 ** (30 if sys.platform == "darwin" else 20)
