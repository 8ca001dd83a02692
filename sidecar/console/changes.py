"""The JSON API's routes that change something. Each docstring here goes into the OpenAPI document."""

import asyncio
from collections.abc import Awaitable, Callable

from fastapi import APIRouter

from sidecar.admin.actions import Admin
from sidecar.admin.adopting import adoptions, begin_adoption
from sidecar.admin.complaints import dismiss_complaint, dismiss_complaints_in_season
from sidecar.admin.edits import Editor
from sidecar.admin.receipts import Receipt
from sidecar.admin.replacing import put_back, remove_in_series, replace_in_season
from sidecar.admin.series import SeriesActions
from sidecar.admin.views import shapes
from sidecar.admin.views.explain import summary
from sidecar.admin.views.item import after_change
from sidecar.admin.views.season import series_types
from sidecar.console.api import ITEM, SERIES
from sidecar.console.inputs import AnyEpisode, EpisodeOfSeason, NewSpans, TheDaemon, Version
from sidecar.model import SegmentType
from sidecar.runtime.errors import Problem

SEGMENT = ITEM + "/segments/{type}"

router = APIRouter()


@router.put(SEGMENT)
async def edit_segments(daemon: TheDaemon, version: Version, type: SegmentType, body: NewSpans) -> shapes.Changed:
    """Sets the times, and publishes them at once. With `replace`, another provider's marker goes too."""
    spans = [(span.start, span.end) for span in body.spans]
    return after_change(daemon, *version, await Editor(daemon).edit(*version, type, spans, replace=body.replace))


def _press(method: str, path: str, action: Callable[..., Awaitable[Receipt]], description: str) -> None:
    name = f"{method.lower()}_marker{path.replace('/', '_')}"

    @router.api_route(SEGMENT + path, methods=[method], name=name, description=description)
    async def press(daemon: TheDaemon, version: Version, type: SegmentType) -> shapes.Changed:
        return after_change(daemon, *version, await action(Editor(daemon), *version, type))


_press("DELETE", "", Editor.delete, "Takes our marker away, whatever later scans find.")
_press("POST", "/pin", Editor.pin, "Keeps the detected times, whatever later scans find.")
_press("POST", "/revert", Editor.revert, "Returns to the detected times, and dismisses an edit that waits for review.")
_press("POST", "/undo", Editor.undo, "Takes back all of the last change to this type.")
_press("POST", "/replace", Editor.replace, "Puts ours, if any, in place of another provider's, whose times are kept.")
_press("DELETE", "/replace", Editor.undo_replace, "Puts the other provider's times back.")
_press("POST", "/keep/ours", Editor.replace, "Settles a disagreement: ours replaces their marker, or its copy.")
_press("POST", "/keep/theirs", Editor.keep_theirs, "Settles a disagreement: ours is taken down, and theirs is adopted.")


@router.post("/api/adopt")
async def adopt_markers(daemon: TheDaemon, server: str = "") -> shapes.Adoptions:
    """Begins to copy other providers' markers, on one server or on all. An unfinished copy goes on."""
    begin_adoption(daemon, server)
    return adoptions(daemon)


@router.delete(ITEM + "/complaints/{type}")
async def dismiss_item_complaint(daemon: TheDaemon, version: Version, type: SegmentType) -> shapes.Changed:
    """Says that the marker is right, although a viewer skipped it and went back."""
    return after_change(daemon, *version, dismiss_complaint(daemon, version[1], type))


@router.delete(SERIES + "/seasons/{season}/complaints/{type}")
async def dismiss_season_complaints(daemon: TheDaemon, episode: EpisodeOfSeason, type: SegmentType) -> Receipt:
    """Says the same of the whole season, where the type may then be auto-skipped again."""
    return dismiss_complaints_in_season(daemon, episode, type)


@router.put(ITEM + "/publish-anyway")
async def publish_anyway(daemon: TheDaemon, version: Version) -> shapes.Changed:
    """Publishes this version's markers although another version has a different runtime."""
    return after_change(daemon, *version, await Editor(daemon).publish_anyway(*version, on=True))


@router.delete(ITEM + "/publish-anyway")
async def withhold_again(daemon: TheDaemon, version: Version) -> shapes.Changed:
    """Withholds them again."""
    return after_change(daemon, *version, await Editor(daemon).publish_anyway(*version, on=False))


@router.post(ITEM + "/scan")
async def scan_item(daemon: TheDaemon, version: Version, wait: bool = False) -> shapes.Requested:
    """Puts the file at the head of the queue, even if its scan is current. With `wait`, answers with the scan."""
    admin, scan = Admin(daemon), None
    candidate = admin.scan_now(*version)
    if wait:
        try:
            scan = await asyncio.wait_for(admin.result_of(candidate), 2 * daemon.settings.scan.timeout_seconds)
        except TimeoutError:
            why = summary(daemon, daemon.catalog.states.of(*version)).why
            raise Problem(f"The scan is taking too long to wait for. {why}") from None
    return shapes.Requested([shapes.Entry.of(candidate)], shapes.ScanReport.of(scan, *version) if scan else None)


@router.post(ITEM + "/scan-season")
async def scan_season(daemon: TheDaemon, version: Version) -> shapes.Requested:
    """Asks for each episode of this one's season whose scan is not current, or passed over a type."""
    return shapes.Requested([shapes.Entry.of(entry) for entry in await Admin(daemon).scan_season(version[0])])


@router.post(SERIES + "/scan")
async def scan_series(daemon: TheDaemon, episode: AnyEpisode) -> shapes.Requested:
    """Does the same for every season."""
    requested = Admin(daemon).scan_all(episode.server, await Admin(daemon).series(episode))
    return shapes.Requested([shapes.Entry.of(entry) for entry in requested])


@router.post(ITEM + "/segments/{type}/teach")
async def teach_type(daemon: TheDaemon, version: Version, type: SegmentType) -> shapes.Requested:
    """Takes this episode's edited or pinned marker for the series' theme, and searches the season for it."""
    return shapes.Requested([shapes.Entry.of(entry) for entry in await SeriesActions(daemon).teach(*version, type)])


@router.post(SERIES + "/seasons/{season}/replace/{type}")
async def replace_season(daemon: TheDaemon, episode: EpisodeOfSeason, type: SegmentType) -> Receipt:
    """Replaces other providers' markers in each of the season's files for which we have one."""
    return await replace_in_season(daemon, await Admin(daemon).season(episode), type)


@router.delete(SERIES + "/seasons/{season}/replace/{type}")
async def undo_season_replacement(daemon: TheDaemon, episode: EpisodeOfSeason, type: SegmentType) -> Receipt:
    """Puts the other providers' times back in the whole season."""
    return await put_back(daemon, await Admin(daemon).season(episode), type)


@router.post(SERIES + "/replace/{type}")
async def remove_theirs(daemon: TheDaemon, episode: AnyEpisode, type: SegmentType) -> Receipt:
    """Removes other providers' markers of a type that is turned off, in the whole series. Their times are kept."""
    return await remove_in_series(daemon, await Admin(daemon).series(episode), type)


@router.delete(SERIES + "/replace/{type}")
async def put_theirs_back(daemon: TheDaemon, episode: AnyEpisode, type: SegmentType) -> Receipt:
    """Puts the other providers' times back in the whole series."""
    return await put_back(daemon, await Admin(daemon).series(episode), type)


@router.delete(SERIES + "/themes/{type}")
async def forget_theme(daemon: TheDaemon, episode: AnyEpisode, type: SegmentType) -> shapes.SeriesTypes:
    """Forgets the series' themes of this type, and searches their files again. Edits and pins stay."""
    SeriesActions(daemon).forget_theme(episode, type)
    return shapes.SeriesTypes(series_types(daemon, episode))


@router.put(SERIES + "/off/{type}")
async def turn_type_off(daemon: TheDaemon, episode: AnyEpisode, type: SegmentType) -> shapes.SeriesTypes:
    """The type is no longer searched for in this series, and only an admin's own times for it are published."""
    await SeriesActions(daemon).identify(episode)
    SeriesActions(daemon).turn(episode, type, off=True)
    return shapes.SeriesTypes(series_types(daemon, episode))


@router.delete(SERIES + "/off/{type}")
async def turn_type_on(daemon: TheDaemon, episode: AnyEpisode, type: SegmentType) -> shapes.SeriesTypes:
    """Turns it on again."""
    SeriesActions(daemon).turn(episode, type, off=False)
    return shapes.SeriesTypes(series_types(daemon, episode))
