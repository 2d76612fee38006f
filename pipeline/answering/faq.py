"""A shop's own answers, and which of them a question asks for. See docs/faq.md."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from pipeline.store.ids import question_key
from pipeline.store.reading import FaqEntry, Store

if TYPE_CHECKING:
    from pipeline.reader.reading import FactReader
    from pipeline.text.sentence_encoder import SentenceEncoder


class Faq:
    def __init__(
        self,
        store: Store,
        encoder: Callable[[], "SentenceEncoder"],
        reader: Callable[[], "FactReader"],
    ) -> None:
        """Neither model is asked for if there are no entries, or one has the question's words."""
        self._store = store

    def match(self, question: str, parent: str, asin: str | None = None) -> FaqEntry | None:
        """`asin` is the variant that was asked about, whose entries come before its family's."""
        key = question_key(question)
        entries = self._store.faq(parent, asin)
        return next((each for each in entries if question_key(each.question) == key), None)

    def questions(self, parent: str, asin: str | None = None) -> list[str]:
        """Those that have answers, the product's own first."""
        first: dict[str, FaqEntry] = {}
        for entry in self._store.faq(parent, asin):
            first.setdefault(question_key(entry.question), entry)
        return [entry.question for entry in first.values() if not entry.declines]
