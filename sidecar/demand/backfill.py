"""A slow walk through the library, a page at a time, for those who ask for it."""

from sidecar.model import Item
from sidecar.runtime.clock import DAY, Clock
from sidecar.servers.isolation import ask_each, ask_together
from sidecar.servers.server import MediaServer

PAGE = 50


class Backfill:
    def __init__(self, mode: str, clock: Clock) -> None:
        self.mode, self._clock = mode, clock
        self._start = 0
        self._rest_until = 0.0

    @property
    def due(self) -> bool:
        return self.mode != "off" and self._clock.monotonic() >= self._rest_until

    async def next_page(self, server: MediaServer) -> list[Item]:
        """After the last page it rests for a day and begins again, which costs no media reads."""
        if self.mode == "pilots":
            ids = await server.series_ids(self._start, PAGE)
            items = [item for item in (await ask_each(server.first_episode, ids)).replies if item]
        else:
            ids = await server.video_ids(self._start, PAGE)
            items = [item for batch in (await ask_together(server.items, ids)).replies for item in batch]
        self._start += len(ids)
        if len(ids) < PAGE:
            self._start, self._rest_until = 0, self._clock.monotonic() + DAY
        return items
