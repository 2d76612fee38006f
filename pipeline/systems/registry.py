"""Every system that answers questions, by name. `systems` in params.yaml chooses among them."""

from pipeline.registry import Registry, SystemEntry
from pipeline.systems.neural.entry import neural_entries

SYSTEMS: Registry[SystemEntry] = Registry(
    "system",
    "systems",
    {
        "bm25": SystemEntry("top_fact.TopFact", "BM25"),
        **neural_entries(),  # PAGE and its baselines, from models/registry.py.
    },
)
