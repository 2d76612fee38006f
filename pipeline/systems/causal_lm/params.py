"""The `causal_lm` params."""

from typing import Literal

from pydantic import Field, field_validator

from pipeline.params import Section
from pipeline.systems.causal_lm.prompts import PROMPT, checked_template


class CausalLmParams(Section):
    model: str = Field(default="HuggingFaceTB/SmolLM2-135M", min_length=1)
    prompt: str = Field(default=PROMPT, max_length=20_000)
    chat: bool = False
    facts: int = Field(default=3, ge=0)
    answer_tokens: int = Field(default=80, ge=1, le=10_000)
    beam_size: int = Field(default=1, ge=1, le=100)
    lora_rank: int = Field(default=0, ge=0, le=1024)
    precision: Literal["auto", "fp32", "bf16"] = "fp32"

    _checked_prompt = field_validator("prompt")(checked_template)


def params_but(left_out: str) -> tuple[str, ...]:
    return tuple(f"causal_lm.{key}" for key in CausalLmParams.model_fields if key != left_out)
