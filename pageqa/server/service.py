"""From a request's JSON to its answers or products, or to the status that says why not."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from functools import partial
from typing import Any, TypeVar

from fastapi import HTTPException
from fastapi.concurrency import run_in_threadpool

from pageqa.answerer import Answerer
from pageqa.asked import Asked, read_asked, read_search
from pageqa.searcher import Searcher
from pageqa.server.batching import Batcher, QueueFullError
from pageqa.server.choices import Choice, choices
from pageqa.server.guards import require_token_for, without_personal_data
from pageqa.server.memory import release_freed_memory
from pageqa.server.monitoring import Monitor, log
from pageqa.server.options import ServerOptions
from pageqa.server.questions import QuestionKeeper
from pageqa.server.waiting import WorkQueue, busy
from pipeline.answering.messages import Answer, Overview, Query
from pipeline.corpus.lines import MalformedError, with_plain_keys
from pipeline.errors import NoEvidenceError, PageqaError, UnknownProductError
from pipeline.io.sqlite import UnreadableError
from pipeline.search.results import ALL_BOUGHT, Product, Reason, Results
from pipeline.store.reading import Store

Service = TypeVar("Service")
MAX_CHECKED = 32  # Requests that may wait to be checked, however short the queue.
WAIT_SECONDS = 25  # For an overview or suggestions. The widget waits a little longer.
# With a choice of facts, it takes the retriever's model through its work too.
WARM_UP = Query("Is the cable long?", facts=["Yes, the cable is long.", "It is six feet long."])
WITHHELD = Reason("Your purchases count in its favour.", "purchases", None, [])


def offered(service: Service | str) -> Service:
    """In place of a service there may be the reason why this server has none."""
    if isinstance(service, str):
        raise HTTPException(404, service)
    return service


@contextmanager
def as_status(status: int, place: str = "") -> Iterator[None]:
    try:
        yield
    except UnreadableError:
        raise  # The app has one reply to it, for every route.
    except (PageqaError, MalformedError) as error:
        if isinstance(error, UnknownProductError):
            status = 404
        elif isinstance(error, NoEvidenceError):
            status = 422
        if status == 500:
            log.error("cannot answer: %s", error)
        raise HTTPException(status, f"{place}{error}") from None


def as_record(body: Any, name: str) -> dict[str, Any]:
    if not isinstance(body, dict):
        raise PageqaError(f"{name} must be a JSON object")
    return with_plain_keys(body)


class AnswerService:
    def __init__(
        self, answerer: Answerer, keeper: QuestionKeeper | str, options: ServerOptions
    ) -> None:
        self._answerer, self._keeper, self._show_history = answerer, keeper, options.show_history
        self._monitor: Monitor | None = None
        self._being_checked = 0
        self._stored_overviews = WorkQueue("overviews", options.max_queue, WAIT_SECONDS)
        self._new_overviews = WorkQueue("new overviews", options.max_queue, WAIT_SECONDS)
        self._suggestions = WorkQueue("suggestions", options.max_queue, WAIT_SECONDS)
        self._batcher = Batcher(self._answer_batch, options.batch_size, options.max_queue)
        self._batcher.submit([WARM_UP])[0].result()

    def report_to(self, monitor: Monitor) -> None:
        self._monitor = monitor
        monitor.waiting.set_function(lambda: self._batcher.waiting)
        monitor.overviews.set_function(lambda: self._new_overviews.waiting)

    async def answer(
        self, records: list[Any], is_batch: bool, is_trusted: bool
    ) -> list[dict[str, Any]]:
        limit = self._batcher.max_queue
        if len(records) > limit:
            raise HTTPException(413, f"a batch may hold at most {limit} questions")
        full = busy(f"the queue of {limit} questions is full")
        if self._being_checked >= max(limit, MAX_CHECKED):
            raise full
        self._being_checked += 1
        try:
            asked, slow = await run_in_threadpool(self._read, records, is_batch, is_trusted)
        finally:
            self._being_checked -= 1
        for query in slow:  # Or its whole batch, and the queue behind that, would wait too.
            await self._new_overviews.run(partial(self._new_overview, query))
        try:
            futures = self._batcher.submit([each.query for each in asked])
        except QueueFullError:
            raise full from None
        with as_status(500):
            answers = await asyncio.gather(*map(asyncio.wrap_future, futures))
        return await asyncio.gather(*map(self._reply, asked, answers))

    async def overview(self, record: Any, is_trusted: bool) -> Overview:
        """One that has yet to be made waits apart, as it takes many seconds."""

        def read() -> tuple[Query, Overview | None]:
            query = self._about_product(record, is_trusted)
            return query, self._overview(query) if self._is_stored(query) else None

        query, stored = await self._stored_overviews.run(read)
        return stored or await self._new_overviews.run(partial(self._new_overview, query))

    async def suggestions(self, record: Any) -> list[str]:
        def suggest() -> list[str]:
            with as_status(422):
                asin = as_record(record, "the body").get("asin")
            query = self._about_product({"asin": asin}, is_trusted=False)
            with as_status(500):
                return self._answerer.suggestions(_asin_of(query))

        return await self._suggestions.run(suggest)

    async def mark_unhelpful(self, body: Any) -> None:
        with as_status(422):
            id = as_record(body, "feedback").get("logid")
        await offered(self._keeper).mark_unhelpful(id)

    def _read(
        self, records: list[Any], is_batch: bool, is_trusted: bool
    ) -> tuple[list[Asked], list[Query]]:
        """All the questions, and those that ask for an overview that is yet to be stored."""
        asked = []
        for number, record in enumerate(records, 1):
            with as_status(422, f"question {number}: " if is_batch else ""):
                asked.append(self._checked(as_record(record, "a question"), is_trusted))
        of_products = (each.query for each in asked if not each.query.facts)
        with as_status(500):
            return asked, list(filter(self._answerer.needs_overview, of_products))

    def _about_product(self, body: Any, is_trusted: bool) -> Query:
        """Its fields are a question's, and are checked as those are."""
        with as_status(422):
            record = as_record(body, "the body") | {"question": WARM_UP.question}
            return self._checked(record, is_trusted).query

    def _checked(self, record: dict[str, Any], is_trusted: bool) -> Asked:
        asked = read_asked(record)
        require_token_for(asked.query.user, is_trusted)
        self._answerer.check(asked.query)
        return asked

    def _answer_batch(self, queries: list[Query]) -> list[Answer]:
        answers = self._answerer.answer_many(queries, batch_size=max(1, len(queries)))
        if self._monitor:
            self._monitor.note_batch(answers)
        release_freed_memory()
        return answers

    async def _reply(self, asked: Asked, answer: Answer) -> dict[str, Any]:
        logged = (
            {} if isinstance(self._keeper, str) else {"log_id": await self._keeper.keep(answer)}
        )
        shown = answer if self._show_history else without_personal_data(answer)
        return asked.echoed | asdict(shown) | logged

    def _is_stored(self, query: Query) -> bool:
        with as_status(500):
            return not query.facts and self._answerer.has_overview(_asin_of(query))

    def _overview(self, query: Query) -> Overview:
        with as_status(500):
            return self._answerer.overview(
                query.asin, user=query.user, facts=query.facts, history=query.history
            )

    def _new_overview(self, query: Query) -> Overview:
        overview = self._overview(query)
        release_freed_memory()
        return overview


def _asin_of(query: Query) -> str:
    return (query.asin or "").strip()


class SearchService:
    def __init__(self, searcher: Searcher | str, options: ServerOptions) -> None:
        self._searcher, self._show_history = searcher, options.show_history
        self._searches = WorkQueue("searches", options.max_queue)

    async def search(self, body: Any, is_trusted: bool) -> dict[str, Any]:
        searcher = offered(self._searcher)

        def search() -> Results:
            with as_status(422):
                query, user, top = read_search(as_record(body, "a search"))
                require_token_for(user, is_trusted)
                return searcher.search(query, user=user, top=top)

        results = await self._searches.run(search)
        return asdict(results if self._show_history else _without_history(results))

    async def choices(self, typed: str, store: Store) -> list[Choice]:
        searcher = None if isinstance(self._searcher, str) else self._searcher
        return await self._searches.run(lambda: choices(typed, searcher, store))


def _without_history(results: Results) -> Results:
    told = (note for note in results.notes if note != ALL_BOUGHT)
    notes = [note.replace(f"by {results.user!r:.60}", "by the user") for note in told]
    products = list(map(_without_purchases, results.products))
    return replace(results, user=None, notes=notes, products=products)


def _without_purchases(product: Product) -> Product:
    public = [reason for reason in product.reasons if not reason.is_personal]
    return product if public == product.reasons else replace(product, reasons=[*public, WITHHELD])
