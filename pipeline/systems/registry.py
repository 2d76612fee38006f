"""Every system that answers questions, by name. `systems` in params.yaml chooses among them."""

from functools import partial

from pipeline.registry import Registry, SystemEntry
from pipeline.systems.neural.entry import neural_entries

# Its thresholds are left out, so that changing one refits nothing.
_FITTED_WITH = ("ranker", "reader", "checker", "shortlist", "start_from", "max_examples", "topics")
_grounded = partial(
    SystemEntry,
    reads=("grounded",),
    fit_reads=tuple(f"grounded.{key}" for key in _FITTED_WITH),
    baseline=False,
)

SYSTEMS: Registry[SystemEntry] = Registry(
    "system",
    "systems",
    {
        "bm25": SystemEntry("top_fact.TopFact", "BM25", runs_unfitted=True),
        **neural_entries(),  # PAGE and its baselines, from models/registry.py.
        "grounded": _grounded("grounded.system.Grounded", "Grounded", runs_unfitted=True),
        "grounded_unfitted": _grounded("grounded.system.Unfitted", "Grounded, unfitted"),
        "llm": SystemEntry(
            "llm.system.Llm",
            "LLM",
            reads=("llm",),
            fit_reads=("llm.checker",),
            baseline=False,
            runs_unfitted=True,
        ),
    },
)
