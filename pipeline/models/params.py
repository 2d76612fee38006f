"""The `model` params. Defaults are the paper's (section 5.4) or, for the pointer, its code's."""

from dataclasses import dataclass
from typing import Literal

from pipeline.settings import Settings, bounded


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
    topics_first: bool = False
    normalise_topics: bool = False
    pointer_attention: Literal["dot", "additive"] = "dot"
    persona_words: int = bounded(100, ge=1)
    persona_prior: bool = False
    persona_keys: Literal["scaled", "plain"] = "scaled"
    smooth_gate: bool = True
    conv_layers: int = bounded(4, ge=1, le=128)
    latent_size: int = bounded(100, ge=1, le=16384)
    checkpoint: str = "google/flan-t5-small"
    frozen_layers: int = bounded(0, ge=0)

    def __post_init__(self) -> None:
        if self.hidden_size % self.heads:
            raise ValueError(
                f"model.heads ({self.heads}) must divide model.hidden_size ({self.hidden_size})"
            )
