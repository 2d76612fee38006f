"""Check the `search` params, and write out the ones that each stage and system uses.

DVC never reads the section itself, so a params.yaml without one still works in both pipelines.
"""

from pipeline.corpus.params.source import GENERATED, DataParams
from pipeline.layout import SEARCH_PIPELINE, SEARCH_SETTINGS, search_setting
from pipeline.params import load_section
from pipeline.search.params import SearchParams
from pipeline.search.registry import SYSTEMS
from stages.common import run
from stages.settings import write_settings


def main() -> None:
    params = load_section("search", SearchParams)
    sections = params.model_dump()
    settings = {name: sections[name] for name in ("benchmark", "evaluate", "study")}
    settings["synthetic"] = load_section("data", DataParams).source == GENERATED
    for name in SYSTEMS:  # Each has a stage, which ends at once if it has no recipe.
        settings[name] = SYSTEMS.recipe(name, sections) if name in params.systems else None
    files = {search_setting(name): value for name, value in settings.items()}
    write_settings(SEARCH_PIPELINE, SEARCH_SETTINGS, files)


if __name__ == "__main__":
    run(main)
