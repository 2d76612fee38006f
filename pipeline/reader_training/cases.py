"""A question with its labelled facts, and which products are held out."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import orjson

from pipeline.facts import Fact
from pipeline.reader.labels import SETTLING, Label

LABELLED, WRITTEN, RATED, PAST = "labelled", "written", "rated", "past answers"
EPQA, HETPQA, SEMIPQA = "ePQA", "hetPQA", "semiPQA"
Allowed = tuple[Label, ...]  # Many sets say less than which one label is right.
UNLABELLED: Allowed = (Label.NONE,)
SETTLES: Allowed = tuple(SETTLING)
DOES_NOT_SETTLE: Allowed = (Label.NONE, Label.HELPS)


class Case(NamedTuple):
    dataset: str
    split: str
    question: str
    facts: list[Fact]
    labels: list[Allowed]
    asin: str = ""
    kind: str = ""  # Of question, where the data set says.

    def without_own_answers(self) -> "Case":
        kept = [at for at, fact in enumerate(self.facts) if fact.question != self.question]
        return self._replace(
            facts=[self.facts[at] for at in kept], labels=[self.labels[at] for at in kept]
        )


def write_cases(path: Path, cases: Iterable[Case]) -> None:
    path.write_bytes(b"".join(orjson.dumps(case, default=list) + b"\n" for case in cases))


def read_cases(path: Path) -> list[Case]:
    cases = (Case(*orjson.loads(line)) for line in path.read_bytes().splitlines())
    return [
        case._replace(
            facts=list(map(Fact._make, case.facts)),
            labels=[tuple(map(Label, each)) for each in case.labels],
        )
        for case in cases
    ]
