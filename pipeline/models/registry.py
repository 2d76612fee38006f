"""Every system by name, and the params that it reads. Importing this does not load torch."""

from dataclasses import asdict, dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

from pipeline.errors import PageqaError
from pipeline.settings import ModelSettings, TrainSettings

if TYPE_CHECKING:
    from pipeline.models.base import Generator


@dataclass(frozen=True)
class Parts:
    """Which of the paper's modules a system has."""

    # "memory" is PHI (section 4.2); "as_facts" appends the history to the facts.
    history: Literal["none", "as_facts", "memory"] = "none"
    topics: bool = False  # PPM (section 4.3)
    pointer: bool = False  # PIS (section 4.4)


@dataclass(frozen=True)
class System:
    label: str
    model: str | None  # The class, below this package. None for the top fact, which needs none.
    parts: Parts = Parts()


SYSTEMS = {
    "bm25": System("BM25", None),
    "tfmr": System("TFMR", "page.Page"),
    "per_tfmr": System("Per-TFMR", "page.Page", Parts("as_facts")),
    "page": System("PAGE", "page.Page", Parts("memory", topics=True, pointer=True)),
    "page_no_phi": System("PAGE w/o PHI", "page.Page", Parts(topics=True, pointer=True)),
    "page_no_ppm": System("PAGE w/o PPM", "page.Page", Parts("memory", pointer=True)),
    "page_no_pis": System("PAGE w/o PIS", "page.Page", Parts("memory", topics=True)),
}


def settings_read_by(name: str, model: ModelSettings, train: TrainSettings) -> dict[str, Any]:
    """Only these can change the system's weights, so only these make DVC train it again."""
    if name not in SYSTEMS:
        raise PageqaError(f"systems: unknown system {name}. Choose from {', '.join(SYSTEMS)}.")
    if SYSTEMS[name].model is None:
        return {}
    parts = SYSTEMS[name].parts
    persona = parts.topics and parts.pointer
    reads = {
        "num_topics": parts.topics,
        "topic_loss_weight": parts.topics,
        "orthogonality_weight": parts.topics,
        "pointer_attention": parts.pointer,
        "persona_prior": persona,
        "persona_words": persona and model.pointer_attention == "additive",
    }
    used = {key: value for key, value in asdict(model).items() if reads.get(key, True)}
    return {"model": used, "train": asdict(train)}


def build_model(name: str, settings: ModelSettings, vocab_size: int, bow_size: int) -> "Generator":
    system = SYSTEMS[name]
    assert system.model, f"{name} has no model"
    module, _, class_name = system.model.partition(".")
    model_class = getattr(import_module(f"{__package__}.{module}"), class_name)
    return model_class(settings, system.parts, vocab_size, bow_size)
