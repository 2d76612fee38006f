"""The `retrieve` params."""

from typing import Annotated

import snowballstemmer
from pydantic import AfterValidator, Field

from pipeline.params import Name, Section
from pipeline.text.pretrained import ENCODER

MAX_SNIPPETS = 100


def _known_language(name: str) -> str:
    if name.lower() not in snowballstemmer.algorithms():
        languages = ", ".join(sorted(snowballstemmer.algorithms()))
        raise ValueError(f"{name!r:.60} has no stemmer. Leave it empty, or choose from {languages}")
    return name.lower()


class RetrieveParams(Section):
    facts: int = Field(ge=0, le=MAX_SNIPPETS)
    history: int = Field(ge=0, le=MAX_SNIPPETS)
    topic_snippets: int = Field(200, ge=0, le=10_000)
    retriever: Name = "bm25"
    stemmer: Annotated[str, AfterValidator(_known_language)] | None = "english"
    encoder: str = Field(default=ENCODER, min_length=1)
    reranker: str | None = None
    candidates: int = Field(20, ge=1, le=1000)
