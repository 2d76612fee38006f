"""Download, copy or generate one raw file.

It reads no params, only what `locate` wrote, so that little can make it download a file again.
"""

import shutil

from pipeline.corpus.demo.files import Size, write_demo_file
from pipeline.corpus.download import download_gzip
from pipeline.corpus.sources import Kind
from pipeline.files import read_json, staged_folder
from stages.common import Paths, run


def main(category: str, kind: Kind) -> None:
    paths = Paths(category)
    origin = read_json(paths.links / kind / "origin.json")
    with staged_folder(paths.raw / kind) as folder:
        path = folder / origin["name"]
        if "url" in origin:
            download_gzip(origin["url"], path)
        elif "demo" in origin:
            write_demo_file(path, kind, category, origin["release"], Size(**origin["demo"]))
        else:
            shutil.copyfile(paths.links / kind / path.name, path)


if __name__ == "__main__":
    run(main)
