"""Operations whose stock versions are slow or wasteful. Each is tested against the stock one."""

import math
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import linear, pad

# Stands in for log 0. Unlike -inf it leaves gradients finite when a whole row is masked.
MASKED = -1e9
_LEVELS = 2**16
# For so few examples and so large a layer, laying the weights out costs more than using them.
FEW_EXAMPLES, LARGE_LAYER = 2, 2**22
# With fewer multiplications, compiling oneDNN's kernel for a new shape costs more than it saves.
LARGE_PRODUCT = 2**28
# Each layer's weights in oneDNN's layout, and which state of them that is.
_packed: WeakKeyDictionary[nn.Linear, tuple[tuple[int, int], Tensor]] = WeakKeyDictionary()


def full_precision(like: Tensor) -> torch.autocast:
    return torch.autocast("cpu" if like.is_meta else like.device.type, enabled=False)


def dropout(values: Tensor, rate: float, training: bool) -> Tensor:
    """On the CPU, torch's sampler is serial and slow; this draws 16 bits per element."""
    if not training or not rate:
        return values
    if values.device.type != "cpu" or torch.compiler.is_compiling():
        return functional.dropout(values, rate)
    bits = np.random.SFC64(int(torch.randint(2**62, ()))).random_raw(values.numel() // 4 + 1)
    threshold = round(rate * _LEVELS)
    kept = bits.view(np.uint16)[: values.numel()] >= threshold
    mask = torch.from_numpy(kept.view(np.uint8)).view(values.shape)
    return (values * mask).mul_(_LEVELS / (_LEVELS - threshold))


def attend(query: Tensor, key: Tensor, value: Tensor, allowed: Tensor | None) -> Tensor:
    """Scaled dot-product attention over [rows, heads, length, size]."""
    # Finite, so that a row with nothing to attend to averages its padding, which is zero.
    bias = None if allowed is None else torch.where(allowed, 0, MASKED).to(query.dtype)
    if query.device.type != "cpu":
        # Not cuDNN's kernel, which plans for each shape: these change at every step.
        with sdpa_kernel([SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]):
            return functional.scaled_dot_product_attention(query, key, value, bias)
    if query.dtype == torch.float32:
        return functional.scaled_dot_product_attention(query, key, value, bias)
    # In bf16 and at these short lengths, the CPU's fused kernel is the slower one.
    scores = (query / math.sqrt(query.shape[-1])) @ key.mT
    return (scores if bias is None else scores.add_(bias)).softmax(-1) @ value


class Linear(nn.Linear):
    """torch sends fp32 products to MKL, which leaves AMD's AVX-512 unused. oneDNN uses it."""

    def forward(self, input: Tensor) -> Tensor:
        is_large = input.ndim == 2 and len(input) * self.weight.numel() >= LARGE_PRODUCT
        if not torch.compiler.is_compiling() and is_large and _is_cpu_fp32(self) and _is_wide_amd():
            return _OneDnnLinear.apply(input, self.weight, self.bias)
        return super().forward(input)


class _OneDnnLinear(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, states: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        ctx.save_for_backward(states, weight)
        return _one_dnn_linear(states, weight, bias)

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        (states, weight), (grad,) = ctx.saved_tensors, grads
        # oneDNN copies a first factor that is transposed, so that one is the narrower.
        if grad.shape[1] > states.shape[1]:
            of_weight = _one_dnn_linear(states.T, grad.T).T
        else:
            of_weight = _one_dnn_linear(grad.T, states.T)
        return _one_dnn_linear(grad, weight.T), of_weight, grad.sum(0)


def _one_dnn_linear(states: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(states, weight, bias, "none", [], "")


def _is_cpu_fp32(layer: nn.Linear) -> bool:
    is_cpu = layer.weight.is_cpu and torch.backends.mkldnn.is_available()
    return is_cpu and layer.weight.dtype == torch.float32 and not torch.is_autocast_enabled("cpu")


@cache
def _is_wide_amd() -> bool:
    cpu = Path("/proc/cpuinfo")
    return cpu.exists() and {"AuthenticAMD", "avx512f"} <= set(cpu.read_text().split())


class _GoldLogProbability(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, logits: Tensor, gold: Tensor) -> tuple[Tensor, Tensor]:
        log_p = logits.log_softmax(-1, dtype=torch.promote_types(logits.dtype, torch.float32))
        found = log_p.gather(-1, gold[:, None])[:, 0], log_p.mean(-1)
        ctx.log_p, ctx.gold, ctx.dtype = log_p, gold, logits.dtype
        return found

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor, None]:
        at_gold, at_mean = (grad[:, None] for grad in grads)
        probabilities = ctx.log_p.exp_()
        del ctx.log_p
        spread = at_mean / probabilities.shape[-1]
        grad = torch.addcmul(spread, probabilities, -(at_gold + at_mean), out=probabilities)
        return grad.scatter_add_(-1, ctx.gold[:, None], at_gold).to(ctx.dtype), None


def gold_log_probability(logits: Tensor, gold: Tensor) -> tuple[Tensor, Tensor]:
    """log softmax at `gold`, and its mean over words. Backward reuses the one dense tensor."""
    return _GoldLogProbability.apply(logits, gold)


def word_logits(layer: nn.Linear, unknown_words: int, examples: int) -> Callable[[Tensor], Tensor]:
    """The output layer while decoding, with a column of log 0 for each unknown word."""
    if _is_cpu_fp32(layer) and examples <= FEW_EXAMPLES and layer.weight.numel() >= LARGE_LAYER:
        packed = _pack(layer)

        def from_packed(states: Tensor) -> Tensor:
            logits = _one_dnn_linear(states, packed, layer.bias)
            return pad(logits, (0, unknown_words), value=MASKED)

        return from_packed
    # With many examples the logits are the larger tensor, so it is the weights that get padded.
    weight = pad(layer.weight, (0, 0, 0, unknown_words))
    bias = pad(layer.bias, (0, unknown_words), value=MASKED)
    return lambda states: linear(states, weight, bias)


def _pack(layer: nn.Linear) -> Tensor:
    state = layer.weight.data_ptr(), layer.weight._version
    if layer not in _packed or _packed[layer][0] != state:
        _packed[layer] = state, torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach())
    return _packed[layer][1]
