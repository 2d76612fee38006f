"""The params that choose the examples and their posts."""

from typing import Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from pipeline.params import Name, Section


class HelpfulParams(Section):
    min_votes: NonNegativeInt
    upvote_share: float = Field(ge=0, lt=1)


class SplitParams(Section):
    seed: NonNegativeInt
    valid: PositiveInt
    test: PositiveInt
    by: Literal["question", "product"]
    train_on: Literal["helpful", "not_downvoted"]
    test_on: Literal["helpful", "with_history", "all_with_history"] = "helpful"
    folds: int = Field(5, ge=2, le=20)

    @property
    def is_cross_validated(self) -> bool:
        return self.test_on == "all_with_history"


class FactsParams(Section):
    with_answers: bool = False


class HistoryParams(Section):
    required: bool
    older_only: bool
    other_products_only: bool = False
    categories: list[Name] = Field(default_factory=list)


class SelectParams(Section):
    helpful: HelpfulParams
    split: SplitParams
    facts: FactsParams = FactsParams()
    history: HistoryParams
