"""Where a project keeps its artifacts, from its root. The dvc.yaml files name the same places."""

import os
from pathlib import Path

LIBRARY, STAGES = "pipeline", "stages"
MAIN_PIPELINE, SEARCH_PIPELINE = "dvc.yaml", "stages/search/dvc.yaml"
SEARCH_LOCK, NOT_RUN = "stages/search/dvc.lock", "not run yet"  # The latter in place of a command.
READER_PIPELINE, READER_SETTINGS = "stages/reader/dvc.yaml", Path("artifacts/reader-settings")
TYPED_PIPELINE, TYPED_SETTINGS = "stages/typed/dvc.yaml", Path("artifacts/typed-settings")
SETTINGS, SEARCH_SETTINGS = Path("artifacts/settings"), Path("artifacts/search-settings")
READER_RECIPES, RETRIEVER_RECIPE = SETTINGS / "readers.json", SETTINGS / "retriever.json"
RERANKER_RECIPE, EVALUATION_PLAN = SETTINGS / "reranker.json", SETTINGS / "evaluation.json"
WORD_VECTORS = Path("data/vectors")
DOWNLOADS = "data/downloads"  # Unfinished ones, and those of `history.categories`.
LOGS = "artifacts/logs"  # One for each stage that `pageqa run` ran.
RATINGS, PREDICTIONS = Path("ratings"), Path("predictions")
ANSWER_SCORES = "answer_scores.parquet"  # In a category's metrics, of either pipeline.
# Each of these is in the folder that it describes.
PROVENANCE, ORIGIN = "provenance.json", "origin.json"
EXPORT_CONFIG, EXPORT_EVIDENCE, EXPORT_CODE = "config.json", "evidence.sqlite", "code"
EXPORT_RETRIEVER, EXPORT_RERANKER, FOLDS = "retriever", "reranker", "folds"
STORE_POSTS, STORE_LOCK, STORE_MODELS = "store.sqlite", "lock", "models"
STORE_OVERVIEWS = "overviews"


def fitting_recipe(system: str) -> Path:
    return SETTINGS / "train" / f"{system}.json"


def answering_recipe(system: str) -> Path:
    return SETTINGS / "generate" / f"{system}.json"


def is_wanted(run: str) -> Path:
    """It holds `false` for a later seed of a system in `one_seed`."""
    return SETTINGS / "wanted" / f"{run}.json"


def search_setting(name: str) -> Path:
    return SEARCH_SETTINGS / f"{name}.json"


def in_project(path: str) -> Path:
    """For a path in params.yaml. An experiment may run in a copy; DVC_ROOT is the real project."""
    return Path(os.environ.get("DVC_ROOT", ".")) / Path(path).expanduser()


class Paths:
    """One category's files in PAGE's pipeline. A `run` is a system and a seed, as in `page-1`."""

    def __init__(self, category: str, root: Path = Path()) -> None:
        self.category, self.root = category, root
        self.links = root / "data/links" / category
        self.reader = self.links / "reader.json"
        self.artifacts = root / "artifacts" / category
        self.metrics = root / "metrics" / category
        self.other_links = self.links / "history"
        self.other_post_counts = self.artifacts / "history/counts.json"
        self.selected = self.artifacts / "select/examples.parquet"
        self.posts = self.artifacts / "select/posts.parquet"
        self.select_counts = self.artifacts / "select/counts.json"
        self.tokenised = self.artifacts / "chunk/examples.parquet"
        self.snippets = self.artifacts / "chunk/snippets.parquet"
        self.examples = self.artifacts / "examples.parquet"
        self.swapped = self.artifacts / "swapped.parquet"
        self.vocabulary = self.artifacts / "vectorize/vocabulary.json"
        self.vectors = self.artifacts / "vectorize/vectors.parquet"
        self.scored = self.artifacts / "scored.parquet"
        self.analysis = self.artifacts / "analysis.json"
        self.dataset_summary = self.metrics / "dataset.json"
        self.scores = self.metrics / "scores.json"
        self.answer_scores = self.metrics / ANSWER_SCORES
        self.predictions = root / PREDICTIONS / category
        self.precision_curve = self.metrics / "precision_coverage.csv"
        self.rating_summary = self.metrics / "ratings.json"
        self.sheets = self.artifacts / "sheets"
        self.tables = root / "metrics/tables" / category
        self.report = self.artifacts / "report.html"
        self.index_folder = self.artifacts / "index"

    def raw(self, kind: str) -> Path:
        return self.root / "data/raw" / self.category / kind

    def ingested(self, kind: str) -> Path:
        return self.artifacts / "ingest" / kind / "rows.parquet"

    def ingest_counts(self, kind: str) -> Path:
        return self.ingested(kind).with_name("counts.json")

    def other_posts(self, kind: str) -> Path:
        return self.artifacts / "history" / f"{kind}.parquet"

    def provenance(self, stage: str) -> Path:
        """For the stages that `train` reads. In their outputs, it would retrain at every edit."""
        return self.artifacts / "provenance" / f"{stage}.json"

    def model(self, run: str) -> Path:
        return self.artifacts / "models" / run

    def checkpoint(self, run: str) -> Path:
        return self.artifacts / "checkpoints" / f"{run}.pt"

    def training_summary(self, run: str) -> Path:
        return self.metrics / "training" / f"{run}.json"

    def curve(self, run: str) -> Path:
        return self.metrics / "curves" / f"{run}.csv"

    def answers(self, run: str) -> Path:
        return self.artifacts / "answers" / f"{run}.parquet"

    def topics(self, run: str) -> Path:
        return self.artifacts / "topics" / f"{run}.json"


class SearchPaths:
    """One category's files in the search pipeline."""

    def __init__(self, category: str, root: Path = Path()) -> None:
        self.category, self.root = category, root
        self.artifacts = Paths(category, root).artifacts / "search"
        self.metrics = root / "metrics/search" / category
        self.benchmark = self.artifacts / "benchmark"
        self.analysis = self.artifacts / "evaluation/analysis.json"
        self.cases = self.artifacts / "cases.json"
        self.sheets = self.artifacts / "sheets"
        self.tables = self.metrics / "tables"
        self.topic_scores = self.analysis.with_name("topics.parquet")
        self.answer_scores = self.metrics / ANSWER_SCORES
        self.report = self.artifacts / "report.html"

    def system(self, name: str) -> Path:
        return self.artifacts / "systems" / name

    def ranking(self, name: str) -> Path:
        return self.system(name) / "test.run"

    def no_user_ranking(self, name: str) -> Path:
        return self.system(name) / "no_user.run"

    def trained(self, name: str) -> Path | None:
        """The system's folder, unless it was skipped."""
        return self.system(name) if self.ranking(name).exists() else None

    def skip_note(self, name: str) -> Path:
        """In place of the ranking of a system that did not run. It holds the reason."""
        return self.system(name) / "skipped"

    def checkpoint(self, name: str) -> Path:
        return self.artifacts / "checkpoints" / f"{name}.pt"

    def training_summary(self, name: str) -> Path:
        return self.metrics / "training" / f"{name}.json"

    def summary(self, name: str) -> Path:
        """`benchmark`, `scores`, `fidelity` or `study`."""
        return self.metrics / f"{name}.json"


class TypedPaths:
    """The files of the benchmark of typed queries."""

    stores, ranks = Path("artifacts/typed/stores"), Path("artifacts/typed/ranks.parquet")
    weights, tables = Path("metrics/typed/weights.json"), Path("metrics/typed/tables")


class ReaderPaths:
    """The files of the pipeline that trains the reader."""

    artifacts, metrics = Path("artifacts/reader"), Path("metrics/reader")
    pairs, held_out = artifacts / "pairs.parquet", artifacts / "held-out.jsonl"
    checkpoint = artifacts / "checkpoint.pt"
    trained = artifacts / "trained"  # A reader that has no threshold of its own yet.
    model = artifacts / "model"
    tables = metrics / "tables"
