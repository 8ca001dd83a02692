"""JSON over HTTP with bounded time and size. Statuses become errors here and nowhere else."""

import asyncio
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import quote

import httpx

from sidecar.runtime.certificates import NoCertificates, needs_check, tls_context, why_untrusted
from sidecar.servers.errors import Failed, KeyRefused, Misconfigured, NotFound, Refused, Unavailable

Json = Any
Query = Mapping[str, str | int | bool | None]

# Jellyfin 10.11 embeds whole play queues in its sessions, which can reach 20 MB.
LARGEST_REPLY = 64_000_000
READ_SECONDS = 20.0
# A write to the Bridge also runs the item's other segment providers.
WRITE_SECONDS = 60.0
# No cap on connections, or a server that stalls could use up another's.
LIMITS = httpx.Limits(max_connections=None, max_keepalive_connections=20)
PAST_THE_PROXY = "Use the server's own address, such as http://192.168.1.10:8096, or let the sidecar through the proxy."
TRUST_FIX = (
    'If the server is yours, tick "Trust its certificate" (trust_certificate in a config file), '
    "or name your own authority's certificate in SSL_CERT_FILE."
)


def direct_client() -> httpx.AsyncClient:
    """Ignores HTTP_PROXY and its like: such a proxy is the way to the internet, and must not see a key."""
    return httpx.AsyncClient(transport=_Pools(), trust_env=False)


class _Pools(httpx.AsyncBaseTransport):
    """Keeps connections whose certificate was checked apart from the others."""

    def __init__(self) -> None:
        self._pools: dict[bool, httpx.AsyncHTTPTransport] = {}

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        checked = needs_check(str(request.url), request.extensions.get("trust_certificate", False))
        if checked not in self._pools:
            self._pools[checked] = httpx.AsyncHTTPTransport(verify=tls_context(checked), limits=LIMITS)
        return await self._pools[checked].handle_async_request(request)

    async def aclose(self) -> None:
        for pool in self._pools.values():
            await pool.aclose()


def route(*parts: str) -> str:
    """A path in which each part stays one part, whatever a client reported as an id."""
    return "".join("/" + quote(part, safe="").replace(".", "%2E") for part in parts)


@contextmanager
def expected_shape() -> Iterator[None]:
    """Turns a reply of the wrong shape into an outage, so that it is never taken for an empty one."""
    try:
        yield
    except (AttributeError, LookupError, TypeError, ValueError, OverflowError) as error:
        raise Unavailable(f"The server's reply has an unexpected shape ({type(error).__name__}).") from error


def _without_play_queue(entry: dict[str, Json]) -> dict[str, Json]:
    """Dropped session by session: parsed all at once, the queues leave the heap fragmented long after."""
    entry.pop("NowPlayingQueueFullItems", None)
    return entry


class Api:
    def __init__(
        self, client: httpx.AsyncClient, url: str, headers: Mapping[str, str], trust_certificate: bool = False
    ) -> None:
        self._client, self.url, self.headers, self.trust_certificate = client, url, headers, trust_certificate
        self.date: float | None = None  # on the server's clock, at its last reply

    async def get(self, path: str, query: Query | None = None) -> Json:
        return await self.send("GET", path, query, seconds=READ_SECONDS)

    async def send(
        self, method: str, path: str, query: Query | None = None, body: Json = None, seconds: float = WRITE_SECONDS
    ) -> Json:
        """Never retried and never redirected: some writes are GETs, and a redirect would carry the key."""
        params = {name: value for name, value in (query or {}).items() if value is not None}
        headers = {"Accept": "application/json", **self.headers}
        trust = {"trust_certificate": self.trust_certificate}
        try:
            async with (
                asyncio.timeout(seconds),
                self._client.stream(
                    method, self.url + path, params=params, json=body, headers=headers, timeout=None, extensions=trust
                ) as response,
            ):
                self._check(response, f"{method} {path}")
                with suppress(ValueError, OverflowError):
                    self.date = parsedate_to_datetime(response.headers.get("Date", "")).timestamp()
                content = await self._read(response)
        except TimeoutError:
            raise Unavailable(f"{self.url} did not answer within {seconds:g} s.") from None
        except NoCertificates as error:
            raise Misconfigured(str(error)) from None
        except httpx.HTTPError as error:
            if reason := why_untrusted(error):
                raise Misconfigured(f"The certificate of {self.url} is not trusted ({reason}). {TRUST_FIX}") from None
            cause = str(error) or type(error).__name__
            raise Unavailable(f"Cannot reach {self.url} ({cause}). If it is running, check its address.") from None
        try:
            return json.loads(content, object_hook=_without_play_queue) if content or method == "GET" else None
        except (ValueError, RecursionError):
            raise Unavailable(
                f"{self.url} answered with something other than JSON. "
                f"Unless it is just starting, that may be a proxy's sign-in page. {PAST_THE_PROXY}"
            ) from None

    async def _read(self, response: httpx.Response) -> bytearray:
        too_large = Unavailable(f"{self.url} sent a reply of over {LARGEST_REPLY // 1_000_000} MB, which is refused.")
        if int(response.headers.get("Content-Length", 0)) > LARGEST_REPLY:
            raise too_large
        content = bytearray()
        async for chunk in response.aiter_bytes():
            content += chunk
            if len(content) > LARGEST_REPLY:
                raise too_large
        return content

    def _check(self, response: httpx.Response, request: str) -> None:
        status = response.status_code
        if response.is_success:
            return
        if response.next_request:
            raise self._redirected(response.next_request.url, request.partition(" ")[2])
        if status in (401, 403, 407) and _is_from_proxy(response):
            raise Misconfigured(
                f"A proxy at {self.url} asks for a password or denies access ({status}). {PAST_THE_PROXY}"
            )
        if status in (401, 403):
            raise KeyRefused(f"{self.url} refused the API key ({status}). Create a new key there and set api_key.")
        if status == 404:
            raise NotFound(f"The server has nothing at {request}.")
        if status == 500:
            raise Failed(f"{self.url} failed ({status}).")
        if status == 429 or status >= 500:
            wait = response.headers.get("Retry-After", "")
            state = {429: "is limiting requests", 503: "is starting or busy"}.get(status, "failed")
            raise Unavailable(f"{self.url} {state} ({status}).", float(wait) if wait.isdecimal() else 0.0)
        raise Refused(f"The server refused {request} ({status}).")

    def _redirected(self, to: httpx.URL, path: str) -> Misconfigured:
        """A server that has moved is asked for the same route. One with a base path sends us to its web client."""
        target = str(to.copy_with(query=None, fragment=None, userinfo=b""))
        base = target.removesuffix(path)
        if base == target and to.host == httpx.URL(self.url).host:
            base = re.sub(r"/web(/(index\.html)?)?$", "", target)
        if base in (target, self.url):
            return Misconfigured(f"{self.url} redirects to what looks like a proxy's sign-in page. {PAST_THE_PROXY}")
        return Misconfigured(f"{self.url} redirects elsewhere. Use the final address, perhaps {base}.")


def _is_from_proxy(refusal: httpx.Response) -> bool:
    """A server that refuses a key asks for no password, and names no page. Its public route refuses nobody."""
    challenge = refusal.headers.get("WWW-Authenticate", "").lower()
    is_page = refusal.headers.get("Content-Type", "").startswith("text/html")
    return (
        refusal.status_code == 407
        or challenge.startswith(("basic", "digest", "negotiate", "ntlm"))
        or "Location" in refusal.headers
        or (is_page and refusal.url.path.endswith("/System/Info/Public"))
    )
