"""Make a store of each category that has queries, with a store's default params."""

from pipeline.corpus.params.source import DataParams
from pipeline.errors import PageqaError
from pipeline.io.files import staged_folder
from pipeline.layout import TypedPaths, in_project
from pipeline.params import load_section
from pipeline.search.typed.queries import by_category
from pipeline.store.indexing import index_store
from stages.common import run


def main() -> None:
    source = in_project(load_section("data", DataParams).source)
    with staged_folder(TypedPaths.stores) as folder:
        for category in by_category():
            files = sorted(source.rglob(f"meta_{category}.json*"))
            if not files:
                raise PageqaError(f"{source} has no meta_{category}.json.gz, in any folder")
            index_store(folder / category, str(files[0].parent), category)


if __name__ == "__main__":
    run(main)
