from contextlib import AsyncExitStack

import httpx
import pytest

from sidecar.console.serving import serve_console


@pytest.fixture
def rig(rigged):
    return rigged()


@pytest.fixture
async def serve(rigged):
    """`await serve(rig, **settings)` starts the daemon and its console, and gives a client with no token."""
    async with AsyncExitStack() as stack:

        async def start(rig, console=None, **settings):
            await rig.start(console={"port": 0, **(console or {})}, **settings)
            rig.url = await stack.enter_async_context(serve_console(rig.daemon))
            client = httpx.AsyncClient(base_url=rig.url, timeout=60, trust_env=False)
            return await stack.enter_async_context(client)

        yield start
