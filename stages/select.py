"""Filter and split the answers, and join them to their products' and authors' posts."""

import pyarrow.parquet as pq

from pipeline.config import load_params
from pipeline.dataset.given import is_given, select_given
from pipeline.dataset.selection import Corpus, select
from pipeline.files import staged_folder, write_json
from stages.common import Paths, run


def main(category: str) -> None:
    params, artifacts = load_params(), Paths(category).artifacts
    tables = (artifacts / "ingest" / kind / "rows.parquet" for kind in ("qa", "reviews", "meta"))
    with staged_folder(artifacts / "select") as folder:
        corpus, posts = Corpus(*tables), folder / "posts.parquet"
        if is_given(corpus.answers):
            examples, counts = select_given(corpus.answers, posts)
        else:
            examples, counts = select(corpus, params, posts)
        pq.write_table(examples, folder / "examples.parquet")
        write_json(folder / "counts.json", counts)


if __name__ == "__main__":
    run(main)
