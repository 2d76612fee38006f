"""From queries to answers, along the path that the test set takes."""

from collections.abc import Callable, Sequence

from pipeline.serving.evidence import EvidenceFinder
from pipeline.serving.index import Index
from pipeline.serving.messages import Answer, Query
from pipeline.serving.support import is_supported
from pipeline.serving.trained import Trained
from pipeline.systems.messages import Question, Reply, check_replies
from pipeline.training.params import RunSettings


class Responder:
    def __init__(self, trained: Trained, index: Callable[[], Index], run: RunSettings) -> None:
        self._name, self._system = trained.system, trained.load_system(run)
        self._evidence = EvidenceFinder(
            index, trained.chunk.snippet_tokens, trained.load_retriever(), trained.retrieve
        )

    def check(self, query: Query) -> None:
        self._evidence.check(query)

    def answer_batch(self, queries: Sequence[Query]) -> list[Answer]:
        questions = [self._evidence.find(query) for query in queries]
        replies = self._system.answer_many(questions)
        check_replies(self._name, questions, replies)
        return list(map(self._answer, queries, questions, replies))

    def _answer(self, query: Query, question: Question, reply: Reply) -> Answer:
        history = question.history if self._system.personalised else []
        supported = is_supported(question.text, reply.text, question.facts)
        notes = []
        if not history:
            notes.append(f"Not personalised: {self._why_not_personalised(query)}.")
        if not question.facts:
            notes.append("Unsupported: there are no facts to draw on, so it may be made up.")
        elif not supported:
            notes.append("Unsupported: no fact bears this answer out, so it may be made up.")
        return Answer(
            question=question.text,
            answer=reply.text,
            asin=query.asin,
            user=query.user,
            facts=question.facts,
            history=history,
            aspects=list(reply.aspects),
            personalised=bool(history),
            supported=supported,
            notes=notes,
        )

    def _why_not_personalised(self, query: Query) -> str:
        if not self._system.personalised:
            return f"{self._name} reads no history"
        if query.user and not query.history:
            return f"user {query.user} is unknown, or has no history"
        return "no user or history was given"
