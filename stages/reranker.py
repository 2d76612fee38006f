"""The reranker that `retrieve` and `swap` share."""

from pipeline.io.files import read_json
from pipeline.layout import RERANKER_RECIPE, in_project
from pipeline.params import load_section
from pipeline.registry import Recipe
from pipeline.retrieval.base import Reranker
from pipeline.training.params import RunSettings


def reranker_recipe() -> Recipe | None:
    stored = read_json(RERANKER_RECIPE)
    return Recipe(**stored) if stored else None


def load_reranker() -> Reranker | None:
    recipe = reranker_recipe()
    if not recipe:
        return None
    return recipe.build(in_project("."), load_section("run", RunSettings).device)
