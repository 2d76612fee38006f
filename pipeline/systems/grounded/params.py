"""The `grounded` params."""

from pydantic import Field, PositiveInt

from pipeline.params import Section
from pipeline.text.cross_encoder import CHECKER, RANKER, READER


class GroundedParams(Section):
    ranker: str = Field(default=RANKER, min_length=1)
    reader: str = Field(default=READER, min_length=1)
    checker: str = Field(default=CHECKER, min_length=1)
    shortlist: int = Field(default=4, ge=1, le=100)
    start_from: str | None = None
    max_examples: PositiveInt = 1000
    topics: int = Field(default=10, ge=1, le=1000)
    threshold: float = Field(default=0.5, ge=0, le=1)
    verdict_threshold: float = Field(default=0.6, ge=0.5, le=1)
