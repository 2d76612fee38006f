"""A project's params and scores at a commit, an experiment or the workspace. No cache is needed."""

from pathlib import Path, PurePosixPath
from typing import Any

from dvc.repo import Repo
from dvc.repo.experiments.utils import exp_refs_by_baseline
from dvc.scm import resolve_rev
from dvc.utils.flatten import flatten
from dvc.utils.serialize import parse_yaml

from pipeline.comparing.revisions import Revision
from pipeline.evaluation.answer_scores import AnswerScores
from pipeline.layout import ANSWER_SCORES

WORKSPACE = "workspace"


def read_revision(repo: Repo, name: str) -> Revision:
    with repo.switch(name if name == WORKSPACE else resolve_rev(repo.scm, name)):
        files, root = repo.fs, repo.root_dir

        def yaml(path: str) -> dict[str, Any]:
            path = files.join(root, path)
            return parse_yaml(files.cat_file(path).decode(), path) if files.exists(path) else {}

        params, scores = flatten(yaml("params.yaml")), {}
        folder = files.join(root, "metrics")
        for path in sorted(files.find(folder) if files.exists(folder) else []):
            place = PurePosixPath(Path(path).relative_to(folder))
            if place.name == ANSWER_SCORES and _is_current(place.parent, params):
                scores[str(place.parent)] = AnswerScores.parse(
                    files.cat_file(path), f"metrics/{place} at {name}"
                )
        configured = yaml("dvc.lock").get("stages", {}).get("configure", {})
    last_run = flatten(configured.get("params", {}).get("params.yaml", {}))
    edited = [key for key in last_run if last_run[key] != params.get(key) and key[:7] != "search."]
    stale = f"{name} has not been run since {', '.join(edited)} changed, so its scores are stale."
    return Revision(name, params, scores, [stale] if edited else [])


def _is_current(test_set: PurePosixPath, params: dict[str, Any]) -> bool:
    """An earlier preset's categories leave their metrics behind."""
    return test_set.name in (params.get("categories") or [])


def experiments_of(repo: Repo, name: str) -> list[str]:
    commit = resolve_rev(repo.scm, "HEAD" if name == WORKSPACE else name)
    return sorted(ref.name for ref in exp_refs_by_baseline(repo.scm, {commit})[commit])
