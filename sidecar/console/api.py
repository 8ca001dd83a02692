"""The JSON API. Each docstring here goes into the OpenAPI document."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import PlainTextResponse

from sidecar.admin import doctor
from sidecar.admin.actions import Admin
from sidecar.admin.edits import Editor
from sidecar.admin.views import item, library, overview, shapes
from sidecar.admin.views.explain import Case
from sidecar.app import Daemon
from sidecar.console.inputs import NewSpans, Offset, Only, SearchText, SourceId, TheDaemon, Time, Version
from sidecar.console.metrics import CONTENT_TYPE, exposition
from sidecar.model import SegmentType
from sidecar.runtime.errors import Problem
from sidecar.servers.replies import plain_id

ITEM = "/api/items/{server}/{item_id}"
SEGMENT = ITEM + "/segments/{type}"

router = APIRouter()


@router.head("/healthz", include_in_schema=False)
@router.get("/healthz", openapi_extra={"security": []})
async def get_health(daemon: TheDaemon) -> shapes.Health:
    """200 for as long as the daemon works, even if a server is down. It needs no token."""
    return overview.health(daemon)


@router.get("/metrics", response_class=PlainTextResponse)
async def get_metrics(daemon: TheDaemon) -> PlainTextResponse:
    """Prometheus metrics."""
    return PlainTextResponse(exposition(daemon), media_type=CONTENT_TYPE)


@router.get("/api/status")
async def get_status(daemon: TheDaemon) -> shapes.Status:
    """Servers, viewers, recent discards and the headline figures."""
    return overview.status(daemon)


@router.get("/api/queue")
async def get_queue(daemon: TheDaemon) -> shapes.Queue:
    """The queue, in the order that workers take it."""
    return overview.queue(daemon)


@router.get("/api/scans")
async def get_scans(
    daemon: TheDaemon,
    limit: Annotated[int, Query(ge=1, le=500)] = 50,
    before: Annotated[int | None, Query(ge=1, lt=2**63, description="The last id of the previous page.")] = None,
) -> shapes.Scans:
    """Completed scans, newest first."""
    return shapes.Scans(overview.recent_scans(daemon, limit, before))


@router.get("/api/library")
async def get_library(daemon: TheDaemon, q: SearchText = "", only: Only = None, offset: Offset = 0) -> shapes.Listing:
    """A search of the servers, or a page of stored files."""
    return await library.listing(daemon, q, only, offset)


@router.get("/api/series/{server}/{series_id}")
async def get_season(daemon: TheDaemon, server: str, series_id: str, season: int | None = None) -> shapes.Season:
    """One season's episodes, scanned or not."""
    return await library.season(daemon, server, series_id, season)


@router.get("/api/doctor")
async def get_doctor(daemon: TheDaemon) -> doctor.Report:
    """Runs the set-up checks, which read a few bytes of video."""
    usable = {name: line.publisher.routes.usable for name, line in daemon.pipelines.items() if line.link.up}
    routes = {name: routes[0].name if routes else "" for name, routes in usable.items()}
    return await doctor.examine(daemon.settings, daemon.client, daemon.console_process, daemon.store.database, routes)


@router.get(ITEM)
async def get_item(daemon: TheDaemon, server: str, item_id: str, source_id: SourceId = "") -> shapes.ItemReport:
    """Why it has, or does not have, markers."""
    return await item.report(daemon, server, plain_id(item_id), source_id)


@router.get(ITEM + "/segments")
async def get_segments(daemon: TheDaemon, server: str, item_id: str) -> shapes.ItemSegments:
    """What may be skipped, edits included, for each version that has been scanned or edited."""
    return await item.segments(daemon, server, plain_id(item_id))


@router.get(ITEM + "/frames")
async def get_frames(daemon: TheDaemon, version: Version, around: Time) -> shapes.Frames:
    """Small pictures from both sides of a moment. This reads the video."""
    return await item.frames(Admin(daemon), *version, around)


@router.put(SEGMENT)
async def edit_segments(daemon: TheDaemon, version: Version, type: SegmentType, body: NewSpans) -> shapes.File:
    """Sets the times, and publishes them at once."""
    await Editor(daemon).edit(*version, type, [(span.start, span.end) for span in body.spans])
    return _summary(daemon, version)


@router.delete(SEGMENT)
async def delete_segments(daemon: TheDaemon, version: Version, type: SegmentType) -> shapes.File:
    """Takes the marker away, whatever later scans find."""
    await Editor(daemon).delete(*version, type)
    return _summary(daemon, version)


@router.post(SEGMENT + "/pin")
async def pin_segments(daemon: TheDaemon, version: Version, type: SegmentType) -> shapes.File:
    """Keeps the detected times, whatever later scans find."""
    await Editor(daemon).pin(*version, type)
    return _summary(daemon, version)


@router.post(SEGMENT + "/revert")
async def revert_segments(daemon: TheDaemon, version: Version, type: SegmentType) -> shapes.File:
    """Returns to the detected times, and dismisses an edit that is held for review."""
    await Editor(daemon).revert(*version, type)
    return _summary(daemon, version)


@router.post(ITEM + "/scan")
async def scan_item(daemon: TheDaemon, version: Version, wait: bool = False) -> shapes.Requested:
    """Puts the file at the head of the queue, even if its scan is current. With `wait`, answers with the scan."""
    admin, scan = Admin(daemon), None
    candidate = admin.scan_now(*version)
    if wait:
        try:
            scan = await asyncio.wait_for(admin.result_of(candidate), 2 * daemon.settings.scan.timeout_seconds)
        except TimeoutError:
            raise Problem(f"The scan is taking too long to wait for. {_summary(daemon, version).why}") from None
    report = shapes.ScanReport.of(scan, candidate.item.id, candidate.item.title) if scan else None
    return shapes.Requested([shapes.Entry.of(candidate)], report)


@router.post(ITEM + "/scan-season")
async def scan_season(daemon: TheDaemon, version: Version) -> shapes.Requested:
    """Asks for each episode of this one's season whose scan is not current."""
    return shapes.Requested([shapes.Entry.of(entry) for entry in await Admin(daemon).scan_season(version[0])])


def _summary(daemon: Daemon, version: Version) -> shapes.File:
    return Case(daemon, *version, listed=True).summary()
