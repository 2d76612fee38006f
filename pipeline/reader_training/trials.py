"""Held-out questions, asked as a store would ask them, and how right each reply is."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from pipeline.answering.evidence import EvidenceFinder
from pipeline.answering.messages import Query
from pipeline.answering.trained import unfitted
from pipeline.errors import NoEvidenceError
from pipeline.params import PARAMS, read_yaml
from pipeline.presets import DEMO_PARAMS
from pipeline.reader.labels import SETTLING, SIDES, Label
from pipeline.reader_training.cases import Allowed, Case
from pipeline.runtime.progress import progress
from pipeline.store.reading import Store
from pipeline.systems.grounded.params import GroundedParams
from pipeline.systems.grounded.system import Grounded
from pipeline.systems.messages import Question, Reply
from pipeline.training.params import RunSettings


class Trial(NamedTuple):
    case: Case
    question: Question

    def labels_of(self, place: int) -> Allowed:
        return self.case.labels[int(self.question.posts[place][0].id or 0)]

    def measures(self, reply: Reply) -> dict[str, float | None]:
        """Each is None where this question does not count. docs/results.md defines them."""
        sides = Counter(each[0] for each in self.case.labels if len(each) == 1)
        yes, no = (sides[label] for label in SIDES.values())
        holds = {"yes": yes >= max(no, 1), "no": no >= max(yes, 1), "mixed": bool(yes and no)}
        is_shown, is_answerable = not reply.abstained, any(map(_settles, self.case.labels))
        is_contradicted = bool(reply.verdict and yes + no and not holds[reply.verdict])
        first = self.labels_of(reply.ranking[0]) if reply.ranking else (Label.NONE,)
        is_right = is_shown and _settles(first) and not is_contradicted
        return {
            "answered": is_shown,
            "useful": Label.NONE not in first and not is_contradicted if is_shown else None,
            "right": is_right if is_shown else None,
            "found": is_right if is_answerable else None,
            "verdict": holds[reply.verdict] if reply.verdict else None,
            "with_verdict": bool(reply.verdict) if is_shown and self._asks_yes_or_no else None,
            "near_declined": not is_shown if self.case.kind == "near" else None,
            "p_at_1": _settles(first) if is_answerable else None,
            "first_settles": _settles(first),
        }

    @property
    def _asks_yes_or_no(self) -> bool:
        has_side = any(each in [(Label.YES,), (Label.NO,)] for each in self.case.labels)
        return has_side or self.case.kind in ("yn", "fact")


def trials_of(cases: Sequence[Case], system: str) -> Iterator[Trial]:
    """With the facts that `system` gets by default."""
    trained = unfitted(system, read_yaml(DEMO_PARAMS), PARAMS)
    retriever, limit = trained.load_retriever(), trained.chunk.snippet_tokens
    retriever.ranks_given_facts = True  # ePQA lists its best candidates first.
    finder = EvidenceFinder(_no_store, limit, retriever, trained.retrieve)
    for case in progress(system, len(cases), "question", iterable=cases):
        facts = [
            {"text": fact.text, "source": fact.source, "question": fact.question, "id": str(place)}
            for place, fact in enumerate(case.facts)
        ]
        yield Trial(case, finder.find(Query(case.question, facts=facts)))


def grounded_with(reader: Path, run: RunSettings, kind: type[Grounded] = Grounded) -> Grounded:
    return kind(Grounded.Params(grounded=GroundedParams(model=str(reader.resolve()))), run)


def _settles(labels: Allowed) -> bool:
    return set(labels) <= set(SETTLING)


def _no_store() -> Store:
    raise NoEvidenceError("a labelled question comes with its facts")
