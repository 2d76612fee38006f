"""The `decode` params. Defaults are the paper's (section 5.4)."""

from typing import Self

from pydantic import Field, model_validator

from pipeline.params import Section


class DecodeSettings(Section):
    beam_size: int = Field(default=10, ge=1, le=1000)
    min_tokens: int = Field(default=1, ge=1)
    max_tokens: int = Field(default=150, ge=1, le=10_000)
    length_penalty: float = Field(default=1.0, ge=0, le=5)
    no_repeat_ngram: int = Field(default=3, ge=0)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.min_tokens > self.max_tokens:
            raise ValueError(
                f"decode.min_tokens ({self.min_tokens}) exceeds "
                f"decode.max_tokens ({self.max_tokens})"
            )
        return self
