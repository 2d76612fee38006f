"""Every retriever by name. `retrieve.retriever` chooses one."""

from pipeline.registry import Entry, Registry

RETRIEVERS = Registry(
    "retriever",
    "retrieval",
    {
        "bm25": Entry("bm25.Bm25"),
    },
)
