"""Every system that answers questions, by name. `systems` in params.yaml chooses among them."""

from functools import partial

from pipeline.models import registry as generators
from pipeline.registry import Registry, SystemEntry
from pipeline.systems.causal_lm.params import params_but
from pipeline.systems.guided.params import GuidedTraining
from pipeline.systems.neural.entry import NeuralEntry, neural_entries

# Its threshold is left out, so that changing it refits nothing.
_grounded = partial(
    SystemEntry,
    reads=("grounded",),
    fit_reads=("grounded.model", "grounded.topics"),
    baseline=False,
    retrieve={"retriever": "semantic", "candidates": 96},
)
_GUIDED_TRAINING = [f"guided.{key}" for key in GuidedTraining.model_fields]

SYSTEMS: Registry[SystemEntry] = Registry(
    "system",
    "systems",
    {
        "bm25": SystemEntry("top_fact.TopFact", "BM25", runs_unfitted=True),
        **neural_entries(),  # PAGE and its baselines, from models/registry.py.
        "page_guided": NeuralEntry(
            "guided.answering.Guided",
            "PAGE, guided",
            reads=("vectorize", "decode", "guided"),
            fit_reads=("vectorize", "grounded.model", *_GUIDED_TRAINING),
            baseline=False,
            generator=generators.SYSTEMS["page"],
            fitted_by="guided.fitting.GuidedFitting",
        ),
        # Answering reads the saved copy of the model, and not its name.
        "causal_lm": SystemEntry(
            "causal_lm.system.CausalLm",
            "Causal LM",
            reads=(*params_but("model"), "decode"),
            fit_reads=(*params_but("beam_size"), "finetune"),
            trained_if="causal_lm.lora_rank",
        ),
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
