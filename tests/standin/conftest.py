from contextlib import ExitStack

import httpx
import pytest

from tests.standin import StandIn


@pytest.fixture
def serve():
    """Start a stand-in, and return it with a client that signs in the way its dialect wants."""
    with ExitStack() as stack:

        def start(dialect, *plugins, **options):
            server = stack.enter_context(StandIn(dialect, plugins=plugins, **options))
            key = server.api_key
            auth = {"X-Emby-Token": key} if dialect.is_emby else {"Authorization": f'MediaBrowser Token="{key}"'}
            headers = {"Accept": "application/json", **auth}
            # Loading certificates for each client would take longer than the tests do.
            client = httpx.Client(base_url=server.url, headers=headers, trust_env=False, verify=False)
            return server, stack.enter_context(client)

        yield start
