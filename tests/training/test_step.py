from dataclasses import replace

import pytest
import torch
from torch.testing import assert_close

from pipeline.decoding.answers import decode
from pipeline.decoding.params import DecodeSettings
from pipeline.models.batch import to_device
from pipeline.training.params import TrainSettings
from pipeline.training.process_group import ProcessGroup
from pipeline.training.step import Stepper, learning_rate
from tests.builders import NEURAL, random_examples, tiny_model, training_batch

pytestmark = pytest.mark.slow

FP32 = TrainSettings(learning_rate=0.01, precision="fp32")
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")


def make_stepper(system="page", device="cpu", dropout=0.0, **changes):
    torch.manual_seed(0)
    model = tiny_model(system, dropout=dropout).to(device).train()
    return Stepper(model, FP32.replace(**changes), 1000, ProcessGroup(model.device))


def two_steps(stepper):
    return torch.stack([stepper.step(random_examples(6, n), n) for n in (1, 2)]).cpu()


def test_the_rate_warms_up_then_stays_or_falls():
    settings = TrainSettings(learning_rate=1, warmup_steps=2)
    assert [learning_rate(step, 6, settings) for step in range(1, 7)] == [0.5, 1, 1, 1, 1, 1]
    falling = settings.replace(decay="linear")
    assert [learning_rate(step, 6, falling) for step in range(1, 7)] == [0.5, 1, 1, 0.75, 0.5, 0.25]


@pytest.mark.parametrize("system", NEURAL)
def test_each_system_can_learn_a_few_answers_by_heart(system):
    stepper = make_stepper(system)
    examples = [replace(e, answer=[5 + n, 9, 20 - n, 2]) for n, e in enumerate(random_examples(4))]
    for number in range(1, 81):
        stepper.step(examples, number)
    found = decode(stepper.model.eval(), examples, DecodeSettings(beam_size=2, max_tokens=6))
    assert found == [example.answer[:-1] for example in examples]


@pytest.mark.parametrize("system", NEURAL)
def test_bf16_is_close_to_fp32(system):
    rough, exact = (
        two_steps(make_stepper(system, precision="bf16")),
        two_steps(make_stepper(system)),
    )
    assert not torch.equal(rough, exact)
    assert_close(rough[0], exact[0], rtol=0.03, atol=0)


@pytest.mark.parametrize("system", NEURAL)
def test_the_model_never_reads_a_value_back_from_its_device(system):
    # Meta tensors have no values, so .item(), boolean indexing and the like would raise.
    model = tiny_model(system, dropout=0.1).to("meta").train()
    losses = model(to_device(training_batch(model, random_examples(4)), model.device))
    (losses.objective + losses.penalty).backward()
    assert all(weight.grad.is_meta for weight in model.parameters())


def test_the_repeated_layers_compile_whole_and_to_the_same_result():
    stepper = make_stepper()
    for layer in stepper.model.repeated_layers():
        layer.compile(dynamic=True, fullgraph=True, backend="eager")
    assert_close(two_steps(stepper), two_steps(make_stepper()))


@needs_cuda
@pytest.mark.parametrize(
    ("changes", "tolerance"), [({}, 1e-3), ({"precision": "bf16"}, 0.03), ({"compile": True}, 1e-3)]
)
def test_cuda_trains_as_the_cpu_does(changes, tolerance):
    on_cuda = two_steps(make_stepper(device="cuda", **changes))
    assert_close(on_cuda[0], two_steps(make_stepper())[0], rtol=tolerance, atol=0)
    assert on_cuda.isfinite().all()


@needs_cuda
@pytest.mark.parametrize("system", NEURAL)
def test_cuda_decodes_as_the_cpu_does(system):
    model, examples, settings = (
        tiny_model(system),
        random_examples(6),
        DecodeSettings(beam_size=3, max_tokens=8),
    )
    assert decode(model, examples, settings) == decode(model.cuda(), examples, settings)


@needs_cuda
@pytest.mark.parametrize("system", NEURAL)
def test_a_cuda_step_never_waits_for_the_device(system):
    stepper = make_stepper(system, device="cuda", dropout=0.1, precision="bf16")
    stepper.step(random_examples(6), 1)
    torch.cuda.set_sync_debug_mode("error")
    try:
        figures = stepper.step(random_examples(6), 2)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert figures.isfinite().all()
