"""Recent playbacks by viewer, since someone who complains names themselves and not an episode."""

from dataclasses import dataclass, fields

from sidecar.admin.views.shapes import ServedMarker
from sidecar.app import Daemon
from sidecar.catalog.state import Readiness
from sidecar.model import FileKey, SegmentType, User
from sidecar.store.playbacks import LastPlay, StoredPlayback, Watched

VIEWERS_SHOWN, PLAYBACKS_SHOWN = 25, 20
WITHOUT_BUTTONS = ("swiftfin",)  # how the names of players that ignore markers begin


@dataclass(frozen=True)
class RecentPlayback(Watched):
    server: str
    playing: bool
    readiness: Readiness  # as it began; for `unknown`, `offered` is what players got at start-up
    offered: list[ServedMarker]  # as it began
    shows_buttons: bool  # false if the player is known to ignore markers
    others_known: bool  # false if other providers' markers were never read, so that `offered` may lack some
    auto_skipped: list[SegmentType]
    open_complaints: list[SegmentType]  # of those markers, the ones that no admin has changed or found right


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
    """Those whose name holds this text. What is playing now is newer than its stored row, or has none yet."""
    dry_run = daemon.settings.publish.dry_run
    playing = [
        (server, one.as_stored(dry_run))
        for server, pipeline in daemon.pipelines.items()
        for one in pipeline.playbacks()
    ]
    plays = [LastPlay(one.began_at, server, one.user_id, one.user) for server, one in playing]
    last_plays = {(one.server, one.user_id): one for one in sorted([*daemon.store.playbacks.viewers(), *plays])}
    found = [
        one
        for one in sorted(last_plays.values(), reverse=True)
        if name.strip().casefold() in one.user.casefold() and daemon.rules.counts(User(one.user_id, one.user))
    ]
    return RecentViewers([_history(daemon, one, playing) for one in found[:VIEWERS_SHOWN]], len(found) > VIEWERS_SHOWN)


def _history(daemon: Daemon, viewer: LastPlay, playing: list[tuple[str, StoredPlayback]]) -> ViewerHistory:
    live = [one for server, one in playing if (server, one.user_id) == (viewer.server, viewer.user_id)]
    stored = daemon.store.playbacks.of_viewer(viewer.server, viewer.user_id, PLAYBACKS_SHOWN)
    by_start = {(one.began_at, one.session_id): one for one in [*stored, *live]}
    newest = [by_start[key] for key in sorted(by_start, reverse=True)[:PLAYBACKS_SHOWN]]
    return ViewerHistory(
        viewer.server, viewer.user, [_report(daemon, viewer.server, one, one in live) for one in newest]
    )


def _report(daemon: Daemon, server: str, playback: StoredPlayback, playing: bool) -> RecentPlayback:
    offered = [ServedMarker(one.type, one.start, one.end, ours=True) for one in playback.ours]
    offered += [ServedMarker(one.type, one.start, one.end, ours=False) for one in playback.theirs or ()]
    skipped = set() if playback.dry_run else {segment.type for segment in playback.skipped}
    record = daemon.catalog.browse.get(FileKey(server, playback.source_id)) if playback.went_back else None
    complained_of = {one.type for one in daemon.catalog.states.of_record(record).complaints} if record else set()
    return RecentPlayback(
        **{field.name: getattr(playback, field.name) for field in fields(Watched)},
        server=server,
        playing=playing,
        readiness=Readiness(playback.readiness),
        offered=sorted(offered, key=lambda marker: marker.start),
        shows_buttons=not playback.client.casefold().startswith(WITHOUT_BUTTONS),
        others_known=playback.theirs is not None,
        auto_skipped=[kind for kind in SegmentType if kind in skipped],
        open_complaints=[kind for kind in playback.went_back if kind in complained_of],
    )
