"""Download, copy or generate the raw files of one kind.

It reads no params, only what `locate` wrote, so that little can make it download a file again.
"""

import shutil

from pipeline.corpus.demo.files import Size, write_demo_file
from pipeline.corpus.sources import Kind
from pipeline.errors import PageqaError
from pipeline.io.files import read_json, staged_folder
from pipeline.layout import DOWNLOADS, ORIGIN, SEARCH_PIPELINE, Paths, in_project
from stages.common import run


def main(category: str, kind: Kind) -> None:
    paths = Paths(category)
    origin = read_json(paths.links / kind / ORIGIN)
    if "error" in origin:
        (paths.links / kind / ORIGIN).unlink()  # So that the next run looks again.
        raise PageqaError(
            f"{origin['error']} Once that is put right, run this again. "
            f"Search needs no questions: `dvc repro {SEARCH_PIPELINE}`."
        )
    with staged_folder(paths.raw(kind)) as folder:
        if "url" in origin:
            from pipeline.corpus.download import download_gzip  # Its imports outlast a copy.

            unfinished = in_project(DOWNLOADS)
            download_gzip(origin["url"], folder / origin["name"], unfinished, origin.get("sha256"))
        elif "demo" in origin:
            size = Size(**origin["demo"])
            write_demo_file(folder / origin["name"], kind, category, origin["release"], size)
        else:
            for name in origin["files"]:
                shutil.copyfile(paths.links / kind / name, folder / name)
        (folder / ".keep").touch()  # There may be no file, and DVC warns of an empty output.


if __name__ == "__main__":
    run(main)
