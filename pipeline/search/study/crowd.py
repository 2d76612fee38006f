"""The votes of the paper's crowd study, as its authors released them."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from pipeline.errors import PageqaError
from pipeline.ratings.forms import EXPLANATIONS, YES_OR_NO
from pipeline.ratings.reading import Row, read_rating, read_rows
from pipeline.search.study.preferences import BITS, Votes
from pipeline.text.words import name_key

MODELS = {name_key(model): model for model in BITS}
ASPECTS = {"informationrelevance": "informativeness"} | {name: name for name in EXPLANATIONS.scales}
MAX_COLUMNS = 1000
CASE = name_key("Input.sample_id")


def read_votes(path: Path) -> Votes:
    """A row is one rater's 0 or 1 for each model and aspect."""
    models, rows = _find_models(path)
    second_row = next((cells for _, cells in rows if any(cells)), [])
    header = list(map(name_key, second_row))
    if len(header) > MAX_COLUMNS:
        raise PageqaError(f"{path} is over the limit of {MAX_COLUMNS} columns")
    columns = _model_and_aspect_columns(models, header)
    wanted = [(model, aspect) for aspect in EXPLANATIONS.scales for model in BITS]
    if header.count(CASE) != 1 or any(columns.count(column) != 1 for column in wanted):
        raise PageqaError(
            f"{path}: the second header row must have Input.sample_id and, once under each model, "
            "usefulness, information-relevance and satisfaction"
        )
    votes: Votes = {aspect: defaultdict(list) for aspect in EXPLANATIONS.scales}
    for number, cells in rows:
        if not any(cells) or list(map(name_key, cells)) in (header, models):
            continue
        if any(cells[len(header) :]):
            raise PageqaError(f"{path}: row {number} has more cells than the header")
        cells += [""] * len(header)
        case = cells[header.index(CASE)]
        if not case:
            raise PageqaError(f"{path}: row {number} has no Input.sample_id")
        for aspect, by_case in votes.items():
            vote = 0
            for model, bit in BITS.items():
                text = cells[columns.index((model, aspect))]
                vote += bit * read_rating(text, YES_OR_NO, f"{path}: row {number}, {aspect}")
            by_case[case].append(vote)
    if not all(votes.values()):
        raise PageqaError(f"{path} holds no votes")
    return votes


def _model_and_aspect_columns(
    models: list[str], header: list[str]
) -> list[tuple[str | None, str | None]]:
    """A model's name stands only over its first column, and holds until the next name."""
    columns = []
    model = ""
    for index, aspect in enumerate(header):
        if index < len(models) and models[index]:
            model = models[index]
        columns.append((MODELS.get(model), ASPECTS.get(aspect)))
    return columns


def _find_models(path: Path) -> tuple[list[str], Iterator[Row]]:
    def has_models(cells: list[str]) -> bool:
        return MODELS.keys() <= set(map(name_key, cells))

    first, rows = read_rows(path, [*MODELS, CASE, *ASPECTS], has_models)
    if not has_models(first):
        raise PageqaError(
            f"{path} has no header row that names DREM-HGN and DREM, as the study's "
            "AMT_results.csv has. Save it as CSV UTF-8."
        )
    return list(map(name_key, first)), rows
