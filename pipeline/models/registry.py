"""Every system by name, and what its weights depend on."""

import hashlib
from dataclasses import asdict, dataclass, replace
from typing import Any

from pipeline.errors import PageqaError
from pipeline.models.architecture import Architecture
from pipeline.settings import FinetuneSettings, ModelSettings, TrainSettings

# Keys of the `model` params.
COMMON = ("hidden_size", "dropout", "tie_embeddings", "label_smoothing")
TRANSFORMER = ("heads", "ffn_size", "encoder_layers", "decoder_layers")
TOPICS = (
    "num_topics",
    "topic_loss_weight",
    "orthogonality_weight",
    "topic_background",
    "topic_warmup",
)


@dataclass(frozen=True)
class System:
    label: str
    architecture: Architecture | None  # None for the top fact, which needs no model.
    reads: tuple[str, ...] = ()  # Its params, besides the common ones and those of its parts.
    baseline: bool = True  # The others earn a † by beating the best of these.


def _page(label: str, baseline: bool = False, **parts: Any) -> System:
    return System(label, Architecture("page.Page", **parts), TRANSFORMER, baseline)


SYSTEMS = {
    "bm25": System("BM25", None),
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
    "page_t5": System(
        "PAGE-T5",
        Architecture("pretrained.page_t5.PageT5", "memory", True, True, pretrained=True),
        ("checkpoint", "frozen_layers", "persona_words"),
        baseline=False,
    ),
}


def check_known(names: list[str], param: str) -> None:
    for name in names:
        if name not in SYSTEMS:
            raise PageqaError(f"{param}: unknown system {name}. Choose from {', '.join(SYSTEMS)}.")


def recipe_for(
    name: str, model: ModelSettings, train: TrainSettings, finetune: FinetuneSettings | None = None
) -> dict[str, Any]:
    """All that can change the system's weights, but for its data, seed and trainer."""
    parts = SYSTEMS[name].architecture
    if parts is None:
        return {}
    reads = [*COMMON, *SYSTEMS[name].reads, *TOPICS * parts.topics]
    if parts.topics and parts.model == "page.Page":
        reads.append("topic_vectors")
    if parts.pointer:
        reads.append("pointer_attention")
    if parts.pretrained:
        train = replace(train, **asdict(finetune or FinetuneSettings()))
    elif parts.pointer and parts.topics:
        reads += ["persona_prior", *["persona_words"] * (model.pointer_attention == "additive")]
    code = b"".join(path.read_bytes() for path in parts.source_files())
    return {
        "architecture": asdict(parts),
        "code": hashlib.sha256(code).hexdigest(),
        # One head divides any size, which the default number may not.
        "model": {"heads": 1} | {key: getattr(model, key) for key in reads},
        "train": {key: value for key, value in asdict(train).items() if key != "seed"},
    }
