"""The widget's routes. They take less than those of /v1 and give less, as anyone may call them."""

from collections.abc import AsyncIterator
from dataclasses import asdict
from typing import Annotated, Any, NamedTuple

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool

from pageqa.server.guards import as_json, has_token, read_json, require_access, require_token_for
from pageqa.server.health import Health
from pageqa.server.options import ServerOptions
from pageqa.server.service import AnswerService, as_status, offered
from pageqa.server.shoppers import WIDGET_PREFIX, RateLimit, signed_user
from pipeline.grounding.claims import DECLINED
from pipeline.store.reading import Store

MAX_BODY_BYTES, MAX_QUESTION_CHARS = 8192, 500
TAKEN = {"asin", "question", "signed_user", "user", "log_id"}
GIVEN = (
    *("asin", "question", "answer", "verdict", "tally", "taken_as", "citations"),
    *("abstained", "supported", "log_id"),
)
NO_ANSWER: dict[str, Any] = {
    "answer": DECLINED,
    "verdict": None,
    "tally": None,
    "citations": [],
    "abstained": True,
}


class Call(NamedTuple):
    fields: dict[str, Any]  # Its `user` is vouched for.
    is_shopper: bool  # And not the operator, on the server's own page.


def widget_routes(
    answering: AnswerService | str, store: Store | None, health: Health, options: ServerOptions
) -> APIRouter:
    routes = APIRouter(prefix=WIDGET_PREFIX.removesuffix("/"), include_in_schema=False)
    rate_limit = RateLimit(options.rate_limit)

    async def admitted(request: Request) -> AsyncIterator[Call]:
        is_trusted = has_token(request, options.token)
        is_shopper = not is_trusted and request.headers.get("origin") in options.origins
        if is_shopper:
            rate_limit.count(request.client.host if request.client else "")
        elif not is_trusted:
            _require_own_origin(request)
            require_access(request, options.token, options.is_open)
        await health.require()
        fields = await read_json(request, MAX_BODY_BYTES)
        if not isinstance(fields, dict) or not fields.keys() <= TAKEN:
            raise HTTPException(422, f"the widget may send only {', '.join(sorted(TAKEN))}")
        require_token_for(fields.get("user"), is_trusted)
        if (signed := fields.pop("signed_user", None)) is not None:
            fields["user"] = signed_user(signed, options.token)
        try:
            yield Call(fields, is_shopper)
        except HTTPException as error:
            if is_shopper and error.status_code == 500:  # Its cause may name a path or a service.
                raise HTTPException(500, "the server failed. Its log says why.") from None
            raise

    async def title_of(asin: object) -> str | None:
        if not store:
            return None
        with as_status(422):
            product = await run_in_threadpool(store.product, str(asin).strip())
        return product.title

    @routes.post("/answer")
    async def answer(call: Annotated[Call, Depends(admitted)]) -> Response:
        if len(str(call.fields.get("question"))) > MAX_QUESTION_CHARS:
            raise HTTPException(422, f"the question is over {MAX_QUESTION_CHARS} characters")
        (found,) = await offered(answering).answer([call.fields], is_batch=False, is_trusted=True)
        if call.is_shopper and not (found["supported"] or found["abstained"]):
            found |= NO_ANSWER  # A generator may have made it up.
        shown = {name: found.get(name) for name in GIVEN}
        return as_json(shown | {"title": await title_of(found["asin"])})

    @routes.post("/suggestions")
    async def suggestions(call: Annotated[Call, Depends(admitted)]) -> Response:
        questions = await offered(answering).suggestions(call.fields)
        return as_json({"title": await title_of(call.fields["asin"]), "questions": questions})

    @routes.post("/overview")
    async def overview(call: Annotated[Call, Depends(admitted)]) -> Response:
        return as_json(asdict(await offered(answering).overview(call.fields, is_trusted=True)))

    @routes.post("/feedback")
    async def feedback(call: Annotated[Call, Depends(admitted)]) -> Response:
        await offered(answering).mark_unhelpful(call.fields)
        return as_json({"status": "ok"})

    return routes


def _require_own_origin(request: Request) -> None:
    origin = request.headers.get("origin")
    if origin and origin.partition("://")[2] != request.headers.get("host"):
        raise HTTPException(403, "this origin is not one that --allow-origin names")
