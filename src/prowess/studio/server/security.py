"""Middleware that rejects requests from other pages and programs that can reach the port."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 2**20
_SECURITY_HEADERS = {
    "content-security-policy": (
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
}


class SecurityMiddleware:
    """Accept only requests from the studio's page. The token is the first segment of every path."""

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app = app
        self._token = token.encode()
        self._allowed_hosts = {f"127.0.0.1:{port}", f"localhost:{port}"}

    def _check_request(self, scope: Scope) -> tuple[int, str] | None:
        headers = Headers(scope=scope)
        host = headers.get("host")
        if host not in self._allowed_hosts:
            return 403, "The Host header must be 127.0.0.1 or localhost, with the studio's port."
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return 403, "The Origin header must be that of the studio's own page."
        token = scope["path"][1:].partition("/")[0].encode(errors="replace")
        if not secrets.compare_digest(token, self._token):
            return 403, "The token is missing or wrong. Open the full URL that the studio printed."
        if scope["method"] == "POST":
            if headers.get("content-type", "").partition(";")[0] != "application/json":
                return 415, "The Content-Type of a POST request must be application/json."
            length = headers.get("content-length", "")
            if (
                "transfer-encoding" in headers
                or not length.isdecimal()
                or int(length) > MAX_BODY_BYTES
            ):
                return 413, f"A request needs a Content-Length of at most {MAX_BODY_BYTES:,} bytes."
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _SECURITY_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        rejection = self._check_request(scope)
        app = self._app if rejection is None else PlainTextResponse(rejection[1], rejection[0])
        await app(scope, receive, send_with_headers)
