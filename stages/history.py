"""Gather what this category's users posted in `history.categories`."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow.parquet as pq

from pipeline.corpus.other_categories import OtherCategory, gather_history
from pipeline.corpus.params.ingest import IngestParams
from pipeline.corpus.sources import POST_KINDS, Kind
from pipeline.io.files import read_json, staged_folder, write_json
from pipeline.layout import DOWNLOADS, ORIGIN, PROVENANCE, Paths, in_project
from pipeline.params import load_section
from pipeline.registry import Recipe
from pipeline.tracking.provenance import Provenance
from stages.common import run


def main(category: str) -> None:
    paths, limits = Paths(category), load_section("ingest", IngestParams)
    own = {kind: paths.ingested(kind) for kind in POST_KINDS}
    tables = {kind: paths.other_posts(kind) for kind in POST_KINDS}
    has_ids = "user_id" in pq.read_schema(own[Kind.QA]).names  # Line-aligned data has none.
    with staged_folder(paths.other_post_counts.parent) as folder:
        drafts = {kind: folder / table.name for kind, table in tables.items()}
        sources = _sources(paths.other_links) if has_ids else ()
        write_json(
            folder / paths.other_post_counts.name, gather_history(sources, own, drafts, limits)
        )
        Provenance.of_data(tables.values(), folder).write(folder / PROVENANCE)


def _sources(links: Path) -> Iterator[OtherCategory]:
    """As `locate` noted them. Each is downloaded only when its turn comes."""
    for category, recipe in read_json(links / ORIGIN).items():
        files: dict[Kind, list[Path]] = {}
        for kind in POST_KINDS:
            origin = read_json(links / category / kind / ORIGIN)
            if "url" in origin:
                from pipeline.corpus.download import cached_gzip  # Slow, and seldom needed.

                path = cached_gzip(origin["url"], in_project(DOWNLOADS), origin.get("sha256"))
                files[kind] = [path] if path else []
            else:
                files[kind] = [links / category / kind / name for name in origin["files"]]
        yield OtherCategory(category, Recipe(**recipe).build(), files)


if __name__ == "__main__":
    run(main)
