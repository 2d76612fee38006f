"""Where a project keeps its artifacts, from its root. The dvc.yaml files name the same places."""

import os
from dataclasses import dataclass
from pathlib import Path

LIBRARY, STAGES = "pipeline", "stages"
MAIN_PIPELINE, SEARCH_PIPELINE = "dvc.yaml", "stages/search/dvc.yaml"
SEARCH_LOCK, NOT_RUN = "stages/search/dvc.lock", "not run yet"  # The latter in place of a command.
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
EXPORT_RERANKER, FOLDS = "reranker", "folds"
STORE_POSTS, STORE_LOCK, STORE_MODELS = "store.sqlite", "lock", "models"


def fitting_recipe(system: str) -> Path:
    return SETTINGS / "train" / f"{system}.json"


def answering_recipe(system: str) -> Path:
    return SETTINGS / "generate" / f"{system}.json"


def search_setting(name: str) -> Path:
    return SEARCH_SETTINGS / f"{name}.json"


def in_project(path: str) -> Path:
    """For a path in params.yaml. An experiment may run in a copy; DVC_ROOT is the real project."""
    return Path(os.environ.get("DVC_ROOT", ".")) / Path(path).expanduser()


@dataclass(frozen=True)
class Paths:
    """One category's files in PAGE's pipeline. A `run` is a system and a seed, as in `page-1`."""

    category: str
    root: Path = Path()

    @property
    def links(self) -> Path:
        return self.root / "data/links" / self.category

    @property
    def reader(self) -> Path:
        return self.links / "reader.json"

    @property
    def artifacts(self) -> Path:
        return self.root / "artifacts" / self.category

    @property
    def metrics(self) -> Path:
        return self.root / "metrics" / self.category

    def raw(self, kind: str) -> Path:
        return self.root / "data/raw" / self.category / kind

    def ingested(self, kind: str) -> Path:
        return self.artifacts / "ingest" / kind / "rows.parquet"

    def ingest_counts(self, kind: str) -> Path:
        return self.ingested(kind).with_name("counts.json")

    @property
    def other_links(self) -> Path:
        return self.links / "history"

    def other_posts(self, kind: str) -> Path:
        return self.artifacts / "history" / f"{kind}.parquet"

    @property
    def other_post_counts(self) -> Path:
        return self.artifacts / "history/counts.json"

    @property
    def selected(self) -> Path:
        return self.artifacts / "select/examples.parquet"

    @property
    def posts(self) -> Path:
        return self.artifacts / "select/posts.parquet"

    @property
    def select_counts(self) -> Path:
        return self.artifacts / "select/counts.json"

    @property
    def tokenised(self) -> Path:
        return self.artifacts / "chunk/examples.parquet"

    @property
    def snippets(self) -> Path:
        return self.artifacts / "chunk/snippets.parquet"

    @property
    def examples(self) -> Path:
        return self.artifacts / "examples.parquet"

    @property
    def swapped(self) -> Path:
        return self.artifacts / "swapped.parquet"

    @property
    def vocabulary(self) -> Path:
        return self.artifacts / "vectorize/vocabulary.json"

    @property
    def vectors(self) -> Path:
        return self.artifacts / "vectorize/vectors.parquet"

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

    @property
    def scored(self) -> Path:
        return self.artifacts / "scored.parquet"

    @property
    def analysis(self) -> Path:
        return self.artifacts / "analysis.json"

    @property
    def dataset_summary(self) -> Path:
        return self.metrics / "dataset.json"

    @property
    def scores(self) -> Path:
        return self.metrics / "scores.json"

    @property
    def answer_scores(self) -> Path:
        return self.metrics / ANSWER_SCORES

    @property
    def predictions(self) -> Path:
        return self.root / PREDICTIONS / self.category

    @property
    def precision_curve(self) -> Path:
        return self.metrics / "precision_coverage.csv"

    @property
    def rating_summary(self) -> Path:
        return self.metrics / "ratings.json"

    @property
    def sheets(self) -> Path:
        return self.artifacts / "sheets"

    @property
    def tables(self) -> Path:
        return self.root / "metrics/tables" / self.category

    @property
    def report(self) -> Path:
        return self.artifacts / "report.html"

    @property
    def index_folder(self) -> Path:
        return self.artifacts / "index"


@dataclass(frozen=True)
class SearchPaths:
    """One category's files in the search pipeline."""

    category: str
    root: Path = Path()

    @property
    def artifacts(self) -> Path:
        return Paths(self.category, self.root).artifacts / "search"

    @property
    def metrics(self) -> Path:
        return self.root / "metrics/search" / self.category

    @property
    def benchmark(self) -> Path:
        return self.artifacts / "benchmark"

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

    @property
    def analysis(self) -> Path:
        return self.artifacts / "evaluation/analysis.json"

    @property
    def cases(self) -> Path:
        return self.artifacts / "cases.json"

    @property
    def sheets(self) -> Path:
        return self.artifacts / "sheets"

    def summary(self, name: str) -> Path:
        """`benchmark`, `scores`, `fidelity` or `study`."""
        return self.metrics / f"{name}.json"

    @property
    def tables(self) -> Path:
        return self.metrics / "tables"

    @property
    def topic_scores(self) -> Path:
        return self.analysis.with_name("topics.parquet")

    @property
    def answer_scores(self) -> Path:
        return self.metrics / ANSWER_SCORES

    @property
    def report(self) -> Path:
        return self.artifacts / "report.html"
