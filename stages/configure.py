"""Check PAGE's params, and write out for each system the params and code that it uses.

A train stage depends on its own system's file, so a change reruns only the systems that it affects.
"""

from pipeline.config import load_params
from pipeline.files import staged_folder, write_json
from pipeline.models.registry import check_known, recipe_for
from stages.common import SETTINGS, run


def main() -> None:
    params = load_params()
    check_known(params.systems, "systems")
    check_known(params.ratings.systems, "ratings.systems")
    with staged_folder(SETTINGS) as folder:
        for system in params.systems:
            recipe = recipe_for(system, params.model, params.train, params.finetune)
            write_json(folder / f"{system}.json", recipe)


if __name__ == "__main__":
    run(main)
