"""A kind of work with its own thread and its own bounded queue, so that it holds up no other."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from fastapi import HTTPException

Result = TypeVar("Result")


def busy(cause: str) -> HTTPException:
    return HTTPException(503, cause, {"Retry-After": "1"})


class WorkQueue:
    def __init__(self, jobs: str, limit: int, seconds: float | None = None) -> None:
        """`jobs` names them in refusals. A request gives up after `seconds`."""
        self._jobs, self._limit, self._seconds = jobs, limit, seconds
        self._thread = ThreadPoolExecutor(1)
        self.waiting = 0

    async def run(self, job: Callable[[], Result]) -> Result:
        """A job that has begun is finished even if its request gives up. Any other is dropped."""
        if self.waiting >= self._limit:
            raise busy(f"the queue of {self._limit} {self._jobs} is full")
        self.waiting += 1
        try:
            async with asyncio.timeout(self._seconds):
                return await asyncio.wrap_future(self._thread.submit(job))
        except TimeoutError:
            raise busy(f"the {self._jobs} took over {self._seconds} s. Ask again.") from None
        finally:
            self.waiting -= 1
