"""Check the GPU path against the CPU's results, then time it: `python -m benchmarks.gpu`.

Needs only torch, numpy and pyarrow. It makes its own examples.
"""

import argparse
import sys
from dataclasses import replace
from itertools import islice
from pathlib import Path

import torch

from benchmarks import workloads
from benchmarks.figures import Figure, median_seconds, report
from benchmarks.workloads import paper_model, random_examples, stepper_for
from pipeline.decoding.answers import decode
from pipeline.training.batching import in_batches
from pipeline.training.params import RunSettings, TrainSettings

CHECKED_EXAMPLES, TIMED_STEPS, TIMED_ANSWERS = 8, 50, 2000
TRAINING = {
    "fp32": (TrainSettings(precision="fp32"), 1e-3),  # With the relative error allowed.
    "bf16": (TrainSettings(precision="bf16"), 3e-2),
    "bf16, compiled": (TrainSettings(precision="bf16", compile=True), 3e-2),
}


def check(device: torch.device) -> tuple[list[Figure], list[str]]:
    """The figures, and the names of those that are out of bounds."""
    cpu, examples = torch.device("cpu"), random_examples(CHECKED_EXAMPLES, shortest=0.1)
    examples[0] = replace(examples[0], facts=[], history=[], bow_words=[], bow_counts=[])
    steady = workloads.PAPER_SIZE.replace(dropout=0)

    def two_steps(where: torch.device, settings: TrainSettings) -> torch.Tensor:
        stepper = stepper_for(paper_model(where, steady), settings)
        return torch.stack([stepper.step(examples, number).cpu() for number in (1, 2)])

    figures, failed = [], []
    expected = two_steps(cpu, TRAINING["fp32"][0])
    for name, (settings, allowed) in TRAINING.items():
        error = float((two_steps(device, settings) / expected - 1).abs().max())
        figures.append(Figure(f"Loss and gradient norm against the CPU, {name}", error, "error"))
        if not error <= allowed:  # So that NaN fails too.
            failed.append(figures[-1].name)

    # Short, as an untrained model's longer answers hang on near ties.
    short = workloads.BEAM_10.replace(min_tokens=5, max_tokens=5)
    here, there = (decode(paper_model(d, steady).eval(), examples, short) for d in (cpu, device))
    same = sum(one == other for one, other in zip(here, there, strict=True)) / len(examples)
    figures.append(Figure("Answers equal to the CPU's", 100 * same, "%"))
    if same < 0.75:
        failed.append(figures[-1].name)
    return figures, failed


def time_training(device: torch.device, name: str, shortest: float) -> Figure:
    stepper = stepper_for(paper_model(device, workloads.PAPER_SIZE), TRAINING[name][0])
    # No batch comes twice, so that the cost of meeting a new shape is counted.
    seeds = range(4 * TIMED_STEPS)
    batches = iter([random_examples(workloads.BATCH_SIZE, seed, shortest) for seed in seeds])
    seconds = median_seconds(
        lambda: [stepper.step(batch, 1) for batch in islice(batches, TIMED_STEPS)], repeats=3
    )
    lengths = "full length" if shortest == 1 else "mixed lengths"
    return Figure(f"Training step, {name}, {lengths}", 1000 * seconds / TIMED_STEPS, "ms")


def time_decoding(device: torch.device, batch_size: int) -> Figure:
    model = paper_model(device, workloads.PAPER_SIZE).eval()
    batches = in_batches(random_examples(TIMED_ANSWERS), batch_size)
    decode(model, batches[0], workloads.BEAM_10)
    seconds = median_seconds(lambda: [decode(model, b, workloads.BEAM_10) for b in batches], 1, 0)
    return Figure(f"{TIMED_ANSWERS:,} answers at beam 10, in batches of {batch_size}", seconds, "s")


def measure(device: torch.device) -> tuple[list[Figure], list[str]]:
    figures, failed = check(device)
    figures += [time_training(device, name, shortest) for name in TRAINING for shortest in (1, 0.2)]
    sizes = (RunSettings().decode_batch_size, 128)
    return figures + [time_decoding(device, size) for size in sizes], failed


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.gpu", description=__doc__)
    parser.add_argument("--json", type=Path, help="also write the figures to this file")
    arguments = parser.parse_args()
    if not torch.cuda.is_available():
        sys.exit("error: torch finds no CUDA device")
    figures, failed = measure(torch.device("cuda"))
    report(figures, arguments.json)
    if failed:
        sys.exit("error: the GPU disagrees with the CPU: " + "; ".join(failed))


if __name__ == "__main__":
    main()
