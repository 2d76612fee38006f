"""Download, copy or generate one raw file."""

import shutil

from pipeline.config import GENERATED, load_params
from pipeline.corpus.demo.files import write_demo_file
from pipeline.corpus.download import download_gzip
from pipeline.corpus.sources import Kind, is_url, published_path
from pipeline.files import staged_folder
from stages.common import Paths, run


def main(category: str, kind: Kind) -> None:
    params, paths = load_params(), Paths(category)
    source, published = params.data.source, published_path(kind, category, params.data)
    with staged_folder(paths.raw / kind) as folder:
        if source == GENERATED:
            write_demo_file(
                folder / published.name, kind, category, params.data.release, params.demo
            )
        elif is_url(source):
            download_gzip(f"{source.rstrip('/')}/{published}", folder / published.name)
        else:
            (link,) = (paths.links / kind).glob("*.json*")
            shutil.copyfile(link, folder / link.name)


if __name__ == "__main__":
    run(main)
