"""One thread runs the model, on whichever questions are waiting, from any request."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from queue import SimpleQueue

from pipeline.answering.messages import Answer, Query

Job = tuple[Query, Future[Answer]]


class QueueFullError(Exception):
    pass


class Batcher:
    def __init__(
        self, answer_many: Callable[[list[Query]], list[Answer]], batch_size: int, max_queue: int
    ) -> None:
        self._answer_many, self._batch_size, self.max_queue = answer_many, batch_size, max_queue
        self._jobs: SimpleQueue[Job] = SimpleQueue()
        self._admitting = threading.Lock()
        # The server waits for every request before it exits, so no job is left for this thread.
        threading.Thread(target=self._work, daemon=True).start()

    @property
    def waiting(self) -> int:
        return self._jobs.qsize()

    def submit(self, queries: Sequence[Query]) -> list[Future[Answer]]:
        """All of them, or none."""
        jobs = [(query, Future[Answer]()) for query in queries]
        with self._admitting:
            if self.waiting + len(jobs) > self.max_queue:
                raise QueueFullError
            for job in jobs:
                self._jobs.put(job)
        return [future for _, future in jobs]

    def _work(self) -> None:
        while True:
            jobs = [self._jobs.get()]
            with self._admitting:  # Or a request's first question would set off alone.
                while len(jobs) < self._batch_size and not self._jobs.empty():
                    jobs.append(self._jobs.get())
            self._run([job for job in jobs if job[1].set_running_or_notify_cancel()])

    def _run(self, jobs: list[Job]) -> None:
        try:
            answers = self._answer_many([query for query, _ in jobs])
        except Exception as error:
            if len(jobs) == 1:
                jobs[0][1].set_exception(error)
            else:  # One request's failure must not become its neighbours'.
                for job in jobs:
                    self._run([job])
        else:
            for (_, future), answer in zip(jobs, answers, strict=True):
                future.set_result(answer)
