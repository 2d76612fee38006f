"""Check PAGE's params, and write the recipe of each reader, retriever, system and metric."""

from pathlib import Path

from pipeline import layout
from pipeline.config import load_params
from pipeline.corpus.readers.registry import READERS
from pipeline.evaluation.metrics.registry import METRICS
from pipeline.evaluation.plan import EvaluationPlan
from pipeline.retrieval.registry import RETRIEVERS, reranker_recipe
from pipeline.systems.registry import SYSTEMS
from stages.common import run
from stages.settings import write_settings


def main() -> None:
    params = load_params()
    SYSTEMS.require(params.systems, "systems")
    SYSTEMS.require(params.one_seed, "one_seed")
    SYSTEMS.require(params.ratings.systems, "ratings.systems")
    RETRIEVERS.require([params.retrieve.retriever], "retrieve.retriever")
    sections = params.sections()
    settings: dict[Path, object] = {
        layout.READER_RECIPES: READERS.recipes(sections),
        layout.RETRIEVER_RECIPE: RETRIEVERS.recipe(params.retrieve.retriever, sections),
        layout.RERANKER_RECIPE: reranker_recipe(sections),
        layout.EVALUATION_PLAN: EvaluationPlan.make(SYSTEMS, METRICS, sections),
    }
    for name in params.systems:
        fitting = SYSTEMS[name].fitting_recipe(name, SYSTEMS.folder, sections)
        settings[layout.fitting_recipe(name)] = fitting
        settings[layout.answering_recipe(name)] = SYSTEMS.recipe(name, sections)
        for seed in params.seeds:
            settings[layout.is_wanted(f"{name}-{seed}")] = seed in params.seeds_of(name)
    write_settings(layout.MAIN_PIPELINE, layout.SETTINGS, settings)


if __name__ == "__main__":
    run(main)
