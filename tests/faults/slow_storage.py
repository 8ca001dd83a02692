"""A loopback proxy that makes the stand-in's media as slow as a cloud mount."""

import asyncio
import time
from contextlib import suppress
from urllib.parse import urlsplit

LATENCY = 0.3
BYTES_PER_SECOND = 2_000_000
CHUNK = 65_536


class SlowStorage:
    def __init__(self, server):
        self._port = urlsplit(server.url).port
        self.slow = False
        self.reads = []  # (when, the request's first line)
        self._tasks = set()

    async def __aenter__(self):
        self._listener = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        self.url = f"http://127.0.0.1:{self._listener.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *exception):
        self._listener.close()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def first_read(self, item, since):
        return next((when for when, line in self.reads if when >= since and item.id in line), None)

    def _accept(self, *client):
        self._tasks.add(asyncio.create_task(self._relay(*client)))

    async def _relay(self, from_client, to_client):
        from_server, to_server = await asyncio.open_connection("127.0.0.1", self._port)
        is_media = False

        async def requests():
            nonlocal is_media
            while data := await from_client.read(CHUNK):
                if is_media := b"\r\nrange:" in data.lower():
                    self.reads.append((time.monotonic(), data.partition(b"\r\n")[0].decode()))
                    await asyncio.sleep(LATENCY * self.slow)
                to_server.write(data)
            to_server.close()

        async def replies():
            while data := await from_server.read(CHUNK):
                await asyncio.sleep(len(data) / BYTES_PER_SECOND * (is_media and self.slow))
                to_client.write(data)
                await to_client.drain()
            to_client.close()

        try:
            with suppress(ConnectionError):
                await asyncio.gather(requests(), replies())
        finally:
            to_server.close()
            to_client.close()
