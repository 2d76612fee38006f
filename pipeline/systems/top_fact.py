"""The paper's BM25 baseline (section 5.2), which answers with the best fact as it stands."""

from pipeline.grounding.verdicts import opening_verdict
from pipeline.systems.base import System
from pipeline.systems.messages import Question, Reply


class TopFact(System):
    def answer(self, question: Question) -> Reply:
        if not question.facts:
            return Reply("")
        best, ranking = question.product_facts[0], list(range(len(question.facts)))
        return Reply(best.in_full, [0], ranking=ranking, verdict=opening_verdict(best.text))
