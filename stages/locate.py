"""Note where each raw file comes from, and link to local ones so that DVC sees them change.

`data.source` cannot be a dependency itself, as it may be a URL or `generated`.
"""

from pipeline.config import GENERATED, load_params
from pipeline.corpus.sources import Kind, find_in_folder, is_url, published_path
from pipeline.files import staged_folder, write_json
from stages.common import Paths, in_project, run


def main(category: str) -> None:
    params = load_params()
    data = params.data
    with staged_folder(Paths(category).links) as links:
        for kind in Kind:
            (links / kind).mkdir()
            published = published_path(kind, category, data)
            origin: dict[str, object] = {"name": published.name}
            if data.source == GENERATED:
                origin |= {"demo": params.demo.model_dump(), "release": data.release}
            elif is_url(data.source):
                origin["url"] = f"{data.source.rstrip('/')}/{published}"
            else:
                found = find_in_folder(in_project(data.source), kind, category, data)
                origin["name"] = found.name
                (links / kind / found.name).symlink_to(found.resolve())
            write_json(links / kind / "origin.json", origin)


if __name__ == "__main__":
    run(main)
