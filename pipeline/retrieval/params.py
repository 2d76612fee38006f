"""The `retrieve` params."""

from pydantic import Field

from pipeline.params import Name, Section

MAX_SNIPPETS = 100


class RetrieveParams(Section):
    facts: int = Field(ge=0, le=MAX_SNIPPETS)
    history: int = Field(ge=0, le=MAX_SNIPPETS)
    retriever: Name = "bm25"
    reranker: str | None = None
    candidates: int = Field(20, ge=1, le=1000)
