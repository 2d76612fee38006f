"""The whole of `params.yaml`, checked at once. Other stages read only their own sections."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, PrivateAttr, field_validator

from pipeline.corpus.params.ingest import IngestParams, TablesParams
from pipeline.corpus.params.source import DataParams, DemoParams
from pipeline.corpus.readers.registry import READERS
from pipeline.dataset.params.chunk import ChunkParams
from pipeline.dataset.params.select import SelectParams
from pipeline.dataset.params.vectorize import VectorizeParams
from pipeline.decoding.params import DecodeSettings
from pipeline.errors import PageqaError, require_known_version
from pipeline.evaluation.metrics.registry import METRICS
from pipeline.evaluation.params import EvaluateParams
from pipeline.left_out_params import without_retired
from pipeline.models.params import ModelSettings
from pipeline.params import PARAMS, Name, parse_sections, read_yaml
from pipeline.ratings.params import RatingsParams
from pipeline.reader_training.params import ReaderParams
from pipeline.registry import Registry
from pipeline.retrieval.params import RetrieveParams
from pipeline.retrieval.registry import RETRIEVERS
from pipeline.systems.causal_lm.params import CausalLmParams
from pipeline.systems.grounded.params import GroundedParams
from pipeline.systems.guided.params import GuidedParams
from pipeline.systems.llm.params import LlmParams
from pipeline.systems.registry import SYSTEMS
from pipeline.training.params import FinetuneSettings, RunSettings, TrainSettings

FORMAT_VERSION = 1
REGISTRIES: list[Registry[Any]] = [READERS, RETRIEVERS, SYSTEMS, METRICS]


class Params(SelectParams):
    format_version: int = Field(ge=1, le=FORMAT_VERSION)
    categories: list[Name] = Field(min_length=1)
    systems: list[Name] = Field(min_length=1)
    seeds: list[Annotated[int, Field(ge=0, lt=2**32, strict=True)]] = Field(min_length=1)
    one_seed: list[Name] = Field(default_factory=list)
    data: DataParams
    demo: DemoParams
    ingest: IngestParams
    tables: TablesParams = TablesParams()
    chunk: ChunkParams
    retrieve: RetrieveParams
    vectorize: VectorizeParams
    model: ModelSettings
    train: TrainSettings
    finetune: FinetuneSettings = FinetuneSettings()
    decode: DecodeSettings
    grounded: GroundedParams = GroundedParams()
    guided: GuidedParams = GuidedParams()
    reader: ReaderParams = ReaderParams()
    causal_lm: CausalLmParams = CausalLmParams()
    llm: LlmParams = LlmParams()
    evaluate: EvaluateParams
    ratings: RatingsParams
    run: RunSettings
    search: dict[str, Any] = Field(default_factory=dict)  # The search pipeline checks this itself.
    _own_sections: dict[str, Any] = PrivateAttr(default_factory=dict)

    def sections(self) -> dict[str, Any]:
        """As plain data with the defaults filled in, and with the sections named after entries."""
        return self.model_dump() | self._own_sections

    def seeds_of(self, system: str) -> list[int]:
        return self.seeds[:1] if system in self.one_seed else self.seeds

    @field_validator("train", mode="before")
    @classmethod
    def _no_seed(cls, values: Any) -> Any:
        if isinstance(values, dict) and "seed" in values:
            raise ValueError("has no `seed`. List it in `seeds`")
        return values

    @field_validator("categories", "systems", "seeds")
    @classmethod
    def _no_repeats(cls, names: list[Any]) -> list[Any]:
        for name in names:
            if names.count(name) > 1:
                raise ValueError(f"{name} is listed twice")
        return names


def load_params(path: Path = PARAMS) -> Params:
    return validate(read_yaml(path), path)


def validate(values: dict[str, Any], path: Path) -> Params:
    if isinstance(version := values.get("format_version"), int):
        require_known_version(version, FORMAT_VERSION, path)
    values = without_retired(values)
    own_sections = _own_sections(values, path)
    shared = {key: value for key, value in values.items() if key not in own_sections}
    params = parse_sections(Params, shared, path)
    params._own_sections = own_sections
    return params


def _own_sections(values: dict[str, Any], path: Path) -> dict[str, Any]:
    """A section named after a reader, retriever, system or metric is checked by its class."""
    sections = {}
    for registry in REGISTRIES:
        for name, entry in registry.items():
            if entry.reads:
                continue
            if name in Params.model_fields:
                raise PageqaError(f"rename the {registry.kind} {name}: {path.name} has such a key")
            if name in values:
                parsed = registry.recipe(name, values).parsed_params(path)
                sections[name] = parsed.model_dump(mode="json")
    return sections
