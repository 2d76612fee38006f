"""Choose the reader, note where each raw file comes from, and link to local ones.

Through the links DVC sees them change. `data.source` cannot be a dependency itself, as it may be
a URL or `generated`.
"""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

from pipeline.corpus.params.source import GENERATED, DataParams, DemoParams
from pipeline.corpus.readers.base import Found, find_other_category, find_source, flat_names
from pipeline.corpus.sources import (
    CORPUS_KINDS,
    POST_KINDS,
    PUBLISHED_READER,
    Kind,
    is_url,
    published_path,
)
from pipeline.dataset.params.select import HistoryParams
from pipeline.errors import print_warning
from pipeline.io.files import read_json, staged_folder, write_json
from pipeline.layout import ORIGIN, READER_RECIPES, Paths, in_project
from pipeline.params import load_section
from pipeline.registry import Recipe
from stages.common import run


def main(category: str) -> None:
    paths, data = Paths(category), load_section("data", DataParams)
    recipes = {stored["name"]: Recipe(**stored) for stored in read_json(READER_RECIPES)}
    is_local = data.source != GENERATED and not is_url(data.source)
    readers = {name: recipe.build() for name, recipe in recipes.items()} if is_local else {}
    name, found = PUBLISHED_READER, None
    if is_local:
        is_only = len(load_section("categories", list[str])) == 1
        name, found = find_source(readers, in_project(data.source), category, is_only)
    with staged_folder(paths.links) as links:
        write_json(links / paths.reader.name, asdict(recipes[name]))
        _write_origins(links, CORPUS_KINDS, found, category, data)
        _write_origins(links, [Kind.ORDERS], found or Found({}), category, data)

        history, chosen = links / paths.other_links.name, {}
        history.mkdir()
        for other in dict.fromkeys(load_section("history", HistoryParams).categories):
            name, found = PUBLISHED_READER, None if is_url(data.source) else Found({})
            if is_local and (local := find_other_category(readers, in_project(data.source), other)):
                name, found = local[0], Found(local[1].files)
            if other != category:
                chosen[other] = asdict(recipes[name])
                _write_origins(history / other, POST_KINDS, found, other, data)
        write_json(history / ORIGIN, chosen)


def _write_origins(
    links: Path, kinds: Iterable[Kind], found: Found | None, category: str, data: DataParams
) -> None:
    for kind in kinds:
        (links / kind).mkdir(parents=True, exist_ok=True)
        origin = _link(found, kind, links / kind) if found else _published(kind, category, data)
        write_json(links / kind / ORIGIN, origin)


def _link(found: Found, kind: Kind, folder: Path) -> dict[str, object]:
    if kind is Kind.QA and found.no_questions:
        return {"error": found.no_questions}  # For `acquire` to raise, which search never runs.
    files = found.files.get(kind, [])
    names = flat_names(files)
    for name, path in zip(names, files, strict=True):
        (folder / name).symlink_to(path.resolve())
    return {"files": names}


def _published(kind: Kind, category: str, data: DataParams) -> dict[str, object]:
    path = published_path(kind, category, data)
    if data.source == GENERATED:
        size = load_section("demo", DemoParams).model_dump()
        return {"name": path.name, "demo": size, "release": data.release}
    origin: dict[str, object] = {"name": path.name, "url": f"{data.source.rstrip('/')}/{path}"}
    if path.name in data.sha256:
        origin["sha256"] = data.sha256[path.name]
    elif data.sha256:
        print_warning(f"data.sha256 has no {path.name}, so it goes unchecked")
    return origin


if __name__ == "__main__":
    run(main)
