"""Every retriever by name. `retrieve.retriever` chooses one."""

from collections.abc import Mapping
from typing import Any

from pipeline.registry import Entry, Recipe, Registry

RERANKER = Entry("reranking.CrossEncoderReranker", reads=("retrieve.reranker",))
RETRIEVERS = Registry(
    "retriever",
    "retrieval",
    {
        "bm25": Entry("bm25.Bm25", reads=("retrieve.stemmer",)),
    },
)
RETRIEVERS["rank_bm25"] = Entry("plain_bm25.PlainBm25", reads=("retrieve.stemmer",))
RETRIEVERS["semantic"] = Entry("semantic.Semantic", reads=("retrieve.stemmer", "retrieve.encoder"))


def reranker_recipe(params: Mapping[str, Any]) -> Recipe | None:
    if not params["retrieve"].get("reranker"):
        return None
    return RERANKER.recipe("reranker", RETRIEVERS.folder, params)
