"""The routes."""

from dataclasses import asdict
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, HTTPException, Query, Request, Response
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from pageqa.server import schemas
from pageqa.server.front_end import add_front_end
from pageqa.server.guards import as_json, has_token, read_json, require_access
from pageqa.server.health import Health
from pageqa.server.monitoring import Monitor
from pageqa.server.options import ServerOptions
from pageqa.server.service import AnswerService, SearchService, offered
from pageqa.server.shoppers import WidgetCors
from pageqa.server.widget import widget_routes
from pageqa.source import VERSION
from pipeline.answering.messages import Answer, Overview
from pipeline.io.sqlite import UnreadableError
from pipeline.search.results import Results
from pipeline.store.reading import Store

Typed = Annotated[str, Query(max_length=200)]


def create_app(
    answering: AnswerService | str,
    searching: SearchService,
    store: Store | None,
    options: ServerOptions,
) -> FastAPI:
    app = FastAPIOffline(
        title="pageqa",
        description=schemas.DESCRIPTION,
        version=VERSION,
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
    )
    monitor = Monitor(options.log_questions)
    if isinstance(answering, AnswerService):
        answering.report_to(monitor)
    app.middleware("http")(monitor.watch)
    # Outside the monitor, so that a page can read its 500 too.
    app.add_middleware(WidgetCors, options.origins, ["POST"], expose_headers=["Retry-After"])
    health = Health(store)
    listed = store or "this model has no list of products"
    app.add_exception_handler(UnreadableError, health.refuse)

    async def may_ask(request: Request) -> None:
        require_access(request, options.token, options.is_open)

    def is_trusted(request: Request) -> bool:
        return has_token(request, options.token)

    # HTTPBearer only gives the docs their "Authorize" button.
    guarded = APIRouter(dependencies=[Depends(may_ask), Depends(HTTPBearer(auto_error=False))])
    v1 = APIRouter(dependencies=[*guarded.dependencies, Depends(health.require)])

    @v1.post(
        "/v1/answer",
        response_model=Answer,
        responses=schemas.PROBLEMS,
        openapi_extra=schemas.body(schemas.QUESTION),
    )
    async def answer(request: Request) -> Response:
        """Answer one question. With `--log-questions`, the reply has a `log_id` too."""
        service, records = offered(answering), [await read_json(request)]
        (found,) = await service.answer(records, is_batch=False, is_trusted=is_trusted(request))
        return as_json(found)

    @v1.post(
        "/v1/answers",
        response_model=list[Answer],
        responses=schemas.PROBLEMS,
        openapi_extra=schemas.body({"type": "array", "items": schemas.QUESTION}),
    )
    async def answers(request: Request) -> Response:
        """Answer a list of questions, in order. One bad question refuses them all."""
        records = await read_json(request)
        if not isinstance(records, list):
            raise HTTPException(422, "a batch must be a JSON list of questions")
        service = offered(answering)
        return as_json(await service.answer(records, is_batch=True, is_trusted=is_trusted(request)))

    @v1.post(
        "/v1/overview",
        response_model=Overview,
        responses=schemas.PROBLEMS,
        openapi_extra=schemas.body(schemas.OVERVIEW),
    )
    async def overview(request: Request) -> Response:
        """What customers say about a product. After a 503, ask again: it is still being made."""
        found = await offered(answering).overview(await read_json(request), is_trusted(request))
        return as_json(asdict(found))

    @v1.get("/v1/suggestions", responses=schemas.PROBLEMS)
    async def suggestions(asin: str) -> list[str]:
        """A few questions about a product that are known to have answers."""
        return await offered(answering).suggestions({"asin": asin})

    @v1.post(
        "/v1/feedback",
        responses=schemas.FEEDBACK_PROBLEMS,
        openapi_extra=schemas.body(schemas.FEEDBACK),
    )
    async def feedback(request: Request) -> dict[str, str]:
        """Mark a logged answer as unhelpful. To do so twice counts once."""
        await offered(answering).mark_unhelpful(await read_json(request))
        return {"status": "ok"}

    @v1.post(
        "/v1/search",
        response_model=Results,
        responses=schemas.SEARCH_PROBLEMS,
        openapi_extra=schemas.body(schemas.SEARCH),
    )
    async def search(request: Request) -> Response:
        """Rank products for a free-text query, and say why."""
        return as_json(await searching.search(await read_json(request), is_trusted(request)))

    @v1.get("/v1/products", response_model=list[schemas.Product])
    def products(
        search: Typed = "",
        limit: Annotated[int, Query(ge=1, le=100)] = 10,
    ) -> list[dict[str, Any]]:
        """Find products by id or title. Those with the most posts come first."""
        return offered(listed).listing("products", search, limit)

    @v1.get("/choices", include_in_schema=False)
    async def choices(search: Typed = "") -> Response:
        return as_json(list(map(asdict, await searching.choices(search, offered(listed)))))

    @guarded.get("/metrics", response_class=Response)
    async def metrics() -> Response:
        """For Prometheus."""
        return Response(generate_latest(monitor.registry), media_type=CONTENT_TYPE_LATEST)

    @app.head("/health", include_in_schema=False)
    @app.get("/health", responses=schemas.HEALTH_PROBLEMS)
    async def healthy() -> dict[str, str]:
        """The model is loaded, and the store can be read. This needs no token."""
        await health.require()
        return {"status": "ok", "version": VERSION}

    app.include_router(v1)
    app.include_router(guarded)
    app.include_router(widget_routes(answering, store, health, options))
    add_front_end(app)
    return app
