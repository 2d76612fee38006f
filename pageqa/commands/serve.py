"""`pageqa serve`."""

import gc
import logging
import os
import secrets
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pageqa.answerer import Answerer
from pageqa.commands.handover import hand_over
from pageqa.commands.options import Category, Model, Seed, System
from pageqa.searcher import Searcher
from pipeline.errors import PageqaError, missing_extra, print_note

if TYPE_CHECKING:
    from pageqa.server.questions import QuestionKeeper
    from pipeline.store.reading import Store

NEEDED = ("fastapi", "fastapi_offline", "prometheus_client", "uvicorn")


def serve(
    context: typer.Context,
    model: Model = Path(),
    host: Annotated[str, typer.Option(help="Any but loopback needs PAGEQA_TOKEN.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    batch_size: Annotated[int, typer.Option(min=1, help="The most questions in a batch.")] = 8,
    max_queue: Annotated[int, typer.Option(min=1, help="The most that may wait.")] = 64,
    show_history: Annotated[
        bool, typer.Option("--show-history", help="Put the user's id and history in replies.")
    ] = False,
    log_questions: Annotated[
        bool,
        typer.Option("--log-questions", help="Keep questions and replies, masked, for `gaps`."),
    ] = False,
    allow_origin: Annotated[
        list[str] | None,
        typer.Option(help="Let pages there hold the widget: https://shop.example. Repeatable."),
    ] = None,
    rate_limit: Annotated[
        int, typer.Option(min=1, help="The widget's requests a minute from one address.")
    ] = 60,
    category: Category = None,
    system: System = None,
    seed: Seed = None,
) -> None:
    """Answer and search over HTTP from a store, an export or a project, with a page to try it."""
    hand_over(context, model)
    if missing := [name for name in NEEDED if not find_spec(name)]:
        raise missing_extra("serving", missing[0], "serve")
    import uvicorn

    from pageqa.server.app import create_app
    from pageqa.server.connections import ImpatientProtocol
    from pageqa.server.guards import TOKEN_VARIABLE, bind
    from pageqa.server.monitoring import log
    from pageqa.server.options import ServerOptions
    from pageqa.server.service import AnswerService, SearchService
    from pageqa.server.shoppers import as_origin

    origins = tuple(map(as_origin, allow_origin or []))
    given = os.environ.get(TOKEN_VARIABLE, "").strip()
    listener = bind(host, port, given)
    token = given or secrets.token_hex(16)
    is_open = not given and not origins  # With a widget, a proxy brings the public to loopback.
    options = ServerOptions(
        token, is_open, batch_size, max_queue, show_history, log_questions, origins, rate_limit
    )
    print("Loading the model.", file=sys.stderr)
    searcher = _searcher(model, category)
    answering: AnswerService | str = "this project has only been trained to search"
    if isinstance(searcher, str) or system or not _only_searches(model, category):
        keeper = _keeper(model, log_questions)
        answerer = Answerer(model, category=category, system=system, seed=seed)
        answering = AnswerService(answerer, keeper, options)
    searching = SearchService(searcher, options)
    app = create_app(answering, searching, _store(model, category, system), options)
    gc.freeze()  # Or a full collection of the loaded libraries stalls a request for 0.4 s.
    listener.listen()

    logging.basicConfig(format="%(asctime)s %(message)s")
    log.setLevel(logging.INFO)
    address, port = listener.getsockname()[:2]
    url = f"http://{f'[{address}]' if ':' in address else address}:{port}"
    # A browser sends no fragment, so no proxy logs it. Programs read the first line's last word.
    fragment = "" if given else f"#token={token}"
    print(f"Serving on {url}\nThe page is at {url}/{fragment}\n", end="", flush=True)
    # uvicorn's own log of requests would hold their query strings.
    config = uvicorn.Config(
        app,
        http=ImpatientProtocol,
        ws="none",
        access_log=False,
        log_level="warning",
        server_header=False,
    )
    uvicorn.Server(config).run([listener])


def _searcher(model: Path, category: str | None) -> Searcher | str:
    """Or why there is none. Many models only answer, so that is said only to whoever searches."""
    try:
        searcher = Searcher(model, category=category)
    except PageqaError as error:
        return f"this server cannot search: {error}"
    with suppress(PageqaError):  # An update may yet put it right.
        searcher.warm_up()
    return searcher


def _keeper(model: Path, log_questions: bool) -> "QuestionKeeper | str":
    """Or why there is none."""
    from pageqa.server.questions import QuestionKeeper
    from pipeline.answering.question_log import QuestionLog
    from pipeline.store.reading import is_store

    folder = model.expanduser().absolute()
    if log_questions and is_store(folder):
        return QuestionKeeper(QuestionLog(folder))
    if log_questions:
        print_note("only a store keeps questions, so they will only be printed")
    return "questions are kept only with a store and --log-questions"


def _only_searches(model: Path, category: str | None) -> bool:
    from pageqa.folders import Project, open_folder

    folder = open_folder(model, category)
    return isinstance(folder, Project) and not folder.paths.examples.exists()


def _store(model: Path, category: str | None, system: str | None) -> "Store | None":
    from pageqa.folders import open_for_answers

    try:
        return open_for_answers(model, category, system).store()
    except PageqaError as error:
        print_note(f"the page cannot list products: {error}")
        return None
