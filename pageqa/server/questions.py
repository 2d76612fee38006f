"""`--log-questions`: keeping what was asked, and which answers did not help."""

from fastapi import HTTPException

from pageqa.server.monitoring import log
from pageqa.server.waiting import WorkQueue
from pipeline.answering.messages import Answer
from pipeline.answering.question_log import QuestionLog
from pipeline.errors import PageqaError

MOST_WAITING, WAIT_SECONDS = 1000, 2


class QuestionKeeper:
    def __init__(self, question_log: QuestionLog) -> None:
        self._log = question_log
        self._writes = WorkQueue("writes to the log of questions", MOST_WAITING, WAIT_SECONDS)

    async def keep(self, answer: Answer) -> str | None:
        """Its `log_id`. A full disk must not cost the shopper their answer."""
        try:
            return await self._writes.run(lambda: self._log.record(answer))
        except (PageqaError, HTTPException) as error:
            log.error("a question was not kept: %s", error)
            return None

    async def mark_unhelpful(self, id: object) -> None:
        if not isinstance(id, str):
            raise HTTPException(422, "feedback needs the `log_id` of an answer")
        try:
            is_known = await self._writes.run(lambda: self._log.mark_unhelpful(id))
        except PageqaError as error:  # Its message holds a path.
            log.error("%s", error)
            raise HTTPException(503, "it cannot be kept. The server's log says why.") from None
        if not is_known:
            raise HTTPException(404, "no logged answer has this `log_id`")
