"""Turns uploads away, before they are read, when they are too large or too many."""

import asyncio
from typing import NamedTuple

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from docseam.web.problems import problem

SILENT_SECONDS = 60  # or a client that stalls would keep its place for ever


class Limits(NamedTuple):
    megabytes: int
    waiting: int


def busy() -> HTTPException:
    """Return the answer to an upload when too many are waiting."""
    return HTTPException(429, "the server has enough files waiting: try again in a moment", {"Retry-After": "2"})


class Admission:
    def __init__(self, app: ASGIApp, limits: Limits) -> None:
        self._app, self._limits = app, limits
        self._admitted = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] != "POST":
            return await self._app(scope, receive, send)
        try:
            self._check_size(int(Headers(scope=scope).get("content-length", 0)))
            if self._admitted >= self._limits.waiting:
                raise busy()
        except HTTPException as error:
            return await problem(error.status_code, error.detail, error.headers)(scope, receive, send)
        self._admitted += 1
        try:
            return await self._app(scope, self._watched(receive), send)
        finally:
            self._admitted -= 1

    def _check_size(self, size: int) -> None:
        if size > self._limits.megabytes * 10**6:
            remedy = "divide the file, or start the server with a higher --max-upload"
            raise HTTPException(413, f"the upload is larger than {self._limits.megabytes} MB: {remedy}")

    def _watched(self, receive: Receive) -> Receive:
        """A chunked upload states no size beforehand."""
        size, more = 0, True

        async def watched() -> Message:
            nonlocal size, more
            try:
                async with asyncio.timeout(SILENT_SECONDS if more else None):
                    message = await receive()
            except TimeoutError:
                raise HTTPException(408, "the upload stalled: send it again") from None
            size, more = size + len(message.get("body", b"")), message.get("more_body", False)
            self._check_size(size)
            return message

        return watched
