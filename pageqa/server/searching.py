"""From a request's JSON to the products that it finds, or to the status that says why not."""

from dataclasses import asdict, replace
from typing import Any

from fastapi import HTTPException
from fastapi.concurrency import run_in_threadpool

from pageqa.asked import read_search
from pageqa.searcher import Searcher
from pageqa.server.service import ServerOptions, as_status
from pipeline.corpus.lines import with_plain_keys
from pipeline.errors import PageqaError
from pipeline.search.results import ALL_BOUGHT, Product, Reason, Results

WITHHELD = Reason("Your purchases count in its favour.", "purchases", None, [])


class SearchService:
    def __init__(self, searcher: Searcher, options: ServerOptions) -> None:
        self._searcher, self._options = searcher, options
        self._waiting = 0

    async def search(self, record: Any) -> dict[str, Any]:
        if self._waiting >= (limit := self._options.max_queue):
            raise HTTPException(503, f"the queue of {limit} searches is full", {"Retry-After": "1"})
        self._waiting += 1
        try:
            return await run_in_threadpool(self._search, record)
        finally:
            self._waiting -= 1

    def _search(self, record: Any) -> dict[str, Any]:
        with as_status(422):
            if not isinstance(record, dict):
                raise PageqaError("a search must be a JSON object")
            query, user, top = read_search(with_plain_keys(record))
            results = self._searcher.search(query, user=user, top=top)
        return asdict(results if self._options.show_history else _without_history(results))


def _without_history(results: Results) -> Results:
    told = (note for note in results.notes if note != ALL_BOUGHT)
    notes = [note.replace(f"by {results.user!r:.60}", "by the user") for note in told]
    products = list(map(_without_purchases, results.products))
    return replace(results, user=None, notes=notes, products=products)


def _without_purchases(product: Product) -> Product:
    public = [reason for reason in product.reasons if not reason.is_personal]
    return product if public == product.reasons else replace(product, reasons=[*public, WITHHELD])
