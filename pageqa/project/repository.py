"""The DVC project around the working folder."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dvc.exceptions import DvcException, NotDvcRepoError
from dvc.repo import Repo
from dvc.utils.serialize import modify_yaml

from pipeline.errors import PageqaError
from pipeline.layout import NOT_RUN, SEARCH_LOCK, SEARCH_PIPELINE


@contextmanager
def open_repository() -> Iterator[Repo]:
    logging.getLogger("dvc").setLevel(logging.WARNING)
    try:
        with Repo() as repo:
            yield repo
    except NotDvcRepoError:
        raise PageqaError("this folder is not in a project. `pageqa init` makes one.") from None
    except DvcException as error:
        raise PageqaError(str(error)) from error


def note_unrun_search(root: Path) -> None:
    """Give the search stages that have not run, for today's categories, an entry in their lock.

    `dvc exp run` first checks out both pipelines, and warns of each output that has no hash. It
    passes over one whose hash is not in the cache, as after a clone.
    """
    try:
        with Repo(str(root)) as repo:
            stages = repo.stage.load_all(str(root / SEARCH_PIPELINE))
    except DvcException:  # Such as a project that has deleted search, or hidden it from DVC.
        return
    with modify_yaml(root / SEARCH_LOCK) as lock:
        locked = lock.get("stages", {})
        entries = {name: entry for name, entry in locked.items() if entry["cmd"] != NOT_RUN}
        for stage in stages:
            paths = [out.def_path for out in stage.outs if out.use_cache]
            outs = [{"path": path, "hash": "md5", "md5": "0" * 32} for path in paths]
            entries.setdefault(stage.name, {"cmd": NOT_RUN, "outs": outs})
        lock.update(schema="2.0", stages=entries)
