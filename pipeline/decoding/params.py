"""The `decode` params. Defaults are the paper's (section 5.4)."""

from dataclasses import dataclass

from pipeline.settings import Settings, bounded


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
