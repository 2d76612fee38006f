"""Link to a category's source files, so that DVC notices when one changes.

`data.source` cannot be a dependency itself, as it may be a URL or `generated`.
"""

import os
from pathlib import Path

from pipeline.config import GENERATED, load_params
from pipeline.corpus.sources import Kind, find_in_folder, is_url, published_path
from pipeline.files import staged_folder
from stages.common import Paths, run


def main(category: str) -> None:
    data = load_params().data
    # An experiment may run in a temporary copy of the project. DVC_ROOT is the real one.
    source = Path(os.environ.get("DVC_ROOT", ".")) / Path(data.source).expanduser()
    with staged_folder(Paths(category).links) as links:
        for kind in Kind:
            published = published_path(kind, category, data)
            (links / kind).mkdir()
            if data.source == GENERATED or is_url(data.source):
                (links / kind / "origin.txt").write_text(f"{data.source} {published}\n")
            else:
                found = find_in_folder(source, kind, category, data)
                (links / kind / found.name).symlink_to(found.resolve())


if __name__ == "__main__":
    run(main)
