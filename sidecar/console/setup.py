"""The pages and routes that set the daemon up and change its settings. A route's docstring goes into OpenAPI."""

import base64
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

from fastapi import APIRouter, Body, Request, Response

from sidecar.admin.actions import Admin
from sidecar.admin.settings import change_settings, choose_libraries, send_test
from sidecar.admin.unpublish import leave
from sidecar.admin.views.asking import asking
from sidecar.admin.views.explain import summaries
from sidecar.admin.views.settings import first_play_bytes, offers
from sidecar.admin.views.titles import first_titles
from sidecar.admin.words import counted
from sidecar.config.form import groups
from sidecar.console.inputs import SearchText, TheDaemon, TheHost, Version
from sidecar.console.render import page
from sidecar.runtime.errors import Problem
from sidecar.servers.errors import ServerError

FRAME_SECONDS = 1.0  # the first scan's page shows a frame this far to each side of a boundary

Tick = Annotated[bool, Body(embed=True)]

router = APIRouter()


@dataclass(frozen=True)
class Done:
    message: str


@router.patch("/api/settings")
async def patch_settings(host: TheHost, changes: Annotated[dict[str, Any], Body()]) -> Done:
    """Saves and applies settings, by their dotted names. A server with a new address or key is tried first."""
    await change_settings(host, changes)
    return Done("Saved, and in effect.")


@router.post("/api/alerts/test")
async def test_alerts(daemon: TheDaemon) -> Done:
    """Sends a test message to each of notify.urls."""
    return Done(f"The test reached {counted(await send_test(daemon), 'receiver')}.")


@router.post("/api/servers/{server}/libraries", include_in_schema=False)
async def post_libraries(host: TheHost, server: str, chosen: Annotated[list[str], Body(embed=True)]) -> Done:
    await choose_libraries(host, server, chosen)
    return Done("Saved, and in effect.")


@router.post("/api/servers/{server}/plugin", include_in_schema=False)
async def install_plugin(daemon: TheDaemon, server: str, restart: Tick = False, stop_analysis: Tick = False) -> Done:
    installer = Admin(daemon).pipeline_named(server).installer
    await installer.install()
    installer.record(stop_analysis=stop_analysis)
    await agree_to_restart(daemon, server, restart)
    return Done("The plugin is installed.")


@router.post("/api/servers/{server}/restart", include_in_schema=False)
async def agree_to_restart(daemon: TheDaemon, server: str, agreed: bool) -> Done:
    pipeline = Admin(daemon).pipeline_named(server)
    pipeline.installer.record(restart=agreed)
    pipeline.jobs["install"].wake()
    return Done("The server restarts once nobody is watching." if agreed else "The server will not be restarted.")


@router.post("/api/servers/{server}/analysis", include_in_schema=False)
async def set_analysis(daemon: TheDaemon, server: str, on: bool) -> Done:
    await Admin(daemon).pipeline_named(server).installer.set_analysis(on)
    return Done(f"Intro Skipper's analysis is {'on again' if on else 'off'}.")


@router.post("/api/leave", include_in_schema=False)
async def post_leave(host: TheHost, put_back: Tick = False) -> Done:
    await leave(host, put_back)
    return Done("Our markers are being taken away.")


@router.get("/settings/leave", include_in_schema=False)
async def leave_page(request: Request, host: TheHost) -> Response:
    return page(request, "leave.html", host=host, ours=host.daemon.store.seen.count_ours())


@router.get("/settings", include_in_schema=False)
async def settings_page(request: Request, host: TheHost) -> Response:
    offered = await offers(host.daemon)
    return page(request, "settings.html", groups=groups(host.daemon.settings), lock=host.sources.lock, offers=offered)


@router.get("/setup", include_in_schema=False)
async def setup_page(request: Request, host: TheHost, server: str = "") -> Response:
    """Asks for a server, then for its libraries, and then sees to its plugin."""
    daemon = host.daemon
    if not (server := server or next(iter([*daemon.rules.waiting, *daemon.pipelines]), "")):
        return page(request, "setup.html", lock=host.sources.lock)
    pipeline, waits = Admin(daemon).pipeline_named(server), server in daemon.rules.waiting
    template, installer = "setup_libraries.html" if waits else "setup_plugin.html", pipeline.installer
    show = partial(page, request, template, host=host, server=server, pipeline=pipeline)
    try:
        async with asking(pipeline) as asked:
            await pipeline.publisher.refresh_routes()  # and the libraries, so that the choice binds those shown
            if waits:
                return show(costs=await first_play_bytes(asked, pipeline.link.libraries))
            return show(awaits_restart=await installer.awaits_restart(), analyses=await installer.analyses())
    except ServerError as error:
        return show(problem=str(error))


@router.get("/setup/{server}", include_in_schema=False)
async def pick_page(request: Request, daemon: TheDaemon, server: str, q: SearchText = "") -> Response:
    files = await first_titles(daemon, Admin(daemon).pipeline_named(server), q.strip())
    return page(request, "setup_pick.html", server=server, files=files, q=q.strip())


@router.get("/setup/{server}/{item_id}", include_in_schema=False)
async def first_scan_page(request: Request, host: TheHost, daemon: TheDaemon, version: Version) -> Response:
    """Once the scan is over, this reads a few frames of the video."""
    file = next(one for one in summaries(daemon, [version[0]]) if one.source_id == version[1].key.source_id)
    edges = [] if file.scan_pending else [edge for part in file.segments for edge in (part.start, part.end)]
    times = sorted(
        {at for edge in edges for at in (edge - FRAME_SECONDS, edge + FRAME_SECONDS) if 0 <= at < file.runtime}
    )
    frames, warning = {}, ""
    try:
        pictures = await Admin(daemon).stills(*version, times) if times else []
        frames = {at: base64.b64encode(picture).decode() for at, picture in zip(times, pictures, strict=True)}
    except Problem as problem:
        warning = str(problem)
    return page(request, "setup_scan.html", host=host, file=file, frames=frames, gap=FRAME_SECONDS, warning=warning)
