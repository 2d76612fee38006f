"""The params of models, training and decoding. Defaults are the paper's (section 5.4).

These are plain dataclasses, so that a machine with only torch can use them. `config` has pydantic
enforce the bounds given here. `params.yaml` explains each key.
"""

from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal


def bounded(default: float | None, **bounds: float) -> Any:
    return field(default=default, metadata=bounds)


class Settings:
    __pydantic_config__: ClassVar[dict[str, Any]] = {"extra": "forbid", "allow_inf_nan": False}


@dataclass(frozen=True)
class ModelSettings(Settings):
    hidden_size: int = bounded(512, ge=2, le=16384, multiple_of=2)
    heads: int = bounded(8, ge=1)
    ffn_size: int = bounded(2048, ge=1, le=65536)
    encoder_layers: int = bounded(6, ge=1, le=128)
    decoder_layers: int = bounded(2, ge=1, le=128)
    dropout: float = bounded(0.1, ge=0, le=0.9)
    tie_embeddings: bool = False
    label_smoothing: float = bounded(0.1, ge=0, lt=1)
    num_topics: int = bounded(10, ge=1, le=1000)
    topic_loss_weight: float = bounded(1.0, ge=0)
    orthogonality_weight: float = bounded(0.1, ge=0)
    topic_background: bool = False
    topic_vectors: Literal["shared", "own"] = "shared"
    topic_warmup: float = bounded(0.0, ge=0, le=1)
    pointer_attention: Literal["dot", "additive"] = "dot"
    persona_words: int = bounded(100, ge=1)
    persona_prior: bool = False
    conv_layers: int = bounded(4, ge=1, le=128)
    latent_size: int = bounded(100, ge=1, le=16384)
    checkpoint: str = "google/flan-t5-small"
    frozen_layers: int = bounded(0, ge=0)

    def __post_init__(self) -> None:
        if self.hidden_size % self.heads:
            raise ValueError(
                f"model.heads ({self.heads}) must divide model.hidden_size ({self.hidden_size})"
            )


@dataclass(frozen=True)
class TrainSettings(Settings):
    seed: int = 1  # One of the `seeds` param.
    epochs: int = bounded(20, ge=1)
    max_steps: int | None = bounded(None, ge=1)
    batch_size: int = bounded(32, ge=1)
    sorted_batches: int = bounded(16, ge=1)
    vote_weight: float = bounded(0.0, ge=0, le=100)
    helpful_steps: int = bounded(0, ge=0)
    learning_rate: float = bounded(1e-4, gt=0)
    warmup_steps: int = bounded(0, ge=0)
    decay: Literal["none", "linear"] = "none"
    clip_norm: float = bounded(1.0, gt=0)
    validate_every: int | None = bounded(None, ge=1)
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    compile: bool = False
    processes: int = bounded(1, ge=1, le=1024)
    nodes: int = bounded(1, ge=1)


@dataclass(frozen=True)
class FinetuneSettings(Settings):
    """For a pretrained model, these take the place of the training params of the same names."""

    epochs: int = bounded(3, ge=1)
    max_steps: int | None = bounded(None, ge=1)
    batch_size: int = bounded(32, ge=1)
    vote_weight: float = bounded(0.0, ge=0, le=100)
    helpful_steps: int = bounded(0, ge=0)
    learning_rate: float = bounded(5e-4, gt=0)
    warmup_steps: int = bounded(20, ge=0)
    decay: Literal["none", "linear"] = "linear"
    validate_every: int | None = bounded(None, ge=1)
    precision: Literal["auto", "fp32", "bf16"] = "auto"


@dataclass(frozen=True)
class DecodeSettings(Settings):
    beam_size: int = bounded(10, ge=1, le=1000)
    min_tokens: int = bounded(1, ge=1)
    max_tokens: int = bounded(150, ge=1, le=10_000)
    length_penalty: float = bounded(1.0, ge=0, le=5)
    no_repeat_ngram: int = bounded(3, ge=0)

    def __post_init__(self) -> None:
        if self.min_tokens > self.max_tokens:
            raise ValueError(
                f"decode.min_tokens ({self.min_tokens}) exceeds "
                f"decode.max_tokens ({self.max_tokens})"
            )


@dataclass(frozen=True)
class RunSettings(Settings):
    """How the work is carried out. No stage reruns when one of these changes."""

    device: Literal["auto", "cuda", "mps", "cpu"] = "auto"
    checkpoint_every: int = bounded(1000, ge=1)
    decode_batch_size: int = bounded(32, ge=1)
    master_address: str = "127.0.0.1"
    master_port: int = bounded(29500, ge=1, le=65535)
