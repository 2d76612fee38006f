"""The `llm` params."""

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from pipeline.params import Section
from pipeline.text.pretrained import CHECKER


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
