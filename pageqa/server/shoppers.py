"""What guards the widget's routes in place of the token: origins, a rate limit and signed ids."""

import hmac
import math
import re
import time
from collections import Counter
from collections.abc import Callable
from ipaddress import IPv6Address, ip_network

from fastapi import HTTPException
from pydantic import HttpUrl, ValidationError
from starlette.middleware.cors import CORSMiddleware
from starlette.types import Receive, Scope, Send

from pipeline.errors import PageqaError

WIDGET_PREFIX = "/widget/"
MINUTE = 60
LONGEST_SIGNED = 25 * 3600  # A day, and an hour for clocks that differ.
_SIGNED = re.compile(r"(?P<expiry>[0-9]{1,20})\.(?P<signature>[0-9a-fA-F]{64})\.(?P<user>.+)")


def as_origin(given: str) -> str:
    """As a browser sends it: in lower case and ASCII, with no default port or final slash."""
    try:
        url = HttpUrl(given)
        origin = str(url).removesuffix("/")
        if url.path == "/" and not re.search("[*,@?#]", origin):
            return origin
    except ValidationError:
        pass
    raise PageqaError(
        f"--allow-origin takes a scheme and one host, as in https://shop.example, and not "
        f"{given!r:.60}. Repeat the option for each origin."
    )


class WidgetCors(CORSMiddleware):
    """No other route can be read from another origin."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_widget = scope.get("path", "").startswith(WIDGET_PREFIX)
        await (super().__call__ if is_widget else self.app)(scope, receive, send)


class RateLimit:
    """The counts start afresh each minute, so no address is kept for later."""

    def __init__(self, per_minute: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._per_minute, self._clock = per_minute, clock
        self._requests: Counter[str] = Counter()
        self._until = -math.inf

    def count(self, address: str) -> None:
        now = self._clock()
        if now >= self._until:
            self._requests, self._until = Counter(), now + MINUTE
        client = _client_of(address)
        self._requests[client] += 1
        if self._requests[client] > self._per_minute:
            wait = {"Retry-After": str(math.ceil(self._until - now))}
            raise HTTPException(429, f"over the limit of {self._per_minute} a minute", wait)


def _client_of(address: str) -> str:
    """One IPv6 subscriber has a whole network of addresses."""
    try:
        parsed = IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or ip_network((int(parsed), 64), strict=False))


def signed_user(signed: object, token: str) -> str:
    """The user that `EXPIRY.SIGNATURE.USER` names. docs/widget.md shows how to make one."""
    parts = _SIGNED.fullmatch(signed) if isinstance(signed, str) else None
    if not parts:
        raise HTTPException(401, "`signed_user` is not of the form EXPIRY.SIGNATURE.USER")
    message = f"{parts['expiry']}.{parts['user']}".encode(errors="surrogatepass")
    expected = hmac.new(token.encode(), message, "sha256").hexdigest()
    if not hmac.compare_digest(expected, parts["signature"].lower()):
        raise HTTPException(401, "`signed_user` was not signed with this server's token")
    seconds_left = int(parts["expiry"]) - time.time()
    if seconds_left <= 0:
        raise HTTPException(401, "`signed_user` has expired")
    if seconds_left > LONGEST_SIGNED:
        raise HTTPException(401, "`signed_user` must expire within a day, given in Unix seconds")
    return parts["user"]
