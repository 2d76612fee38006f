"""Check the `search` params, and write out the ones that each stage and system uses.

DVC never reads the section itself, so a params.yaml without one still works in both pipelines.
"""

from pipeline.config import GENERATED, load_params
from pipeline.files import staged_folder, write_json
from pipeline.search.params import search_params
from pipeline.search.systems import SYSTEMS
from stages.common import run
from stages.search.paths import SETTINGS


def main() -> None:
    params = load_params()
    search = search_params(params)
    settings: dict[str, object] = {system: search.recipe_for(system) for system in SYSTEMS}
    settings |= search.model_dump(include={"benchmark", "evaluate", "study"})
    settings["synthetic"] = params.data.source == GENERATED
    with staged_folder(SETTINGS) as folder:
        for name, values in settings.items():
            write_json(folder / f"{name}.json", values)


if __name__ == "__main__":
    run(main)
