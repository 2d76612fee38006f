"""The `grounded` and `llm` params."""

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from pipeline.params import Section

RANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
READER = "cross-encoder/qnli-electra-base"
CHECKER = "cross-encoder/nli-deberta-v3-xsmall"


class GroundedParams(Section):
    ranker: str = Field(default=RANKER, min_length=1)
    reader: str = Field(default=READER, min_length=1)
    checker: str = Field(default=CHECKER, min_length=1)
    shortlist: int = Field(default=4, ge=1, le=100)
    max_examples: PositiveInt = 1000
    topics: int = Field(default=10, ge=1, le=1000)
    threshold: float = Field(default=0.5, ge=0, le=1)
    verdict_threshold: float = Field(default=0.7, ge=0.5, le=1)


class LlmParams(Section):
    base_url: str = Field(default="http://127.0.0.1:8080/v1", pattern=r"^https?://[^@?#\s]+$")
    model: str = Field(default="HuggingFaceTB/SmolLM2-360M-Instruct", min_length=1)
    checker: str = Field(default=CHECKER, min_length=1)
    facts: int = Field(default=5, ge=1, le=100)
    max_tokens: PositiveInt = 100
    json_schema: bool = True
    timeout: PositiveFloat = 120
    retries: NonNegativeInt = 5
    parallel: int = Field(default=4, ge=1, le=256)
