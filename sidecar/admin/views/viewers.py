"""Recent playbacks by viewer, since someone who complains names themselves and not an episode."""

from dataclasses import dataclass

from sidecar.admin.views.shapes import ServedMarker
from sidecar.app import Daemon
from sidecar.catalog.state import Readiness
from sidecar.demand.playbacks import Playback
from sidecar.model import SegmentType
from sidecar.pipeline import Pipeline

VIEWERS_SHOWN = 25


@dataclass(frozen=True)
class RecentPlayback:
    server: str
    item_id: str
    source_id: str
    title: str
    client: str
    began_at: float  # when a poll first saw it
    position: float  # as last seen
    runtime: float
    playing: bool
    readiness: Readiness  # as it began; for `unknown`, `offered` is what players got at start-up
    offered: list[ServedMarker]  # as it began
    others_known: bool  # false if other providers' markers were never read, so that `offered` may lack some
    auto_skipped: list[SegmentType]
    went_back: dict[SegmentType, float]  # the place, in each marker that was skipped and then watched


@dataclass(frozen=True)
class ViewerHistory:
    server: str
    user: str
    playbacks: list[RecentPlayback]  # newest first


@dataclass(frozen=True)
class RecentViewers:
    viewers: list[ViewerHistory]  # whoever began a playback last comes first
    truncated: bool


def recent_viewers(daemon: Daemon, name: str) -> RecentViewers:
    """Those whose name holds this text."""
    found = [
        (pipeline, playbacks)
        for pipeline in daemon.pipelines.values()
        for playbacks in pipeline.planner.viewers.recent()
        if name.strip().casefold() in playbacks[0].session.user.name.casefold()
    ]
    found.sort(key=lambda entry: -entry[1][0].began)
    return RecentViewers([_history(daemon, *entry) for entry in found[:VIEWERS_SHOWN]], len(found) > VIEWERS_SHOWN)


def _history(daemon: Daemon, pipeline: Pipeline, playbacks: list[Playback]) -> ViewerHistory:
    playing = set(map(id, pipeline.playbacks()))
    reports = [_report(daemon, playback, id(playback) in playing) for playback in playbacks]
    return ViewerHistory(pipeline.link.name, playbacks[0].session.user.name, reports)


def _report(daemon: Daemon, playback: Playback, playing: bool) -> RecentPlayback:
    session, start = playback.session, playback.at_start
    offered = [ServedMarker(one.type, one.start, one.end, ours=True) for one in start.ours]
    offered += [ServedMarker(one.type, one.start, one.end, ours=False) for one in start.theirs or ()]
    skipped = set() if daemon.settings.publish.dry_run else {segment.type for segment in playback.skipped}
    return RecentPlayback(
        server=session.item.server,
        item_id=session.item.id,
        source_id=session.source_id,
        title=session.item.title,
        client=session.client,
        began_at=daemon.clock.now() - (daemon.clock.monotonic() - playback.began),
        position=session.position,
        runtime=session.runtime,
        playing=playing,
        readiness=playback.readiness,
        offered=sorted(offered, key=lambda marker: marker.start),
        others_known=start.theirs is not None,
        auto_skipped=[kind for kind in SegmentType if kind in skipped],
        went_back=dict(playback.went_back),
    )
