"""A shop's own answers, and which of them a question asks for. See docs/faq.md."""

from collections.abc import Callable
from itertools import groupby
from typing import TYPE_CHECKING

from pipeline.answering.paraphrases import SAME, SAME_OR_OPPOSITE, Paraphrases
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
        """A model is asked for only when wording alone does not settle a match."""
        self._store, self._paraphrases = store, Paraphrases(encoder, reader)

    def match(self, question: str, parent: str, asin: str | None = None) -> FaqEntry | None:
        """`asin` is the variant that was asked about, whose entries come before its family's."""
        if not (key := question_key(question)):
            return None
        # A product's own entry overrides one for all, even where that one has the very words.
        entries = self._store.faq(parent, asin)
        for _, group in groupby(entries, lambda each: (each.asin, each.variant)):
            own = list(group)
            if exact := next((each for each in own if question_key(each.question) == key), None):
                return exact
            # The "Yes" of "Is it safe?" is wrong for "Is it harmful?", but a decline fits both.
            tests = [SAME_OR_OPPOSITE if each.declines else SAME for each in own]
            best = self._paraphrases.best(question, [each.question for each in own], tests)
            if best is not None:
                return own[best]
        return None

    def questions(self, parent: str, asin: str | None = None) -> list[str]:
        """Those that have answers, the product's own first."""
        first: dict[str, FaqEntry] = {}
        for entry in self._store.faq(parent, asin):
            first.setdefault(question_key(entry.question), entry)
        return [entry.question for entry in first.values() if not entry.declines]
