"""Work spread over all cores, in order and in bounded memory."""

import gc
import os
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import chain, islice
from multiprocessing import get_context
from typing import Any, TypeVar

from pipeline.errors import PageqaError

Task = TypeVar("Task")
Result = TypeVar("Result")

GC_OBJECTS = 500_000
# Set once in each worker, as it may close over large tables.
_work: Callable[[Any], Any]
POLL_SECONDS = 0.25


def core_count() -> int:
    """The cores that this process may use, so `taskset` and cluster schedulers are obeyed."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def parallel_map(work: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
    """Unlike `Executor.map`, this reads only a few tasks ahead of its consumer."""
    later = iter(tasks)
    first = list(islice(later, 2))
    if len(first) < 2:  # A small input is done sooner than a large process is forked.
        yield from map(work, first)
        return
    workers = core_count()
    pending: deque[Future[Result]] = deque()
    # Forked workers share the tables that `work` closes over.
    context = get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(workers, context, _adopt, (work, os.getpid()))
    try:
        for task in chain(first, later):
            pending.append(pool.submit(_perform, task))
            if len(pending) > 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenProcessPool as error:
        raise PageqaError("a worker process was killed, most likely for lack of memory") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _adopt(work: Callable[[Any], Any], parent: int) -> None:
    exit_with_parent(parent)
    gc.freeze()
    gc.set_threshold(GC_OBJECTS)  # Rows are millions of tuples, with no cycles to look for.
    global _work
    _work = work


def _perform(task: Any) -> Any:
    return _work(task)


def exit_with_parent(parent: int) -> None:
    """A worker must not outlive its stage, even after `kill -9`, which runs no clean-up."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(POLL_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
