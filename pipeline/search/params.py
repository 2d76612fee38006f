"""The `search` section of params.yaml, which explains each key."""

from typing import Annotated

from pydantic import Field, PositiveInt, field_validator

from pipeline.params import Section
from pipeline.search.registry import SEARCHING, SYSTEMS

Seed = Annotated[int, Field(ge=0, lt=2**31)]
Share = Annotated[float, Field(ge=0, le=1)]
Rate = Annotated[float, Field(gt=0)]


class BenchmarkParams(Section):
    seed: Seed = 1
    test_share: float = Field(default=0.3, gt=0, lt=1)
    valid_share: float = Field(default=0.05, gt=0, lt=1)
    valid_queries: Share = 0
    min_count: PositiveInt = 5
    names_as_text: bool = False


class LexicalParams(Section):
    mu: list[Rate] = Field(default=[1000, 1500, 2000, 2500, 3000], min_length=1)
    k: list[Rate] = Field(default=[0.5, 1, 2, 4], min_length=1)
    b: list[Share] = Field(default=[0.25, 0.5, 0.75, 1], min_length=1)


class LambdamartParams(Section):
    trees: int = Field(default=1000, ge=1, le=100_000)
    leaves: int = Field(default=10, ge=2, le=10_000)
    learning_rates: list[Rate] = Field(default=[0.01, 0.03, 0.1], min_length=1)
    topics: PositiveInt = 2000


class ModelParams(Section):
    dimension: int = Field(default=100, ge=1, le=2048)
    query_weight: Share = 0.5
    purchase_weight: Share = 0.5
    window: int = Field(default=3, ge=1, le=100)
    heads: int = Field(default=3, ge=1, le=64)
    history: int = Field(default=20, ge=1, le=200)
    zero_in_domains: bool = True
    gate_query: bool = False


class TrainParams(Section):
    seed: Seed = 1
    epochs: PositiveInt = 20
    batch_size: PositiveInt = 384
    learning_rate: Rate = 0.5
    layer_rate_share: Rate = 1.0
    accumulator: float = Field(default=0.1, ge=1e-30)
    clip_norm: Rate = 5.0
    negatives: int = Field(default=5, ge=1, le=10_000)
    noise_samples: int = Field(default=5, ge=1, le=100_000)
    l2: float = Field(default=0.005, ge=0)
    subsampling: Rate = 1e-4


class HybridParams(Section):
    known_items: int = Field(default=500, ge=0, le=100_000)
    pull: Rate = 10.0


class EvaluateParams(Section):
    resamples: int = Field(default=100_000, ge=100, le=100_000)


class StudyParams(Section):
    cases: PositiveInt = 101


class SearchParams(Section):
    systems: list[str] = Field(default=list(SYSTEMS), min_length=1)
    default_system: str = "hybrid"
    benchmark: BenchmarkParams = BenchmarkParams()
    lexical: LexicalParams = LexicalParams()
    lambdamart: LambdamartParams = LambdamartParams()
    model: ModelParams = ModelParams()
    train: TrainParams = TrainParams()
    hybrid: HybridParams = HybridParams()
    evaluate: EvaluateParams = EvaluateParams()
    study: StudyParams = StudyParams()

    @field_validator("systems")
    @classmethod
    def _known(cls, names: list[str]) -> list[str]:
        for name in names:
            if name not in SYSTEMS:
                raise ValueError(f"unknown system {name}. Choose from {', '.join(SYSTEMS)}.")
        return names

    @field_validator("default_system")
    @classmethod
    def _can_search(cls, name: str) -> str:
        if name not in SEARCHING:
            raise ValueError(f"choose from {', '.join(SEARCHING)}")
        return name
