"""The two places that a model and its evidence can be: a project, and an exported folder."""

import hashlib
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pageqa.lock import require_current
from pipeline.config import load_params
from pipeline.errors import PageqaError
from pipeline.files import read_json
from pipeline.search.benchmark.data import Benchmark
from pipeline.search.listing import listing
from pipeline.serving.index import Index
from pipeline.serving.indexing import INDEX_VERSION, index_inputs, write_index
from pipeline.serving.manifest import CONFIG, EVIDENCE, Manifest, Trained, read_export
from stages.common import Paths
from stages.search.paths import PIPELINE, SearchPaths


class Project:
    def __init__(self, root: Path, category: str | None) -> None:
        self._root, self.params = root, load_params(root / "params.yaml")
        listed = self.params.categories
        if category not in listed and (category or len(listed) > 1):
            raise PageqaError(f"choose a category from {', '.join(listed)}")
        self.category = category or listed[0]
        self.artifacts = root / Paths(self.category).artifacts
        self._benchmark = root / SearchPaths(self.category).benchmark

    def made_by(self, stage: str, path: Path) -> Path:
        if not path.exists():
            raise PageqaError(f"{path} is missing. Run `dvc repro {stage}` in the project.")
        return path

    def trained(self, system: str | None, seed: int | None) -> Trained:
        params, category = self.params, self.category
        system = system or ("page" if "page" in params.systems else params.systems[-1])
        seed = params.seeds[0] if seed is None else seed
        if system not in params.systems or seed not in params.seeds:
            raise PageqaError(
                f"params.yaml has the systems {', '.join(params.systems)} and the seeds "
                f"{params.seeds}, and not {system} with seed {seed}"
            )
        stage, name = f"train@{category}-{system}-{seed}", f"{system}-{seed}"
        folder = self.made_by(stage, self.artifacts / "models" / name)
        if not (stored := read_json(folder / "model.json")):
            raise PageqaError(f"{system} has no model. Choose another system.")
        require_current(self._root, stage)
        shared = params.model_dump(include={"chunk", "retrieve", "vectorize", "decode"})
        manifest = Manifest(
            category=category, system=system, seed=seed, model=stored["settings"], **shared
        )
        vocabulary = self.made_by(stage, self.artifacts / "vectorize/vocabulary.json")
        return Trained(manifest, folder, vocabulary)

    def benchmark(self) -> Benchmark:
        return Benchmark.load(self.made_by(PIPELINE, self._benchmark))

    def listing(self, what: str, search: str, limit: int) -> list[dict[str, Any]]:
        """Users and products are PAGE's, unless only search has run."""
        has_posts = all(map(Path.exists, index_inputs(self.artifacts)))
        if what == "queries" or (
            what != "questions" and self._benchmark.exists() and not has_posts
        ):
            return listing(self.benchmark(), what, search, limit)
        return self.index().listing(what, search, limit)

    def index(self) -> Index:
        return Index(self.index_file())

    def index_file(self) -> Path:
        """Built on first use, and named after its inputs so that an outdated one is never read."""
        inputs = [self.made_by(f"select@{self.category}", p) for p in index_inputs(self.artifacts)]
        stamps = [(path.stat().st_size, path.stat().st_mtime_ns) for path in inputs]
        with_answers = self.params.facts.with_answers
        name = hashlib.sha256(repr([INDEX_VERSION, with_answers, stamps]).encode()).hexdigest()[:16]
        path = self.artifacts / "index" / f"{name}.sqlite"
        if not path.exists():
            print(f"Indexing the posts of {self.category}, once.", file=sys.stderr)
            path.parent.mkdir(exist_ok=True)
            # A draft of its own, as several processes may start at once.
            with TemporaryDirectory(dir=path.parent) as scratch:
                write_index(inputs, with_answers, Path(scratch, path.name))
                Path(scratch, path.name).replace(path)
            for outdated in set(path.parent.glob("*.sqlite")) - {path}:
                outdated.unlink(missing_ok=True)
        return path


class Export:
    def __init__(self, folder: Path, category: str | None) -> None:
        self._folder, self._trained = folder, read_export(folder)
        self._require("category", category)

    def trained(self, system: str | None, seed: int | None) -> Trained:
        self._require("system", system)
        self._require("seed", seed)
        return self._trained

    def listing(self, what: str, search: str, limit: int) -> list[dict[str, Any]]:
        if what == "queries":
            raise PageqaError(f"{self._folder} is an exported model, and only a project can search")
        return self.index().listing(what, search, limit)

    def index(self) -> Index:
        if not (self._folder / EVIDENCE).is_file():
            raise PageqaError(
                f"{self._folder} holds no products or users. Give the facts and history "
                "directly, or export the model with --with-evidence."
            )
        return Index(self._folder / EVIDENCE)

    def _require(self, name: str, wanted: object) -> None:
        held = getattr(self._trained.manifest, name)
        if wanted not in (None, held):
            raise PageqaError(f"{self._folder} holds the {name} {held}, and not {wanted}")


def open_folder(path: Path, category: str | None) -> Project | Export:
    path = path.expanduser().resolve()
    if (path / "params.yaml").is_file():
        return Project(path, category)
    if (path / CONFIG).is_file():
        return Export(path, category)
    raise PageqaError(f"{path} is neither a project nor an exported model")
