"""JSON over HTTP with bounded time and size. Statuses become errors here and nowhere else."""

import asyncio
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote

import httpx

from sidecar.servers.errors import Failed, KeyRefused, Misconfigured, NotFound, Refused, Unavailable

Json = Any
Query = Mapping[str, str | int | bool | None]

# Jellyfin 10.11 embeds whole play queues in its sessions, which can reach 20 MB.
LARGEST_REPLY = 64_000_000
READ_SECONDS = 20.0
# A write to the Bridge also runs the item's other segment providers.
WRITE_SECONDS = 60.0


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
    def __init__(self, client: httpx.AsyncClient, url: str, headers: Mapping[str, str]) -> None:
        self._client, self.url, self.headers = client, url, headers

    async def get(self, path: str, query: Query | None = None) -> Json:
        return await self.send("GET", path, query, seconds=READ_SECONDS)

    async def send(
        self, method: str, path: str, query: Query | None = None, body: Json = None, seconds: float = WRITE_SECONDS
    ) -> Json:
        """Never retried and never redirected: some writes are GETs, and a redirect would carry the key."""
        params = {name: value for name, value in (query or {}).items() if value is not None}
        headers = {"Accept": "application/json", **self.headers}
        try:
            async with (
                asyncio.timeout(seconds),
                self._client.stream(
                    method, self.url + path, params=params, json=body, headers=headers, timeout=None
                ) as response,
            ):
                self._check(response, f"{method} {path}")
                content = await self._read(response)
        except TimeoutError:
            raise Unavailable(f"{self.url} did not answer within {seconds:g} s.") from None
        except httpx.HTTPError as error:
            cause = str(error) or type(error).__name__
            raise Unavailable(f"Cannot reach {self.url} ({cause}). If it is running, check the url setting.") from None
        try:
            return json.loads(content, object_hook=_without_play_queue) if content or method == "GET" else None
        except (ValueError, RecursionError):
            raise Unavailable(
                f"{self.url} answered with something other than JSON. "
                "If it is not just starting, check that url points at the server itself and not at a sign-in page."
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
            target = str(response.next_request.url.copy_with(query=None, fragment=None, userinfo=b""))
            base = target.removesuffix(request.partition(" ")[2]).partition("/web/")[0].removesuffix("/web")
            raise Misconfigured(f"{self.url} redirects elsewhere. Set url to the final address, perhaps {base}.")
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
