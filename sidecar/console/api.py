"""The JSON API's routes that only look. Each docstring here goes into the OpenAPI document."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import generate_latest

from sidecar.admin import doctor
from sidecar.admin.actions import Admin
from sidecar.admin.adopting import adoptions
from sidecar.admin.views import item, library, overview, shapes
from sidecar.admin.views.overview_shapes import Discards, Health, Queue, Status
from sidecar.admin.views.season import season_of
from sidecar.admin.views.viewers import RecentViewers, recent_viewers
from sidecar.console.inputs import Offset, Only, SearchText, SourceId, Step, TheDaemon, Time, Version
from sidecar.console.metrics import CONTENT_TYPE, Figures
from sidecar.servers.replies import plain_id

ITEM = "/api/items/{server}/{item_id}"
SERIES = "/api/series/{server}/{series_id}"

ViewerName = Annotated[str, Query(max_length=200, description="Part of a viewer's name.")]
Limit = Annotated[int | None, Query(ge=1, description="The most episodes to list. By default all are.")]

router = APIRouter()


@router.head("/healthz", include_in_schema=False)
@router.get("/healthz", openapi_extra={"security": []})
async def get_health(daemon: TheDaemon) -> Health:
    """200 for as long as the daemon works, even if a server is down. It needs no token."""
    return overview.health(daemon)


@router.get("/metrics", response_class=PlainTextResponse)
async def get_metrics(daemon: TheDaemon) -> PlainTextResponse:
    """Prometheus metrics."""
    return PlainTextResponse(generate_latest(Figures(daemon)), media_type=CONTENT_TYPE)


@router.get("/api/status")
async def get_status(daemon: TheDaemon) -> Status:
    """Servers, viewers, recent discards and the headline figures."""
    return overview.status(daemon)


@router.get("/api/queue")
async def get_queue(daemon: TheDaemon) -> Queue:
    """The queue, in the order that workers take it."""
    return overview.queue(daemon)


@router.get("/api/discards")
async def get_discards(daemon: TheDaemon) -> Discards:
    """The last day's discards: evictions first, and then the strongest."""
    return overview.discards(daemon)


@router.get("/api/viewers")
async def get_viewers(daemon: TheDaemon, q: ViewerName = "") -> RecentViewers:
    """Playbacks since start-up by viewer, with the markers that each was offered as it began."""
    return recent_viewers(daemon, q)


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


@router.get("/api/adopt")
async def get_adoptions(daemon: TheDaemon) -> shapes.Adoptions:
    """How far the copying of other providers' markers has come."""
    return adoptions(daemon)


@router.get(SERIES)
async def get_season(
    daemon: TheDaemon, server: str, series_id: str, season: int | None = None, offset: Offset = 0, limit: Limit = None
) -> shapes.Season:
    """One season's episodes, scanned or not."""
    return await season_of(daemon, server, series_id, season, offset, limit)


@router.get("/api/doctor")
async def get_doctor(daemon: TheDaemon) -> doctor.Report:
    """Retries what has failed, and runs the set-up checks, which read a few bytes of video."""
    return await overview.checkup(daemon)


@router.get(ITEM)
async def get_item(daemon: TheDaemon, server: str, item_id: str, source_id: SourceId = "") -> shapes.ItemReport:
    """What players get now, and why."""
    return await item.report(daemon, server, plain_id(item_id), source_id)


@router.get(ITEM + "/segments")
async def get_segments(daemon: TheDaemon, server: str, item_id: str) -> shapes.ItemSegments:
    """What may be skipped, edits included, for each version that has been scanned or edited."""
    return await item.segments(daemon, server, plain_id(item_id))


@router.get(ITEM + "/frames")
async def get_frames(daemon: TheDaemon, version: Version, around: Time, step: Step = None) -> shapes.Frames:
    """Small pictures from both sides of a moment. This reads the video."""
    return await item.frames(Admin(daemon), *version, around, step)


@router.get(ITEM + "/frame", response_class=Response, responses={200: {"content": {"image/jpeg": {}}}})
async def get_frame(daemon: TheDaemon, version: Version, at: Time) -> Response:
    """One small picture. This reads the video, so a browser may keep it for an hour."""
    picture = await item.frame(Admin(daemon), *version, at)
    return Response(picture, media_type="image/jpeg", headers={"Cache-Control": "private, max-age=3600"})
