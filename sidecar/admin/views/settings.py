"""What the Settings page offers beside the settings themselves: the servers' own lists, and what backfill costs."""

import asyncio
from collections import Counter
from dataclasses import dataclass, field

from sidecar.admin.views.asking import asking
from sidecar.app import Daemon
from sidecar.config.settings import Hint
from sidecar.pipeline import Pipeline
from sidecar.publish.routes.timestamps import INTRO_SKIPPER_ID
from sidecar.runtime.activity import SCANS_CHARTED
from sidecar.servers.emby import Emby
from sidecar.servers.errors import ServerError
from sidecar.servers.server import VIDEOS


@dataclass
class Offers:
    names: dict[Hint, list[str]] = field(default_factory=lambda: {Hint.LIBRARIES: [], Hint.USERS: []})
    backfill_files: Counter[str] = field(default_factory=Counter)  # by mode, counting those already scanned
    bytes_a_file: float = 0.0  # the mean of recent scans; 0 before the first
    unasked: list[str] = field(default_factory=list)  # servers that did not answer
    present: set[Hint] = field(default_factory=set)  # the hints that say to whom a setting applies


async def offers(daemon: Daemon) -> Offers:
    costs = [read for read, _ in daemon.catalog.browse.recent_costs(SCANS_CHARTED)]
    found = Offers(bytes_a_file=sum(costs) / len(costs) if costs else 0.0)
    found.present |= {Hint.TRACEARR} if daemon.settings.tracearr else set()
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
    found.backfill_files.update(pilots=series, starts=series + films, all=videos)
