"""The `data` and `demo` params."""

from typing import Annotated

from pydantic import AfterValidator, Field, NonNegativeInt, PositiveInt

from pipeline.params import Section

GENERATED = "generated"  # The value of `data.source` for the synthetic corpus.
Sha256 = Annotated[str, Field(pattern="^[0-9a-fA-F]{64}$")]


def _known_release(year: int) -> int:
    if year not in (2014, 2018, 2023):
        raise ValueError(f"should be 2014, 2018 or 2023, not {year}")
    return year


class DemoParams(Section):
    seed: NonNegativeInt
    products: PositiveInt
    users: int = Field(ge=10)
    reviews: PositiveInt
    questions: PositiveInt
    verdicts: bool
    hobbyists: float = Field(ge=0, le=1)


class ReleaseParams(Section):
    """Which of Amazon's files to read."""

    release: Annotated[int, AfterValidator(_known_release)]
    five_core: bool


class DataParams(ReleaseParams):
    source: str = Field(min_length=1)
    sha256: dict[str, Sha256] = Field(default_factory=dict)  # By file name.
