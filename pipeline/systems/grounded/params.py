"""The `grounded` params."""

from pydantic import Field

from pipeline.params import Section


class GroundedParams(Section):
    model: str | None = Field(default=None, min_length=1)
    threshold: float | None = Field(default=None, ge=0, le=1)
    topics: int = Field(default=10, ge=1, le=1000)
