"""What the log of questions shows that a shop has yet to answer, or to put right."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from pipeline.answering.faq import Faq
from pipeline.answering.messages import Answer, Citation, Query
from pipeline.answering.paraphrases import Paraphrases
from pipeline.answering.question_log import (
    ANSWERED,
    DECLINED,
    Entry,
    dispute_in,
    parent_of,
    public_text,
)
from pipeline.answering.worksheets import id_cell
from pipeline.errors import print_note
from pipeline.runtime.progress import progress
from pipeline.store.ids import question_key
from pipeline.store.reading import Store

MOST_WORDINGS, MOST_DISPUTED = 2000, 200  # A model reads each.
SHOWN_WORDINGS, COMPARED_BYTES = 5, 200
TO_FILL = ("answer", "decline")
COLUMNS = (
    *("asin", "question", *TO_FILL),
    *("product", "declined", "unhelpful", "disputed", "last asked", "also asked as"),
    *("other products", "shoppers were told"),
)


class Wording(NamedTuple):
    """Each time that one question was asked of one family, oldest first."""

    parent: str
    key: str
    entries: list[Entry]

    @property
    def name(self) -> tuple[str, str]:
        return self.parent, self.key

    @property
    def question(self) -> str:
        return Counter(each.question for each in self.entries).most_common(1)[0][0]

    @property
    def asin(self) -> str:
        """A variant, if all of them asked about that one."""
        first, *others = {each.product for each in self.entries}
        return self.parent if others else first


class Dispute(NamedTuple):
    shop: Citation
    customer: Citation
    tally: dict[str, int] | None


class Gap(NamedTuple):
    """Questions about one product that ask the same."""

    wordings: list[Wording]  # The commonest first.
    title: str
    other_products: int  # Of which one of them was asked in vain too.
    dispute: Dispute | None = None

    @property
    def entries(self) -> list[Entry]:
        return [entry for wording in self.wordings for entry in wording.entries]

    @property
    def asin(self) -> str:
        return self.wordings[0]._replace(entries=self.entries).asin

    @property
    def row(self) -> dict[str, object]:
        first, entries = self.wordings[0], self.entries
        told = [each.reply for each in entries if each.outcome == ANSWERED]
        return {
            "asin": id_cell(self.asin),
            "question": first.question,
            **dict.fromkeys(TO_FILL, ""),
            "product": self.title,
            "declined": sum(each.outcome == DECLINED for each in entries),
            "unhelpful": sum(each.unhelpful for each in entries),
            "disputed": sum(each.disputed for each in entries),
            "last asked": max(each.day for each in entries),
            "also asked as": " • ".join(self.other_wordings[:SHOWN_WORDINGS]),
            "other products": self.other_products,
            "shoppers were told": next(filter(None, reversed(told)), ""),
        }

    @property
    def other_wordings(self) -> list[str]:
        return [each.question for each in self.wordings[1:]]


class Gaps:
    def __init__(self, store: Store, faq: Faq, paraphrases: Paraphrases) -> None:
        self._store, self._faq, self._paraphrases = store, faq, paraphrases

    def unanswered(self, entries: Sequence[Entry]) -> list[Gap]:
        """Those that were declined or did not help, and that the faq has not since answered."""
        failed = _most_asked(map(_failures, self._wordings(entries)), MOST_WORDINGS)
        shown = progress("faq", len(failed), "question", iterable=failed)
        return self._grouped([each for each in shown if not self._is_settled(each)])

    def disputed(self, entries: Sequence[Entry], answer: Callable[[Query], Answer]) -> list[Gap]:
        """Each is asked again, as the listing may have been corrected, or the review withdrawn."""
        wordings = self._wordings(each for each in entries if each.disputed)
        asked = _most_asked(wordings, MOST_DISPUTED)
        disputes: dict[tuple[str, str], Dispute] = {}
        for wording in progress("disputes", len(asked), "question", iterable=asked):
            now = answer(Query(wording.question, wording.asin))
            if sides := dispute_in(now):
                disputes[wording.name] = Dispute(*sides, now.tally)
        gaps = self._grouped([each for each in asked if each.name in disputes])
        return [gap._replace(dispute=disputes[gap.wordings[0].name]) for gap in gaps]

    def _wordings(self, entries: Iterable[Entry]) -> Iterator[Wording]:
        parent = cache(lambda asin: parent_of(self._store, asin))
        found = defaultdict(list)
        for entry in entries:
            found[parent(entry.product), question_key(entry.question)].append(entry)
        return (Wording(family, key, own) for (family, key), own in found.items() if family and key)

    def _is_settled(self, wording: Wording) -> bool:
        """Not if the faq's answer is the very one that did not help."""
        entry = self._faq.match(wording.question, wording.parent, wording.asin)
        if not entry or entry.declines:
            return bool(entry)
        said = question_key(public_text(entry.answer, COMPARED_BYTES))
        told = (question_key(each.reply) for each in wording.entries if each.unhelpful)
        return not any(f"the shop says {said}" in reply for reply in told)

    def _grouped(self, wordings: list[Wording]) -> list[Gap]:
        """By the faq's own test against a group's first, so that one answer serves all of it."""
        groups: dict[str, list[list[Wording]]] = defaultdict(list)
        parents = defaultdict(set)
        for wording in progress("gaps", len(wordings), "question", iterable=wordings):
            own = groups[wording.parent]
            parents[wording.key].add(wording.parent)
            at = self._paraphrases.best(wording.question, [group[0].question for group in own])
            if at is None:
                own.append([wording])
            else:
                own[at].append(wording)
        gaps = [
            Gap(
                group,
                self._store.product(group[0].asin).title or "",
                len(set().union(*(parents[each.key] for each in group))) - 1,
            )
            for own in groups.values()
            for group in own
        ]
        return sorted(gaps, key=lambda gap: -len(gap.entries))


def _failures(wording: Wording) -> Wording:
    """A decline no longer counts once a later shopper has had an answer."""
    answered = (at for at, each in enumerate(wording.entries) if each.outcome == ANSWERED)
    last = max(answered, default=-1)
    failed = [
        each
        for at, each in enumerate(wording.entries)
        if (each.outcome == DECLINED and at > last) or (each.outcome == ANSWERED and each.unhelpful)
    ]
    return wording._replace(entries=failed)


def _most_asked(wordings: Iterable[Wording], most: int) -> list[Wording]:
    ranked = sorted(
        (each for each in wordings if each.entries),
        key=lambda each: (len(each.entries), each.entries[-1].day),
        reverse=True,
    )
    if len(ranked) > most:
        print_note(
            f"only the {most:,} most asked of {len(ranked):,} questions were read. "
            "Narrow them with --days or --asin."
        )
    return ranked[:most]
