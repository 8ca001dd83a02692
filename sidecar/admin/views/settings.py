"""What Settings and set-up offer beside the settings themselves: the servers' own lists, and what backfill costs."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from sidecar.admin.views.asking import asking
from sidecar.app import Daemon
from sidecar.config.settings import Hint
from sidecar.demand.allowance import FILM_BYTES, SERIES_BYTES
from sidecar.model import Library
from sidecar.pipeline import Pipeline
from sidecar.publish.routes.timestamps import INTRO_SKIPPER_ID
from sidecar.servers.emby import Emby
from sidecar.servers.errors import ServerError
from sidecar.servers.server import VIDEOS, MediaServer


@dataclass
class Offers:
    names: dict[Hint, list[str]] = field(default_factory=lambda: {Hint.LIBRARIES: [], Hint.USERS: []})
    backfill_bytes: Counter[str] = field(default_factory=Counter)  # by mode, counting what is already scanned
    unasked: list[str] = field(default_factory=list)  # servers that did not answer
    present: set[Hint] = field(default_factory=set)  # the hints that say to whom a setting applies


async def offers(daemon: Daemon) -> Offers:
    found = Offers(present={Hint.TRACEARR} if daemon.settings.tracearr else set())
    await asyncio.gather(*(_add(pipeline, found) for pipeline in daemon.pipelines.values()))
    return found


async def _add(pipeline: Pipeline, found: Offers) -> None:
    try:
        async with asking(pipeline) as server:
            users = await server.users()
            series, films, videos = [await server.count(types) for types in ("Series", "Movie", VIDEOS)]
    except ServerError:
        found.unasked.append(pipeline.link.name)
        found.present |= {Hint.EMBY, Hint.INTRO_SKIPPER}
        return
    found.present |= {Hint.EMBY} if isinstance(server, Emby) else set()
    found.present |= {Hint.INTRO_SKIPPER} if INTRO_SKIPPER_ID in pipeline.publisher.reach.running else set()
    found.names[Hint.LIBRARIES] += [library.name for library in pipeline.link.libraries]
    found.names[Hint.USERS] += [user.name for user in users]
    for mode, others in {"pilots": 0, "starts": films, "all": videos - series}.items():
        found.backfill_bytes[mode] += series * SERIES_BYTES + others * FILM_BYTES


async def first_play_bytes(server: MediaServer, libraries: Sequence[Library]) -> dict[Library, int]:
    """It only counts titles, and touches no file. Raises ServerError."""
    costs = {"Movie": FILM_BYTES, "Series": SERIES_BYTES}
    return {one: sum([cost * await server.count(kind, one) for kind, cost in costs.items()]) for one in libraries}
