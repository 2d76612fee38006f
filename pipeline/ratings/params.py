"""The `ratings` params."""

from pydantic import Field, PositiveInt

from pipeline.params import Name, Section


class RatingsParams(Section):
    systems: list[Name] = Field(min_length=1)
    examples: PositiveInt
    survey_examples: PositiveInt
