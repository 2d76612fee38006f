import pytest
import torch
from torch.nn import functional
from torch.testing import assert_close

from pipeline.models.kernels import Linear, attend, dropout, gold_log_probability, word_logits


def assert_same_with_gradients(fast, stock, *inputs, **tolerance):
    results = []
    for function in (fast, stock):
        output = function(*inputs)
        weights = torch.linspace(-1, 2, output.numel()).view(output.shape)
        results.append([output, *torch.autograd.grad((output * weights).sum(), inputs)])
    assert_close(*results, **tolerance)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_dropout_is_seeded_unbiased_and_off_in_evaluation(dtype):
    ones = torch.ones(499, 401, dtype=dtype, requires_grad=True)
    torch.manual_seed(1)
    first, second = dropout(ones, 0.25, True), dropout(ones, 0.25, True)
    torch.manual_seed(1)
    assert torch.equal(first, dropout(ones, 0.25, True))
    assert ((first == 0) & (second == 0)).float().mean() == pytest.approx(1 / 16, abs=0.005)
    assert first.float().mean().item() == pytest.approx(1, abs=0.01)
    assert torch.equal(torch.autograd.grad(first.sum(), ones)[0], first)
    assert dropout(ones, 0.25, False) is ones


def test_attention_equals_torchs():
    inputs = [torch.randn(3, 2, 5, 4, requires_grad=True) for _ in range(3)]
    allowed = (torch.arange(5) < torch.tensor([[1], [3], [5]]))[:, None, None]
    assert_same_with_gradients(
        lambda *qkv: attend(*qkv, allowed),
        lambda *qkv: functional.scaled_dot_product_attention(*qkv, allowed),
        *inputs,
    )


@pytest.mark.parametrize("outputs", [3, 11])
def test_a_large_product_through_onednn_equals_torchs(monkeypatch, outputs):
    monkeypatch.setattr("pipeline.models.kernels.LARGE_PRODUCT", 0)
    monkeypatch.setattr("pipeline.models.kernels._is_wide_amd", lambda: True)
    layer, states = Linear(7, outputs), torch.randn(5, 7, requires_grad=True)
    inputs = states, layer.weight, layer.bias
    assert_same_with_gradients(lambda *_: layer(states), functional.linear, *inputs)


def test_gold_log_probability_equals_log_softmax():
    gold = torch.tensor([0, 8, 3, 3])

    def stock(logits):
        log_p = logits.log_softmax(-1)
        return torch.stack([log_p[range(4), gold], log_p.mean(-1)])

    logits = (10 * torch.randn(4, 9)).requires_grad_()
    assert_same_with_gradients(lambda x: torch.stack(gold_log_probability(x, gold)), stock, logits)


@pytest.mark.parametrize("examples", [1, 9])
def test_word_logits_are_the_layers_and_follow_its_weights(monkeypatch, examples):
    monkeypatch.setattr("pipeline.models.kernels.LARGE_LAYER", 0)
    layer, states = torch.nn.Linear(16, 70), torch.randn(5, 16)
    for _ in range(2):
        with torch.no_grad():
            logits = word_logits(layer, 3, examples)(states)
            torch.testing.assert_close(logits[:, :70], layer(states))
            assert logits.shape == (5, 73) and not logits.softmax(-1)[:, 70:].any()
            layer.weight.normal_()
