"""Asking a server while someone waits for the answer."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from sidecar.pipeline import Pipeline
from sidecar.servers.errors import ServerError, Unavailable
from sidecar.servers.server import MediaServer

PATIENCE_SECONDS = 8.0


@asynccontextmanager
async def asking(pipeline: Pipeline) -> AsyncIterator[MediaServer]:
    """A slow server counts as one that is down."""
    try:
        async with asyncio.timeout(PATIENCE_SECONDS):
            yield pipeline.link.server
    except TimeoutError:
        raise Unavailable(f"It did not answer within {PATIENCE_SECONDS:g} s.") from None


def from_store(server: str, error: ServerError, what: str = "what is stored") -> str:
    return f"The server {server!r} cannot be asked, so this shows only {what}. {error}"
