"""The votes of the paper's crowd study, as its authors released them."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from pipeline.corpus.lines import name_key
from pipeline.errors import PageqaError
from pipeline.ratings.forms import EXPLANATIONS, YES_OR_NO
from pipeline.ratings.reading import Row, read_rating, read_rows
from pipeline.search.study.preferences import BITS, Votes

MODELS = {name_key(model): model for model in BITS}
ASPECTS = {"informationrelevance": "informativeness"} | {name: name for name in EXPLANATIONS.scales}
MOST_COLUMNS = 1000
CASE = name_key("Input.sample_id")


def read_votes(path: Path) -> Votes:
    """A row is one rater's 0 or 1 for each model and aspect."""
    models, rows = _find_models(path)
    _, header = next((row for row in rows if any(row[1])), (0, []))
    header = list(map(name_key, header))
    if len(header) > MOST_COLUMNS:
        raise PageqaError(f"{path} is over the limit of {MOST_COLUMNS} columns")
    # A model's name stands only over its first column.
    above = [next(filter(None, models[column::-1]), "") for column in range(len(header))]
    named = [(MODELS.get(model), ASPECTS.get(it)) for model, it in zip(above, header, strict=True)]
    wanted = [(model, aspect) for aspect in EXPLANATIONS.scales for model in BITS]
    if header.count(CASE) != 1 or any(named.count(column) != 1 for column in wanted):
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
        if not (case := cells[header.index(CASE)]):
            raise PageqaError(f"{path}: row {number} has no Input.sample_id")
        for aspect, by_case in votes.items():
            texts = {model: cells[named.index((model, aspect))] for model in BITS}
            by_case[case].append(
                sum(
                    BITS[model] * read_rating(text, YES_OR_NO, f"{path}: row {number}, {aspect}")
                    for model, text in texts.items()
                )
            )
    if not all(votes.values()):
        raise PageqaError(f"{path} holds no votes")
    return votes


def _find_models(path: Path) -> tuple[list[str], Iterator[Row]]:
    rows = read_rows(path, [*MODELS, CASE, *ASPECTS])
    for _, cells in rows:
        names = list(map(name_key, cells))
        if MODELS.keys() <= set(names):
            return names, rows
    raise PageqaError(
        f"{path} has no header row that names DREM-HGN and DREM, as the study's AMT_results.csv "
        "has. Save it as CSV UTF-8."
    )
