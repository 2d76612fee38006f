"""The `evaluate` params."""

from pydantic import Field

from pipeline.params import Section

FITTED, SPACY = "fitted", "spacy:"  # Values of `evaluate.vectors` that name no file.


class EvaluateParams(Section):
    vectors: str = Field(min_length=1)
    history_weight: float = Field(ge=0, lt=1)
    resamples: int = Field(ge=100, le=100_000)
    faithfulness_model: str | None = None
    subject: str | None = None  # Of the contrasts. Empty for `page`.
    # Empty for those that the registry calls baselines.
    baselines: list[str] | None = Field(default_factory=list)
