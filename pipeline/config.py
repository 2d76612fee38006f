"""`params.yaml` as validated, typed objects. The file itself explains each key."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveInt,
    ValidationError,
    field_validator,
)
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from pipeline.errors import PageqaError
from pipeline.settings import (
    DecodeSettings,
    FinetuneSettings,
    ModelSettings,
    RunSettings,
    TrainSettings,
)

FORMAT_VERSION = 1
GENERATED = "generated"
FITTED, SPACY = "fitted", "spacy:"  # Values of `evaluate.vectors` that name no file.
MAX_PARAMS_BYTES = 100_000
MAX_PARAMS_BRACKETS = 200  # Deep nesting takes the YAML parser quadratic time.

# These become parts of paths, shell commands and stage names.
Name = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_]*$", max_length=100)]


def _known_release(year: int) -> int:
    if year not in (2014, 2018, 2023):
        raise ValueError(f"should be 2014, 2018 or 2023, not {year}")
    return year


def _known_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError:
        raise ValueError(f"{name} is not a text encoding, such as utf-8 or cp1252") from None
    return name


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


Parsed = TypeVar("Parsed", bound=Section)


class DataParams(Section):
    source: str = Field(min_length=1)
    release: Annotated[int, AfterValidator(_known_release)]
    five_core: bool


class DemoParams(Section):
    seed: NonNegativeInt
    products: PositiveInt
    users: int = Field(ge=10)
    reviews: PositiveInt
    questions: PositiveInt


class IngestParams(Section):
    max_malformed: float = Field(ge=0, le=1)
    max_line_mib: int = Field(ge=1, le=256)


class AnswerColumns(Section):
    asin: str = "asin"
    question: str = "question"
    answer: str = "answer"
    user_id: str | None = "user_id"
    date: str | None = "date"
    upvotes: str | None = "upvotes"
    downvotes: str | None = "downvotes"
    votes: str | None = "votes"
    asker_id: str | None = "asker_id"
    question_date: str | None = "question_date"


class ReviewColumns(Section):
    asin: str = "asin"
    text: str = "text"
    user_id: str | None = "user_id"
    date: str | None = "date"


class ProductColumns(Section):
    asin: str = "asin"
    title: str | None = "title"
    description: str | None = "description"
    features: str | None = "features"


class TablesParams(Section):
    encoding: Annotated[str, AfterValidator(_known_encoding)] = "utf-8"
    date_order: Literal["day_first", "month_first"] | None = None
    answers: AnswerColumns = AnswerColumns()
    reviews: ReviewColumns = ReviewColumns()
    products: ProductColumns = ProductColumns()


class HelpfulParams(Section):
    min_votes: NonNegativeInt
    upvote_share: float = Field(ge=0, lt=1)


class SplitParams(Section):
    seed: NonNegativeInt
    valid: PositiveInt
    test: PositiveInt
    by: Literal["question", "product"]
    train_on: Literal["helpful", "not_downvoted"]


class FactsParams(Section):
    with_answers: bool = False


class HistoryParams(Section):
    required: bool
    older_only: bool


class ChunkParams(Section):
    snippet_tokens: int = Field(ge=1, le=1000)


class RetrieveParams(Section):
    facts: int = Field(ge=0, le=100)
    history: int = Field(ge=0, le=100)


class VectorizeParams(Section):
    vocabulary_size: PositiveInt
    min_count: PositiveInt
    bow_size: PositiveInt
    question_tokens: int = Field(ge=1, le=1000)
    answer_tokens: int = Field(ge=1, le=1000)


class EvaluateParams(Section):
    vectors: str = Field(min_length=1)
    history_weight: float = Field(ge=0, lt=1)
    resamples: int = Field(ge=100, le=100_000)


class RatingsParams(Section):
    systems: list[Name] = Field(min_length=1)
    examples: PositiveInt
    survey_examples: PositiveInt


class Params(Section):
    format_version: int = Field(ge=1, le=FORMAT_VERSION)
    categories: list[Name] = Field(min_length=1)
    systems: list[Name] = Field(min_length=1)
    seeds: list[Annotated[int, Field(ge=0, lt=2**32, strict=True)]] = Field(min_length=1)
    data: DataParams
    demo: DemoParams
    ingest: IngestParams
    tables: TablesParams = TablesParams()
    helpful: HelpfulParams
    split: SplitParams
    facts: FactsParams = FactsParams()
    history: HistoryParams
    chunk: ChunkParams
    retrieve: RetrieveParams
    vectorize: VectorizeParams
    model: ModelSettings
    train: TrainSettings
    finetune: FinetuneSettings = FinetuneSettings()
    decode: DecodeSettings
    evaluate: EvaluateParams
    ratings: RatingsParams
    run: RunSettings
    search: dict[str, Any] = {}  # The search pipeline checks this itself.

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


def read_yaml(path: Path) -> dict[str, Any]:
    """The file's mapping, which keeps its comments when dumped again."""
    if not path.is_file():
        raise PageqaError(f"{path} not found. Run this in a project, or make one: pageqa init DIR")
    if path.stat().st_size > MAX_PARAMS_BYTES:
        raise PageqaError(f"{path} is over the limit of {MAX_PARAMS_BYTES:,} bytes")
    try:
        text = path.read_text(encoding="utf-8-sig")
        if text.count("[") + text.count("{") > MAX_PARAMS_BRACKETS:
            raise PageqaError(f"{path} is over the limit of {MAX_PARAMS_BRACKETS} opening brackets")
        values = YAML().load(text)
    except UnicodeDecodeError as error:
        raise PageqaError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    except RecursionError as error:
        raise PageqaError(f"{path} is nested too deeply") from error
    except (YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path}:{mark.line + 1}" if mark else path
        raise PageqaError(f"{place}: not valid YAML: {getattr(error, 'problem', error)}") from error
    if not isinstance(values, dict):
        raise PageqaError(f"{path} must hold `key: value` lines")
    return values


def validate(values: dict[str, Any], path: Path) -> Params:
    version = values.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise PageqaError(f"{path}: format_version {version} needs a newer pageqa")
    return parse_section(Params, values, path)


def parse_section(section: type[Parsed], values: dict[str, Any], path: Path) -> Parsed:
    try:
        params = section.model_validate(values)
    except ValidationError as error:
        problems = [describe_problem(problem) for problem in error.errors()]
    else:
        problems = list(_flags_for_numbers(values, params.model_dump()))
    if problems:
        raise PageqaError(f"{path}: " + "\n  ".join(problems))
    return params


def load_params(path: Path = Path("params.yaml")) -> Params:
    return validate(read_yaml(path), path)


def describe_problem(problem: Any) -> str:
    key = ".".join(str(part) for part in problem["loc"])
    if problem["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        return f"{key}: unknown param"
    if problem["type"] == "missing":
        return f"{key}: missing"
    if problem["type"] == "value_error":
        return f"{key}: {problem['ctx']['error']}"
    if isinstance(problem["input"], dict | list):
        return f"{key}: {problem['msg']}"
    return f"{key}: {problem['msg']}, not {problem['input']!r:.60}"


def _flags_for_numbers(given: dict[str, Any], parsed: dict[str, Any]) -> Iterator[str]:
    """pydantic reads `true` as 1, which would run and mean something else."""
    for key, value in given.items():
        if isinstance(value, dict):
            yield from (f"{key}.{problem}" for problem in _flags_for_numbers(value, parsed[key]))
        elif isinstance(value, list):
            for pair in zip(value, parsed[key], strict=True):
                yield from _flags_for_numbers(*({key: item} for item in pair))
        elif isinstance(value, bool) and not isinstance(parsed[key], bool):
            yield f"{key}: Input should be a number, not {str(value).lower()}"
