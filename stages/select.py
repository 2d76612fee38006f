"""Filter and split the answers, and join them to their products' and authors' posts."""

import pyarrow.parquet as pq

from pipeline.corpus.sources import CORPUS_KINDS, POST_KINDS
from pipeline.dataset.params.select import SelectParams
from pipeline.dataset.presplit import is_presplit, select_presplit
from pipeline.dataset.selection import Corpus, select
from pipeline.io.files import staged_folder, write_json
from pipeline.layout import PROVENANCE, Paths
from pipeline.params import load_sections
from pipeline.tracking.provenance import Provenance
from stages.common import run


def main(category: str) -> None:
    paths, params = Paths(category), load_sections(SelectParams)
    corpus = Corpus(*map(paths.ingested, CORPUS_KINDS), *map(paths.other_posts, POST_KINDS))
    with staged_folder(paths.selected.parent) as folder:
        posts = folder / paths.posts.name
        if is_presplit(corpus.answers):
            examples, counts = select_presplit(corpus.answers, posts)
        else:
            examples, counts = select(corpus, params, posts)
        pq.write_table(examples, folder / paths.selected.name)
        write_json(folder / paths.select_counts.name, counts)

        made_with = Provenance(params.model_dump())
        for kind in CORPUS_KINDS:
            made_with |= Provenance.read(paths.ingested(kind).with_name(PROVENANCE))
        made_with |= Provenance.read(paths.other_post_counts.with_name(PROVENANCE))
        made_with |= Provenance.of_data([paths.selected, paths.posts], folder)
        made_with.write(folder / PROVENANCE)


if __name__ == "__main__":
    run(main)
