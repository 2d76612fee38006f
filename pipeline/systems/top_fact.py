"""The paper's BM25 baseline (section 5.2), which answers with the best fact as it stands."""

from pipeline.systems.base import System
from pipeline.systems.messages import Question, Reply


class TopFact(System):
    def answer(self, question: Question) -> Reply:
        if not question.facts:
            return Reply("")
        return Reply(question.facts[0], citations=[0], ranking=list(range(len(question.facts))))
