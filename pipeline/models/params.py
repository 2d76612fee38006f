"""The `model` params. The default sizes are the paper's (section 5.4), and the rest the demo's."""

from typing import Literal, Self

from pydantic import Field, model_validator

from pipeline.params import Section


class ModelSettings(Section):
    hidden_size: int = Field(default=512, ge=2, le=16384, multiple_of=2)
    heads: int = Field(default=8, ge=1)
    ffn_size: int = Field(default=2048, ge=1, le=65536)
    encoder_layers: int = Field(default=6, ge=1, le=128)
    decoder_layers: int = Field(default=2, ge=1, le=128)
    dropout: float = Field(default=0.1, ge=0, le=0.9)
    tie_embeddings: bool = True
    label_smoothing: float = Field(default=0.1, ge=0, lt=1)
    num_topics: int = Field(default=10, ge=1, le=1000)
    topic_loss_weight: float = Field(default=1.0, ge=0)
    orthogonality_weight: float = Field(default=0.1, ge=0)
    topic_background: bool = True
    topic_vectors: Literal["shared", "own"] = "own"
    topic_warmup: float = Field(default=0.5, ge=0, le=1)
    topics_first: bool = True
    normalise_topics: bool = True
    pointer_attention: Literal["dot", "additive"] = "dot"
    persona_words: int = Field(default=100, ge=1)
    persona_prior: bool = True
    persona_keys: Literal["scaled", "plain"] = "plain"
    smooth_gate: bool = False
    conv_layers: int = Field(default=4, ge=1, le=128)
    latent_size: int = Field(default=100, ge=1, le=16384)
    checkpoint: str = "google/flan-t5-small"
    frozen_layers: int = Field(default=0, ge=0)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if "heads" in self.model_fields_set and self.hidden_size % self.heads:
            raise ValueError(
                f"model.heads ({self.heads}) must divide model.hidden_size ({self.hidden_size})"
            )
        return self
