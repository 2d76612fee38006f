"""A shop's own answers, and which of them a question asks for. See docs/faq.md."""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import TYPE_CHECKING

from pipeline.answering.paraphrases import SAME, SAME_OR_OPPOSITE, Paraphrases
from pipeline.grounding.words import content_stems
from pipeline.store.ids import question_key
from pipeline.store.reading import FaqEntry, Store
from pipeline.text.sentences import sentences_of

if TYPE_CHECKING:
    from pipeline.reader.reading import FactReader
    from pipeline.text.sentence_encoder import SentenceEncoder

MOST_SENTENCES = 6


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
        entries = self._store.faq(parent, asin)
        found = self._matching(question, entries)
        if found and question_key(found.question) == key:
            return found
        return self._declining(question, entries) or found

    def _declining(self, question: str, entries: list[FaqEntry]) -> FaqEntry | None:
        """More words around a question must not get it past the entry that declines it."""
        if not any(each.declines for each in entries):
            return None
        stems, sentences = content_stems(question), sentences_of(question)
        held = (
            each.question
            for each in entries
            if each.declines and len(own := content_stems(each.question)) > 1 and own <= stems
        )
        asked = [*held, *(sentences[-MOST_SENTENCES:] if len(sentences) > 1 else [])]
        found = (self._matching(each, entries) for each in asked)
        return next((each for each in found if each and each.declines), None)

    def _matching(self, question: str, entries: list[FaqEntry]) -> FaqEntry | None:
        """A product's own entry overrides one for all, even where that one has the very words."""
        key = question_key(question)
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

    def questions(self, parent: str, asin: str | None = None) -> Iterator[str]:
        """Those that get their answers, the product's own first."""
        entries = self._store.faq(parent, asin)
        answered = (each for each in entries if not each.declines)
        return (
            each.question for each in answered if self._matching(each.question, entries) is each
        )
