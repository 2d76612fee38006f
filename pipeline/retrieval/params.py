"""The `retrieve` params."""

from pydantic import Field

from pipeline.params import Name, Section


class RetrieveParams(Section):
    facts: int = Field(ge=0, le=100)
    history: int = Field(ge=0, le=100)
    retriever: Name = "bm25"
