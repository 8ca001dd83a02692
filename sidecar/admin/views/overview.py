"""What the daemon is doing now."""

from functools import cache
from heapq import nsmallest
from importlib.metadata import version
from itertools import islice

from sidecar.admin.views import shapes
from sidecar.admin.views.explain import Case
from sidecar.admin.words import CAUSES, sentence
from sidecar.app import Daemon
from sidecar.demand.playbacks import Playback
from sidecar.pipeline import Pipeline
from sidecar.queue import rank
from sidecar.runtime.activity import Discard
from sidecar.store.browse import Browse

# Each viewer costs several queries, and an open page asks every few seconds.
MOST_VIEWERS = 50
MOST_DISCARDS = 20
SCANS_CHARTED = 50


@cache
def release() -> str:
    return version("credits-sidecar")


def health(daemon: Daemon) -> shapes.Health:
    servers = [shapes.ServerHealth(name, line.link.up, line.coverage.doubt) for name, line in daemon.pipelines.items()]
    problem = daemon.store.database.problem
    scan_problem = daemon.activity.scan_problem
    well = not (problem or scan_problem) and all(server.up and not server.coverage_doubt for server in servers)
    return shapes.Health("ok" if well else "degraded", problem, servers, scan_problem)


def queue(daemon: Daemon) -> shapes.Queue:
    settling = sorted((entry for line in daemon.pipelines.values() for entry in line.planner.settling()), key=rank)
    lists = (daemon.queue.waiting(), daemon.queue.in_flight(), settling)
    return shapes.Queue(daemon.queue.limit, *([shapes.Entry.of(entry) for entry in entries] for entries in lists))


def recent_scans(daemon: Daemon, limit: int, before: int | None = None) -> list[shapes.ScanReport]:
    return [
        shapes.ScanReport.of(scan, record.item.id, record.item.title)
        for scan in daemon.store.scans.recent(limit, before)
        if (record := daemon.store.files.get(scan.key))
    ]


def status(daemon: Daemon) -> shapes.Status:
    activity, pipelines = daemon.activity, daemon.pipelines.values()
    # What a server last said of its viewers is no longer known to be true once it is down.
    playing = [(line, playback) for line in pipelines if line.link.up for playback in line.planner.playbacks.all()]
    newest = nsmallest(MOST_VIEWERS, playing, key=lambda entry: -entry[1].began)
    return shapes.Status(
        version=release(),
        started_at=daemon.started_at,
        dry_run=daemon.settings.publish.dry_run,
        store_problem=daemon.store.database.problem,
        servers=[_server(daemon, line) for line in pipelines],
        viewer_count=len(playing),
        viewers=[_viewer(daemon, line, playback) for line, playback in newest],
        discards=[_discarded(discard) for discard in islice(activity.recent_discards, MOST_DISCARDS)],
        playbacks=activity.playbacks.total(),
        ready_before_play=activity.playbacks[True],
        hours=[shapes.Hour(start, count.total(), count[True]) for start, count in activity.playbacks_by_hour.items()],
        recent_reads=[shapes.Read(*cost) for cost in Browse(daemon.store).recent_costs(SCANS_CHARTED)],
    )


def _server(daemon: Daemon, line: Pipeline) -> shapes.ServerStatus:
    seen, routes = line.link.last_seen, line.publisher.routes
    return shapes.ServerStatus(
        name=line.name,
        up=line.link.up,
        coverage_doubt=line.coverage.doubt,
        problem=line.link.problem,
        kind=seen.kind if seen else "",
        version=seen.identity.version if seen else "",
        route=routes.usable[0].name if routes.usable else "",
        route_advice=routes.advice,
        publish_problem=Browse(daemon.store).publish_problem(line.name),
        tracearr_problem=line.tracearr.problem if line.tracearr else "",
        backlog=line.pending.backlog_size,
    )


def _viewer(daemon: Daemon, line: Pipeline, playback: Playback) -> shapes.Viewer:
    session = playback.session
    following = next((item for item in line.planner.live.following(playback) if item.files), None)
    return shapes.Viewer(
        server=line.name,
        user=session.user.name,
        client=session.client,
        item_id=session.item.id,
        source_id=session.source_id,
        title=session.item.title,
        position=session.position,
        runtime=session.runtime,
        paused=session.paused,
        settled=playback.settled,
        counted=daemon.rules.counts(session.user),
        ready_before_play=playback.ready,
        next=Case(daemon, following, following.files[0], listed=True).summary() if following else None,
    )


def _discarded(discard: Discard) -> shapes.Discarded:
    why = sentence(discard.detail) or CAUSES.get(discard.cause, "")
    if discard.displaced_by:
        why = f"It gave up its place to {discard.displaced_by.item.title}."
    return shapes.Discarded(discard.at, shapes.Entry.of(discard.candidate), discard.cause, why)
