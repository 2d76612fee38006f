"""A shop's own list of questions to check."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from pipeline.answering.backtest import MAX_LINE_MIB, Thread
from pipeline.answering.messages import Query
from pipeline.corpus.lines import MalformedError
from pipeline.corpus.tables.cells import as_id, as_text
from pipeline.corpus.tables.finding import TABLE_SUFFIXES
from pipeline.corpus.tables.header import Header
from pipeline.corpus.tables.reading import HAS_EXTRA_CELLS, Cells, read_table
from pipeline.errors import PageqaError
from pipeline.store.ids import question_key
from pipeline.store.reading import Store
from pipeline.text.words import has_word, name_key, words_of


def listed_threads(path: Path, asins: Sequence[str], store: Store) -> list[Thread]:
    """A question that names no product is asked of each of `asins`. A repeat is asked once."""
    if not path.is_file():
        raise PageqaError(f"--questions takes a number or a file, and there is no file {path}")
    for asin in asins:
        store.product(asin)
    threads: dict[tuple[str, str], Thread] = {}
    for number, cells in _rows(path, has_products=not asins):
        try:
            for thread in _threads(cells, asins):
                store.product(thread.product)
                threads.setdefault((thread.product, question_key(thread.question)), thread)
        except (PageqaError, MalformedError) as error:
            cell = "a cell " if isinstance(error, MalformedError) else ""
            raise PageqaError(f"{path}:{number}: {cell}{error}") from error
    if not threads:
        raise PageqaError(f"{path} holds no question")
    return list(threads.values())


def _threads(cells: Cells, asins: Sequence[str]) -> Iterator[Thread]:
    if cells.get(HAS_EXTRA_CELLS):
        raise PageqaError("more cells than the header. Put a question with a comma in quotes.")
    if not has_word(question := as_text(cells["question"])):
        return
    own = as_id(cells.get("asin"))
    if not own and not asins:
        raise PageqaError("this question has no asin. Fill it in, or give --asin.")
    for asin in [own] if own else asins:
        Query(question, asin)  # It checks them.
        yield Thread(asin, question, [])


def _rows(path: Path, has_products: bool) -> Iterator[tuple[int, dict[str, Any]]]:
    if path.suffix.lower() not in TABLE_SUFFIXES:
        try:
            lines = path.read_text(encoding="utf-8-sig").split("\n")
        except UnicodeError as error:
            raise PageqaError(f"{path} is not utf-8 text. Save it as text or CSV UTF-8.") from error
        # A spreadsheet may save a table as .txt.
        if not any({"asin", "question"} <= set(words_of(line)) for line in lines):
            if has_products:
                raise PageqaError(f"{path} names no products. Give --asin, or a table with asin.")
            for number, line in enumerate(lines, 1):
                if name_key(line) not in ("question", "questions"):
                    yield number, {"question": line}
            return
    needed = ["asin", "question"] if has_products else ["question"]
    header = Header({"asin": "asin", "question": "question"}, needed, None)
    yield from read_table(path, header, "utf-8", MAX_LINE_MIB)
