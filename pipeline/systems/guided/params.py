"""The `guided` params."""

from pydantic import Field

from pipeline.params import Section


class GuidedTraining(Section):
    supporting_facts: bool = False
    min_support: float = Field(default=0.0, ge=0, le=1)
    balanced: bool = False
    persona_verdicts: bool = True
    pretrained_embeddings: bool = False


class GuidedParams(GuidedTraining):
    verdict_from: float = Field(default=0.25, ge=0, le=1)
    yes_from: float | None = Field(default=None, ge=0, le=1)
    verdict_alone_below: float = Field(default=9.0, ge=0)
    length_slack: float = Field(default=8.0, ge=0)
    unseen_products_only: bool = True
