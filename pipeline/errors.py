"""Failures that the user can put right, and how they and lesser problems are reported."""

import errno
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class PageqaError(Exception):
    """Its message names the file, line or param at fault, and is shown without a traceback."""


class NoEvidenceError(PageqaError):
    """A question named a product or a user where there are none to look up."""


class UnknownProductError(NoEvidenceError):
    pass


def missing_extra(needed_by: str, package: str, extra: str) -> PageqaError:
    return PageqaError(
        f"{needed_by} needs {package}, from pageqa's `{extra}` extra. "
        f"In a clone of pageqa, run: pip install '.[{extra}]'"
    )


def require_known_version(version: int, latest: int, place: object) -> None:
    if version > latest:
        raise PageqaError(f"{place}: format version {version} needs a newer pageqa")


def print_warning(text: str) -> None:
    print(f"warning: {text}", file=sys.stderr)


def print_note(text: str) -> None:
    print(f"note: {text}", file=sys.stderr)


@contextmanager
def short_errors() -> Iterator[None]:
    """Turn the failures that are not bugs into a message and exit status 1."""
    try:
        yield
    except PageqaError as error:
        sys.exit(f"error: {error}")
    except MemoryError:
        sys.exit("error: out of memory")
    except BrokenPipeError:  # As after `| head`, which is no failure.
        raise
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            sys.exit("error: the disk is full. Free some space, then run the same command again.")
        sys.exit(f"error: {error}")
