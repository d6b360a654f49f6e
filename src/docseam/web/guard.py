"""Keeps out other machines and other users without the token, and other web sites altogether."""

import base64
import hmac
import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from docseam.runtime.peers import is_other_user
from docseam.web.problems import problem

PAGES = ("/", "/docs")  # hold no data, so a link from anywhere may open them
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def is_loopback(host: str) -> bool:
    """Return whether only this machine can reach a host name or an address."""
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


class Guard:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        return await (self._refusal(scope) or self._app)(scope, receive, with_headers)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        # A site can point its own name at 127.0.0.1. That gains it nothing where a token is asked.
        if not self._token and not is_loopback(_name(host)):
            return problem(403, "this server answers only as localhost: set DOCSEAM_TOKEN to use another name")
        foreign = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
        linked = scope["method"] == "GET" and scope["path"] in PAGES
        origin = headers.get("origin", f"http://{host}").lower()
        if (foreign and not linked) or origin not in (f"http://{host}", f"https://{host}"):
            return problem(403, "other web sites may not use this server")
        if scope["path"] == "/healthz":
            return None
        if not self._token and is_other_user(scope["client"], scope["server"]):
            return problem(403, "this server answers only the user who started it: set DOCSEAM_TOKEN to let others in")
        if self._token and not hmac.compare_digest(_offered(headers), self._token.encode()):
            error = "this needs the server's token: send it as `Authorization: Bearer`, or as the password"
            return problem(401, error, {"WWW-Authenticate": 'Basic realm="docseam", charset="UTF-8"'})
        return None


def _name(host: str) -> str:
    try:
        return "" if "@" in host else urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _offered(headers: Headers) -> bytes:
    """Programs send a bearer token. A browser asks for a password, and keeps it to this origin as no cookie would."""
    scheme, _, value = headers.get("authorization", "").partition(" ")
    try:
        if scheme.lower() == "basic":
            return base64.b64decode(value).partition(b":")[2]
    except ValueError:
        return b""
    return value.strip().encode("latin-1") if scheme.lower() == "bearer" else b""
