"""What every request passes before a route sees it: sub-path, Host name, origin, token and size."""

import asyncio
import base64
from urllib.parse import quote

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sidecar.config.settings import ConsoleSettings
from sidecar.console.address import ip_address
from sidecar.console.keys import Keys, cookie_name

LARGEST_BODY = 1_000_000
LARGEST_SIGN_IN = 4096
BODY_SECONDS = 30.0
HOOKS = "/api/hooks/"
SIGN_IN = "/sign-in"
OPEN = ("/healthz", SIGN_IN, "/static/console.css", "/static/icon.svg")  # the last two are part of the sign-in page
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",  # with no-referrer, forms would send no Origin to check
    "Cache-Control": "no-store",
}


def wants_page(request: Request) -> bool:
    return "text/html" in request.headers.get("accept", "") and not request.scope["path"].startswith("/api/")


def address_of(request: Request) -> str:
    return request.client.host if request.client else ""


class Guard:
    def __init__(self, app: ASGIApp, settings: ConsoleSettings, keys: Keys) -> None:
        self._app, self._settings, self._keys = app, settings, keys
        self._allowed_hosts = {_host_name(host) for host in settings.allowed_hosts}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        # Some proxies strip the sub-path and some do not, and a health check knows nothing of it.
        base, path = self._settings.base_path, scope["path"]
        if f"{path}/".startswith(f"{base}/"):
            scope["path"] = path = path.removeprefix(base) or "/"
        request, app = Request(scope, receive), self._app
        try:
            self._admit(request, path)
            receive = await _bounded(request, LARGEST_SIGN_IN if path in OPEN else LARGEST_BODY)
        except ClientDisconnect:
            return
        except HTTPException as refusal:
            if refusal.status_code == 401 and wants_page(request):
                back = f"{quote(path)}?{scope['query_string'].decode('latin-1')}".rstrip("?")
                query = f"?next={quote(back, safe='')}" if request.method == "GET" and back != "/" else ""
                app = RedirectResponse(f"{base}{SIGN_IN}{query}", 303)
            else:
                app = JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)
        await app(scope, receive, send_with_headers)

    def _admit(self, request: Request, path: str) -> None:
        self._check_origin(request)
        if path.startswith(HOOKS):
            self._check_hook(request)
            return
        self._check_host(request)
        cookie = request.cookies.get(cookie_name(request, self._settings.base_path), "")
        if path in OPEN or not self._keys.required or self._keys.has_session(cookie):
            return
        if not self._keys.accepts(_offered(request, basic=False), address_of(request)):
            advice = "The token is missing or wrong. Send console.token as 'Authorization: Bearer ...'."
            raise HTTPException(401, advice, {"WWW-Authenticate": "Bearer"})

    def _check_hook(self, request: Request) -> None:
        if not self._keys.hooks_enabled:
            raise HTTPException(403, "Webhooks need a token. Set console.webhook_token, and give it to the sender.")
        if not self._keys.accepts(_offered(request, basic=True), address_of(request), for_hook=True):
            advice = "The token is missing or wrong. Send console.webhook_token as a Bearer token or a Basic password."
            raise HTTPException(401, advice, {"WWW-Authenticate": 'Basic realm="sidecar"'})

    def _check_host(self, request: Request) -> None:
        """Another site can point its own name at this address. That wins it nothing where a token is asked for."""
        if self._keys.required and not self._allowed_hosts:
            return
        host = _host_name(request.headers.get("host", ""))
        if not (ip_address(host) or host in ("localhost", self._settings.host.lower(), *self._allowed_hosts)):
            raise HTTPException(403, f"The host name {host[:100]!r} is not allowed. Add it to console.allowed_hosts.")

    def _check_origin(self, request: Request) -> None:
        """Another site may link to a page, and do nothing else. Programs send neither of these headers."""
        headers = request.headers
        if site := headers.get("sec-fetch-site"):
            followed_link = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
            ours = site in ("same-origin", "none") or followed_link
        elif origin := headers.get("origin"):
            # Browsers send Sec-Fetch-Site only to HTTPS and to localhost.
            ours = origin.partition("://")[2] in (headers.get("host"), headers.get("x-forwarded-host"))
        else:
            ours = True
        if not ours:
            advice = "Behind a proxy, pass the Host or X-Forwarded-Host header on, with its port."
            raise HTTPException(403, f"A request from another site is refused. {advice}")


def _host_name(host: str) -> str:
    """Without scheme, port or brackets."""
    host = host.lower().rpartition("://")[2].partition("/")[0]
    return host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0].rstrip(".")


def _offered(request: Request, basic: bool) -> str:
    """Basic is for webhooks only: a browser would go on sending it unasked."""
    scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
    if basic and scheme.lower() == "basic":
        try:
            return base64.b64decode(credentials).decode().partition(":")[2]
        except ValueError:
            return ""
    return credentials.strip() if scheme.lower() == "bearer" else ""


async def _bounded(request: Request, limit: int) -> Receive:
    """Reads the whole body now, and gives a channel that replays it."""
    too_large = HTTPException(413, f"A body of over {limit:,} bytes is refused.", {"Connection": "close"})
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > limit:
                    raise too_large
    except TimeoutError:
        raise HTTPException(408, f"The body did not arrive within {BODY_SECONDS:g} s.") from None
    unsent: list[Message] = [{"type": "http.request", "body": bytes(body)}]

    async def replay() -> Message:
        return unsent.pop() if unsent else await request.receive()

    return replay
