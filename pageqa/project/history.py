"""A project's params and scores at a commit, an experiment or the workspace. No cache is needed."""

from pathlib import Path, PurePosixPath
from typing import Any

from dvc.repo import Repo
from dvc.repo.experiments.utils import exp_refs_by_baseline
from dvc.scm import resolve_rev
from dvc.utils.flatten import flatten
from dvc.utils.serialize import parse_yaml

from pipeline.comparing.revisions import Revision
from pipeline.errors import PageqaError
from pipeline.evaluation.answer_scores import AnswerScores
from pipeline.layout import ANSWER_SCORES, LIBRARY, MAIN_PIPELINE, SEARCH_PIPELINE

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
        changes = []
        for pipeline in (MAIN_PIPELINE, SEARCH_PIPELINE):
            stages = yaml(pipeline.replace(".yaml", ".lock")).get("stages", {})
            last_run = flatten(stages.get("configure", {}).get("params", {}).get("params.yaml", {}))
            own = [
                key
                for key in last_run
                if key.startswith("search.") == (pipeline == SEARCH_PIPELINE)
            ]
            changes += [key for key in own if last_run[key] != params.get(key)]
    if name == WORKSPACE and scores and _has_unrun_code(repo):
        changes.append(f"the code in {LIBRARY}/")
    return Revision(name, params, scores, changes)


def _has_unrun_code(repo: Repo) -> bool:
    """`configure` depends on the whole library, and runs first in either pipeline."""
    configure = repo.stage.load_one(str(Path(repo.root_dir, MAIN_PIPELINE)), "configure")
    return any(dep.workspace_status() for dep in configure.deps if dep.def_path == LIBRARY)


def _is_current(test_set: PurePosixPath, params: dict[str, Any]) -> bool:
    """An earlier preset's categories leave their metrics behind."""
    return test_set.name in (params.get("categories") or [])


def read_sweep(repo: Repo, name: str) -> list[Revision]:
    """A commit's experiments, and the commit itself unless one of them repeats its params."""
    name = "HEAD" if name == WORKSPACE else name
    commit = resolve_rev(repo.scm, name)
    names = sorted(ref.name for ref in exp_refs_by_baseline(repo.scm, {commit})[commit])
    if not names:
        raise PageqaError(f"{name} has no experiments. `pageqa run -S` makes them.")
    base, *experiments = (read_revision(repo, each) for each in [name, *names])
    is_new = base.scores and all(each.params != base.params for each in experiments)
    return [base, *experiments] if is_new and not base.unrun_changes else experiments
