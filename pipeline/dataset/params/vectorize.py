"""The `vectorize` params."""

from pydantic import Field, PositiveInt

from pipeline.params import Section


class VectorizeParams(Section):
    vocabulary_size: PositiveInt
    min_count: PositiveInt
    bow_size: PositiveInt
    facts: PositiveInt | None = None
    question_tokens: int = Field(ge=1, le=1000)
    answer_tokens: int = Field(ge=1, le=1000)
