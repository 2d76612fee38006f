"""Who may ask, how much they may send, and what they get to see."""

import asyncio
import hmac
import json
import socket
from dataclasses import replace
from ipaddress import ip_address
from typing import Any

from fastapi import HTTPException, Request, Response
from starlette.requests import ClientDisconnect

from pipeline.answering.messages import Answer
from pipeline.corpus.lines import MAX_DEPTH, too_deep
from pipeline.errors import PageqaError

TOKEN_VARIABLE = "PAGEQA_TOKEN"
SHORTEST_TOKEN = 16
MAX_BODY_BYTES = 2**20
UPLOAD_SECONDS = 30
SEND_TOKEN = "send the token as `Authorization: Bearer TOKEN`"
CHALLENGE = {"WWW-Authenticate": "Bearer"}


def bind(host: str, port: int, token: str) -> socket.socket:
    """It does not listen yet, so a replica refuses connections until its model is loaded."""
    if token and (len(token) < SHORTEST_TOKEN or not (token.isascii() and token.isprintable())):
        raise PageqaError(f"{TOKEN_VARIABLE} must be at least {SHORTEST_TOKEN} ASCII characters")
    try:
        family, kind, protocol, _, address = socket.getaddrinfo(
            host, port, type=socket.SOCK_STREAM
        )[0]
        if not token and not _is_loopback(str(address[0])):
            raise PageqaError(
                f"other computers could reach {host}. Put a secret in {TOKEN_VARIABLE}, which "
                "they must then send as `Authorization: Bearer SECRET`."
            )
        listener = socket.socket(family, kind, protocol)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
    except (OSError, UnicodeError) as error:
        raise PageqaError(f"cannot listen on {host!r:.60}, port {port}: {error}") from error
    return listener


def has_token(request: Request, token: str) -> bool:
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    return (
        hmac.compare_digest(given.strip().encode(), token.encode()) and scheme.lower() == "bearer"
    )


def require_access(request: Request, token: str, is_open: bool) -> None:
    if has_token(request, token):
        return
    if not is_open:
        raise HTTPException(401, SEND_TOKEN, CHALLENGE)
    # Any web site can point its own name at 127.0.0.1, and so read from a visitor's server.
    if not _is_loopback(request.url.hostname or ""):
        raise HTTPException(403, f"use the name localhost, or {SEND_TOKEN}")


def require_token_for(user: object, is_trusted: bool) -> None:
    """Even on loopback, where a proxy may be passing on anyone's requests."""
    if not is_trusted and user is not None and str(user).strip():
        raise HTTPException(401, f"to name a user, {SEND_TOKEN}", CHALLENGE)


async def read_json(request: Request, most_bytes: int = MAX_BODY_BYTES) -> Any:
    too_large = HTTPException(413, f"the body is over the limit of {most_bytes:,} bytes")
    if int(request.headers.get("content-length", 0)) > most_bytes:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(UPLOAD_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > most_bytes:
                    raise too_large
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, f"the body did not arrive within {UPLOAD_SECONDS} s") from None
    try:
        text = body.decode("utf-8-sig")
        if too_deep(text):
            raise ValueError(f"nested more than {MAX_DEPTH} levels deep")
        return json.loads(text)
    except ValueError as error:
        raise HTTPException(422, f"the body is not valid JSON in UTF-8: {error}") from None


def as_json(value: Any) -> Response:
    """In ASCII, as `--json` prints it. A caller's id may hold what UTF-8 cannot."""
    return Response(json.dumps(value), media_type="application/json")


def without_personal_data(answer: Answer) -> Answer:
    """The aspects go too, as they are words from the history."""
    notes = [note.replace(f"user {answer.user} is", "the user is") for note in answer.notes]
    return replace(answer, user=None, history=[], aspects=[], notes=notes)


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
