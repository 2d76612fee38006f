"""Note where each raw file comes from, and link to local ones so that DVC sees them change.

`data.source` cannot be a dependency itself, as it may be a URL or `generated`.
"""

import sys
from pathlib import Path

from pipeline.config import GENERATED, Params, load_params
from pipeline.corpus.sources import (
    TABLE_NAMES,
    Kind,
    Layout,
    find_in_folder,
    find_own_files,
    is_url,
    published_path,
)
from pipeline.errors import PageqaError
from pipeline.files import staged_folder, write_json
from stages.common import Paths, in_project, run


def main(category: str) -> None:
    params = load_params()
    data = params.data
    local = data.source != GENERATED and not is_url(data.source)
    layout, files, lack = _local_files(category, params) if local else (Layout.AMAZON, {}, "")
    with staged_folder(Paths(category).links) as links:
        for kind in Kind:
            (links / kind).mkdir()
            origin: dict[str, object] = {"layout": layout}
            if kind is Kind.QA and lack:
                origin["error"] = lack
            elif local:
                origin["files"] = [path.name for path in files[kind]]
                for path in files[kind]:
                    (links / kind / path.name).symlink_to(path.resolve())
            else:
                published = published_path(kind, category, data)
                origin["name"] = published.name
                if data.source == GENERATED:
                    origin |= {"demo": params.demo.model_dump(), "release": data.release}
                else:
                    origin["url"] = f"{data.source.rstrip('/')}/{published}"
            write_json(links / kind / "origin.json", origin)


def _local_files(category: str, params: Params) -> tuple[Layout, dict[Kind, list[Path]], str]:
    """Also why there are no questions, if so. Search needs none, so `acquire` raises that."""
    folder = in_project(params.data.source)
    own = find_own_files(folder / category)
    if not own and (own := find_own_files(folder)) and len(params.categories) > 1:
        raise PageqaError(
            f"with several categories, each needs a folder, as in {folder / category}"
        )
    if not own:
        return _amazon_files(folder, category, params)
    for kind, paths in own[1].items():
        if own[0] is Layout.TABLES and not paths:
            print(
                f"note: {category} has no table named {TABLE_NAMES[kind]}. If you add one, run "
                f"`dvc repro --force --single-item locate@{category}`.",
                file=sys.stderr,
            )
    if own[0] is Layout.BENCHMARK:
        return *own, f"{folder} holds a search benchmark, which has no questions."
    return *own, ""


def _amazon_files(
    folder: Path, category: str, params: Params
) -> tuple[Layout, dict[Kind, list[Path]], str]:
    found = {
        kind: [find_in_folder(folder, kind, category, params.data)]
        for kind in (Kind.REVIEWS, Kind.META)
    }
    try:
        found[Kind.QA] = [find_in_folder(folder, Kind.QA, category, params.data)]
    except PageqaError as error:
        return Layout.AMAZON, found, str(error)
    return Layout.AMAZON, found, ""


if __name__ == "__main__":
    run(main)
