"""What the stages that fit a system share. A system that does not run leaves only a note."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from pipeline.errors import print_note
from pipeline.io.files import read_json, staged, staged_folder, write_json
from pipeline.layout import PROVENANCE, SearchPaths, search_setting
from pipeline.registry import Recipe
from pipeline.search.benchmark.data import Benchmark
from pipeline.search.runs import Evaluator, Scorer, write_run
from pipeline.tracking.provenance import Provenance
from pipeline.training.resume import ResumePoint, resumable

# It may write more to the folder, and returns what was chosen on validation.
Fit = Callable[[Recipe, Benchmark, ResumePoint, Path], tuple[Scorer, dict[str, Any]]]


def fit_and_rank(category: str, system: str, fit: Fit) -> None:
    paths, stored = SearchPaths(category), read_json(search_setting(system))
    if not stored:
        return _skip(paths, system, "it is not in search.systems")
    recipe, benchmark = Recipe(**stored), Benchmark.load(paths.benchmark)
    if recipe.options["needs_text"] and not benchmark.has_text:
        print_note(f"skipping {system}, as {category} has no review text")
        return _skip(paths, system, "the benchmark has no review text")
    with (
        resumable(paths.checkpoint(system), recipe, benchmark.digest) as resume,
        staged_folder(paths.system(system)) as folder,
        staged(paths.training_summary(system)) as summary_file,
    ):
        score, summary = fit(recipe, benchmark, resume, folder)
        ranking = Evaluator(benchmark, "test").run(score)
        write_run(folder / paths.ranking(system).name, ranking, system)
        Provenance.of_recipe("system", recipe).write(folder / PROVENANCE)
        write_json(summary_file, summary)


def _skip(paths: SearchPaths, system: str, reason: str) -> None:
    with staged_folder(paths.system(system)) as folder:
        (folder / paths.skip_note(system).name).write_text(reason)
    with staged(paths.training_summary(system)) as summary_file:
        write_json(summary_file, {})
