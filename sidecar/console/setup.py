"""The pages and routes that set the daemon up and change its settings. A route's docstring goes into OpenAPI."""

import base64
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Body, Request, Response

from sidecar.admin.actions import Admin
from sidecar.admin.settings import change_settings, send_test
from sidecar.admin.views.explain import summaries
from sidecar.admin.views.settings import offers
from sidecar.admin.views.titles import first_episodes
from sidecar.admin.words import counted
from sidecar.config.form import groups, in_page_words
from sidecar.console.inputs import SearchText, TheDaemon, TheHost, Version
from sidecar.console.render import page
from sidecar.runtime.errors import Problem

FRAME_SECONDS = 1.0  # the first scan's page shows a frame this far to each side of a boundary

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


@router.get("/settings", include_in_schema=False)
async def settings_page(request: Request, host: TheHost) -> Response:
    offered = await offers(host.daemon)
    return page(request, "settings.html", groups=groups(host.daemon.settings), lock=host.sources.lock, offers=offered)


@router.get("/setup", include_in_schema=False)
async def setup_page(request: Request, host: TheHost) -> Response:
    """Asks for a server, and then waits for its plugin."""
    pipeline = next(iter(host.daemon.pipelines.values()), None)
    if pipeline and not pipeline.publisher.reach.plugins:
        with suppress(Problem):
            await pipeline.publisher.refresh_routes()
    link, routes = (pipeline.link, pipeline.publisher.reach) if pipeline else (None, None)
    problem = in_page_words(host.daemon.settings, link.problem) if link else ""
    return page(request, "setup.html", link=link, problem=problem, routes=routes, lock=host.sources.lock)


@router.get("/setup/{server}", include_in_schema=False)
async def pick_page(request: Request, daemon: TheDaemon, server: str, q: SearchText = "") -> Response:
    files = await first_episodes(daemon, Admin(daemon).pipeline_named(server), q.strip())
    return page(request, "setup_pick.html", server=server, files=files, q=q.strip())


@router.get("/setup/{server}/{item_id}", include_in_schema=False)
async def first_scan_page(request: Request, daemon: TheDaemon, version: Version) -> Response:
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
    return page(request, "setup_scan.html", file=file, frames=frames, gap=FRAME_SECONDS, warning=warning)
