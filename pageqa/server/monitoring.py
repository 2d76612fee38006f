"""Prometheus metrics, and a log that holds nothing that a shopper typed."""

import logging
import time
import traceback
from collections.abc import Awaitable, Callable

from fastapi import Request, Response
from fastapi.responses import JSONResponse
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from pipeline.answering.messages import Answer
from pipeline.text.masking import masked

SECONDS = (0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 1, 1.5, 2.5, 5, 10, 30, 60)
QUESTIONS = (1, 2, 4, 8, 16, 32)
log = logging.getLogger("pageqa")


class Monitor:
    def __init__(self, log_questions: bool) -> None:
        self._log_questions = log_questions
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.waiting = Gauge("pageqa_queue_questions", "Questions waiting.", registry=registry)
        self.overviews = Gauge(
            "pageqa_queue_overviews", "Requests for overviews yet to be made.", registry=registry
        )
        self._requests = Counter(
            "pageqa_requests", "Requests.", ["route", "status"], registry=registry
        )
        self._seconds = Histogram(
            "pageqa_request_seconds", "Their time.", ["route"], buckets=SECONDS, registry=registry
        )
        self._batches = Histogram(
            "pageqa_batch_questions", "Sizes of batches.", buckets=QUESTIONS, registry=registry
        )
        self._answers = Counter("pageqa_answers", "Answers.", ["outcome"], registry=registry)

    def note_batch(self, answers: list[Answer]) -> None:
        self._batches.observe(len(answers))
        for answer in answers:
            given = "answered" if answer.supported else "unsupported"
            outcome = "declined" if answer.abstained else given
            self._answers.labels(outcome).inc()
            if self._log_questions:
                log.info("%s %r %r", outcome, answer.asin, masked(answer.question))

    async def watch(
        self, request: Request, respond: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        start = time.perf_counter()
        try:
            response = await respond(request)
        except Exception as error:  # Its message may quote the question, or a user's history.
            trace = "".join(traceback.format_tb(error.__traceback__))
            log.error("%s\n%s", type(error).__name__, trace)
            response = JSONResponse({"detail": "the server failed. Its log says where."}, 500)
        seconds = time.perf_counter() - start
        # The route and not the path, which is the caller's own text.
        route = getattr(request.scope.get("route"), "path", "other")
        self._requests.labels(route, response.status_code).inc()
        self._seconds.labels(route).observe(seconds)
        if route not in ("/health", "/metrics"):
            log.info("%s %d %.0f ms", route, response.status_code, 1000 * seconds)
        return response
