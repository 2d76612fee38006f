"""The DVC project around the working folder."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from dvc.exceptions import DvcException, NotDvcRepoError
from dvc.repo import Repo

from pipeline.errors import PageqaError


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
