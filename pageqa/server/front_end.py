"""The files that a browser loads. None of them holds a secret."""

import json
from pathlib import Path

from fastapi import FastAPI, Response

from pageqa.server.shoppers import WIDGET_PREFIX

FOLDER = Path(__file__).with_name("front")
PAGE_FILES = {
    "/": ("page.html", "text/html"),
    "/page.js": ("page.js", "text/javascript"),
    "/page.css": ("page.css", "text/css"),
}
PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
}
WIDGET_HEADERS = {"Cache-Control": "max-age=600", "Cross-Origin-Resource-Policy": "cross-origin"}


def add_front_end(app: FastAPI) -> None:
    for route, (name, media_type) in PAGE_FILES.items():
        _add_file(app, route, _read(name), media_type, PAGE_HEADERS)
    # In one file, so that a shop's Content-Security-Policy need not allow a style sheet.
    script = _read("widget.js").replace('"widget.css"', json.dumps(_read("widget.css")))
    _add_file(app, f"{WIDGET_PREFIX}pageqa.js", script, "text/javascript", WIDGET_HEADERS)


def _read(name: str) -> str:
    return (FOLDER / name).read_text(encoding="utf-8")


def _add_file(
    app: FastAPI, route: str, text: str, media_type: str, headers: dict[str, str]
) -> None:
    @app.api_route(route, methods=["GET", "HEAD"], include_in_schema=False)
    async def file() -> Response:
        return Response(text, 200, headers | {"X-Content-Type-Options": "nosniff"}, media_type)
