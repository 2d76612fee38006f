"""Operations whose stock versions are slow or wasteful. Each is tested against the stock one."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel

# Stands in for log 0. Unlike -inf it leaves gradients finite when a whole row is masked.
MASKED = -1e9
_LEVELS = 2**16
# oneDNN builds a kernel for each new shape, which only a large product repays.
ONEDNN_MULTIPLICATIONS = 2**26
_HAS_ONEDNN = (
    torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() == "AVX512"
)


def _onednn_linear(inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(inputs.contiguous(), weight, bias, "none", [], "")


class _OneDnnLinear(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, inputs: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        ctx.save_for_backward(inputs, weight)
        return _onednn_linear(inputs, weight, bias)

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor, Tensor | None, Tensor | None]:
        (inputs, weight), (grad,) = ctx.saved_tensors, grads
        for_bias = grad.sum(0) if ctx.needs_input_grad[2] else None
        for_weight = grad.T @ inputs if ctx.needs_input_grad[1] else None
        return _onednn_linear(grad, weight.T, None), for_weight, for_bias


def linear(inputs: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """torch sends fp32 products to MKL, which leaves much of an AMD processor idle."""
    if (
        _HAS_ONEDNN
        and not torch.compiler.is_compiling()
        and inputs.is_cpu
        and inputs.dtype == torch.float32
        and not torch.is_autocast_enabled("cpu")
        and len(inputs) * weight.numel() >= ONEDNN_MULTIPLICATIONS
    ):
        return _OneDnnLinear.apply(inputs, weight, bias)
    return functional.linear(inputs, weight, bias)


class Linear(nn.Linear):
    """For [tokens, size] inputs."""

    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, self.bias)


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
    # At these short lengths the CPU's fused kernel is the slower one, above all in bf16.
    scores = (query / math.sqrt(query.shape[-1])) @ key.mT
    return (scores if bias is None else scores.add_(bias)).softmax(-1) @ value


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
