"""The output layer while decoding, with a column of log 0 for each word outside the vocabulary."""

from collections.abc import Callable
from weakref import WeakKeyDictionary

import torch
from torch import Tensor, nn
from torch.nn.functional import linear, pad

from pipeline.models.kernels import MASKED

# For so few examples and so large a layer, laying the weights out costs more than using them.
FEW_EXAMPLES, LARGE_LAYER = 2, 2**22
# Each layer's weights in oneDNN's layout, and which state of them that is.
_packed: WeakKeyDictionary[nn.Linear, tuple[tuple[int, int], Tensor]] = WeakKeyDictionary()


def word_logits(layer: nn.Linear, unknown_words: int, examples: int) -> Callable[[Tensor], Tensor]:
    is_cpu = layer.weight.is_cpu and torch.backends.mkldnn.is_available()
    is_fp32 = layer.weight.dtype == torch.float32 and not torch.is_autocast_enabled("cpu")
    if is_cpu and is_fp32 and examples <= FEW_EXAMPLES and layer.weight.numel() >= LARGE_LAYER:
        packed = _pack(layer)

        def from_packed(states: Tensor) -> Tensor:
            logits = torch.ops.mkldnn._linear_pointwise(states, packed, layer.bias, "none", [], "")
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
