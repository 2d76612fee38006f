"""Every neural system by name, and the params that it reads. systems/registry.py takes them in."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pipeline.models.architecture import Architecture
from pipeline.models.reads import attributes_named

# Keys of the `model` params. A system is given those that its class names, but for absent parts.
COMMON = ("hidden_size", "dropout", "tie_embeddings", "label_smoothing")
TRANSFORMER = ("heads", "ffn_size", "encoder_layers", "decoder_layers")
TOPICS = (
    "num_topics",
    "topic_loss_weight",
    "orthogonality_weight",
    "topic_background",
    "topic_warmup",
)
TOPIC_MEMORY = ("topic_vectors", "topics_first", "normalise_topics")
POINTER = ("pointer_attention", "smooth_gate")
PERSONA = ("persona_prior", "persona_keys", "persona_words")


@dataclass(frozen=True)
class System:
    label: str
    architecture: Architecture
    reads: tuple[str, ...] = ()  # Params that it is given whether or not its class names them.
    baseline: bool = True  # The others earn a † by beating the best of these.


def _page(label: str, baseline: bool = False, **parts: Any) -> System:
    return System(label, Architecture("page.Page", **parts), baseline=baseline)


SYSTEMS = {
    "s2sar": System("S2SAR", Architecture("baselines.s2sar.S2sar")),
    "rage": System("RAGE", Architecture("baselines.rage.Rage"), ("conv_layers",)),
    "tfmr": _page("TFMR", baseline=True),
    "per_s2sar": System("Per-S2SAR", Architecture("baselines.s2sar.S2sar", "as_facts")),
    "per_cvae": System(
        "Per-CVAE", Architecture("baselines.per_cvae.PerCvae", "memory"), ("latent_size",)
    ),
    "pagen": System("PAGen", Architecture("baselines.pagen.Pagen", "memory"), ("latent_size",)),
    "per_tfmr": _page("Per-TFMR", baseline=True, history="as_facts"),
    "kobe": System("KOBE", Architecture("baselines.kobe.Kobe", topics=True), TRANSFORMER),
    "page": _page("PAGE", history="memory", topics=True, pointer=True),
    "page_no_phi": _page("PAGE w/o PHI", topics=True, pointer=True),
    "page_no_ppm": _page("PAGE w/o PPM", history="memory", pointer=True),
    "page_no_pis": _page("PAGE w/o PIS", history="memory", topics=True),
    "page_no_persona": _page("PAGE w/o persona", pointer=True),
    "page_t5": System(
        "PAGE-T5",
        Architecture("pretrained.page_t5.PageT5", "memory", True, True, pretrained=True),
        ("persona_words",),
        baseline=False,
    ),
}


def params_read(system: System, model: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the `model` params that can change the system's weights."""
    parts = system.architecture
    keys = {*COMMON, *attributes_named((parts.module, parts.class_name))}
    keys = keys.union(TOPICS) if parts.topics else keys.difference(TOPICS, TOPIC_MEMORY, PERSONA)
    keys = keys.union(POINTER) if parts.pointer else keys.difference(POINTER, PERSONA)
    if parts.pretrained:  # It inherits from PAGE, but brings its own layers.
        keys = keys.difference(TRANSFORMER, TOPIC_MEMORY, PERSONA)
    if model.get("pointer_attention") != "additive":
        keys.discard("persona_words")
    return {key: value for key, value in model.items() if key in keys or key in system.reads}
