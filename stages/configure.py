"""Check all of params.yaml, and write out for each system the params that it reads.

A train stage depends on its own system's file, so a param reruns only the systems that it affects.
"""

from pipeline.config import load_params
from pipeline.files import staged_folder, write_json
from pipeline.models.registry import settings_read_by
from stages.common import SETTINGS, run


def main() -> None:
    params = load_params()
    with staged_folder(SETTINGS) as folder:
        for system in params.systems:
            settings = settings_read_by(system, params.model, params.train)
            write_json(folder / f"{system}.json", settings)


if __name__ == "__main__":
    run(main)
