"""The demo's library, and an evening of viewing on it."""

import asyncio
import itertools
import time
from collections.abc import Callable
from pathlib import Path
from typing import Self

from sidecar.demo.standin.records import Item
from sidecar.demo.standin.server import DemoServer
from sidecar.demo.video import write_episode

SERIES = {"Harbour Lights": 4, "Night Shift": 3}  # with the number of episodes
SECONDS_AN_EPISODE = 40  # viewers move on this soon, to keep things lively


class Evening:
    def __init__(self, kind: str, folder: Path) -> None:
        self.server = DemoServer(is_emby=kind == "emby")
        self._folder = folder
        self._episodes: list[list[Item]] = []

    def __enter__(self) -> Self:
        self.server.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.server.stop()

    def stock_library(self, stopped: Callable[[], bool]) -> None:
        library = self.server.library
        for tune, (name, count) in enumerate(SERIES.items(), 1):
            series = library.add_series(name)
            self._episodes.append([])
            for number in range(1, count + 1):
                if stopped():
                    return
                path = self._folder / f"{name} S01E{number:02}.mkv"
                write_episode(path, tune=tune, cold_open=4 * number, story_seconds=60, scene_after=12 * (number == 3))
                self._episodes[-1].append(library.add_episode(series, 1, number, path))
        # Something for the next-up list at start-up.
        self.server.audience.mark_played("bedroom", self._episodes[1][0], when=time.time() - 86_400)

    async def play(self, say: Callable[[str], None]) -> None:
        """Goes on until cancelled."""
        await asyncio.gather(
            self._browse(say), self._binge("lounge", 0, 0, say), self._binge("bedroom", 1, 3, say), self._report(say)
        )

    async def _browse(self, say: Callable[[str], None]) -> None:
        viewer = self.server.audience.connect("kitchen")
        say("> kitchen opens an episode and leaves after two seconds: nothing is read for that")
        viewer.play(self._episodes[0][-1])
        await asyncio.sleep(2)
        viewer.stop()

    async def _binge(self, room: str, series: int, delay: float, say: Callable[[str], None]) -> None:
        viewer = self.server.audience.connect(room)
        await asyncio.sleep(delay)
        for episode in itertools.cycle(self._episodes[series]):
            ready = "its markers are ready" if self.server.library.markers(episode) else "it has no markers yet"
            say(f"> {room} plays {_title(episode)}: {ready}")
            viewer.play(episode)
            await asyncio.sleep(SECONDS_AN_EPISODE)

    async def _report(self, say: Callable[[str], None]) -> None:
        """Says what players would get, as the server sees it."""
        told: dict[str, str] = {}
        while True:
            for episode in itertools.chain(*self._episodes):
                markers = ", ".join(
                    f"{marker.type} at {marker.start:.1f} s" for marker in self.server.library.markers(episode)
                )
                if markers != told.get(episode.id, ""):
                    say(f"> the server now has markers for {_title(episode)}: {markers}")
                    told[episode.id] = markers
            await asyncio.sleep(0.5)


def _title(episode: Item) -> str:
    return f"{episode.series.name if episode.series else ''} {Path(episode.path).stem}"
