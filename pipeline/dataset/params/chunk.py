"""The `chunk` params."""

from pydantic import Field

from pipeline.params import Section


class ChunkParams(Section):
    snippet_tokens: int = Field(ge=1, le=1000)
