"""What `data.source` lacks, found as the pipeline would find it but before any stage runs."""

from pathlib import Path

from pipeline.config import load_params
from pipeline.corpus.params.source import GENERATED
from pipeline.corpus.readers.base import find_other_category, find_source
from pipeline.corpus.readers.registry import READERS
from pipeline.corpus.sources import Kind, is_url
from pipeline.errors import PageqaError
from pipeline.presets import FOR_SEARCH, Preset


def source_problems(preset: Preset) -> list[str]:
    """They are no errors, as `categories` is often set afterwards."""
    params = load_params()
    if params.data.source == GENERATED or is_url(params.data.source):
        return []
    source = Path(params.data.source).expanduser()
    readers = {recipe.name: recipe.build() for recipe in READERS.recipes(params.sections())}
    problems = []
    for category in params.categories:
        try:
            _, found = find_source(readers, source, category, len(params.categories) == 1)
        except PageqaError as error:
            problems.append(str(error))
            continue
        if preset not in FOR_SEARCH:
            problems.append(found.no_questions)
        elif not found.files.get(Kind.META):
            problems.append(f"{source} has neither products nor a search benchmark.")
    others = (name for name in params.history.categories if name not in params.categories)
    if absent := [name for name in others if not find_other_category(readers, source, name)]:
        problems.append(f"{source} lacks these history.categories: {', '.join(absent)}")
    return list(filter(None, dict.fromkeys(problems)))
