"""Changes to a published classifier that save time, and leave its results the same to rounding."""

from typing import Any

import torch

TYPICAL_TOKENS = 128  # In a batch. oneDNN lays the weights out for about so many.
# Their heads read only the first token, and their layers have the same parts.
BERT_LIKE = ("bert", "electra", "deberta-v2")


def speed_up(model: Any) -> None:
    if model.config.model_type in BERT_LIKE:
        # The last feed-forward network then works on that token alone.
        attention = model.base_model.encoder.layer[-1].attention
        attention.output.register_forward_hook(lambda module, inputs, output: output[:, :1])
    is_x86 = torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    if model.device.type == "cpu" and is_x86 and torch.backends.mkldnn.is_available():
        for layer in model.modules():
            if type(layer) is torch.nn.Linear:
                _pack(layer)


def _pack(layer: Any) -> None:
    """torch's own product rearranges the weights at every call, which a short text cannot repay."""
    weight = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach(), TYPICAL_TOKENS)
    bias = layer.bias
    layer.forward = lambda inputs: torch.ops.mkldnn._linear_pointwise(
        inputs, weight, bias, "none", [], ""
    )
