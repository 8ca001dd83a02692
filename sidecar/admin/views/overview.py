"""What the daemon is doing now."""

from heapq import nsmallest

from sidecar import __version__
from sidecar.admin import doctor
from sidecar.admin.checks.rules import refuses_remote_control
from sidecar.admin.views import shapes
from sidecar.admin.views.explain import summary
from sidecar.admin.views.library import Filter
from sidecar.admin.views.overview_shapes import (
    Discarded,
    Discards,
    Health,
    Hour,
    ProblemInBrief,
    Queue,
    Read,
    Retry,
    ServerHealth,
    ServerStatus,
    Status,
    Viewer,
)
from sidecar.admin.views.search import PAGE_SIZE
from sidecar.admin.words import CAUSES, sentence
from sidecar.app import Daemon
from sidecar.demand.playbacks import Playback
from sidecar.model import Item, MediaFile
from sidecar.pipeline import Pipeline
from sidecar.queue import rank
from sidecar.runtime.activity import SCANS_CHARTED, Discard
from sidecar.runtime.clock import DAY

# Each viewer costs several queries, and an open page asks every few seconds.
MOST_VIEWERS = 50
MOST_DISCARDS = 20
MOST_RETRYING = 50


def health(daemon: Daemon) -> Health:
    """Anyone may ask, so a problem is given by its headline. Its cause may name a path, a title or an address."""
    problems = daemon.health.problems()
    return Health(
        status="degraded" if problems else "ok",
        servers=[
            ServerHealth(name, pipeline.link.up, pipeline.coverage.doubt) for name, pipeline in daemon.pipelines.items()
        ],
        problems=[ProblemInBrief(problem.kind, problem.server, problem.since) for problem in problems],
    )


async def checkup(daemon: Daemon) -> doctor.Report:
    """Retries what has failed, and adds any unreadable sample to the health list."""

    def unreadable(item: Item, file: MediaFile, error: Exception) -> None:
        daemon.pipelines[item.server].watch.reads.failed(item, file, error)

    await daemon.health.retry()
    checks = await doctor.examine(daemon.settings, daemon.client, daemon.console_process, True, unreadable)
    for name, pipeline in daemon.pipelines.items():
        refusals = (
            refuses_remote_control(name, client) for client, refused in pipeline.auto_skip.refusing.items() if refused
        )
        checks += [check for check in refusals if check not in checks]
    return doctor.Report.of(checks, daemon.health.problems())


def queue(daemon: Daemon) -> Queue:
    settling = sorted(
        (entry for pipeline in daemon.pipelines.values() for entry in pipeline.planner.settling()), key=rank
    )
    lists = (daemon.queue.waiting(), daemon.queue.in_flight(), settling)
    return Queue(daemon.queue.limit, *([shapes.Entry.of(entry) for entry in entries] for entries in lists))


def discards(daemon: Daemon, limit: int | None = None) -> Discards:
    recent = daemon.activity.recent_discards
    since = max(daemon.activity.started_at, daemon.clock.now() - DAY)
    return Discards(len(recent), list(map(_discarded, recent[:limit])), since)


def recent_scans(daemon: Daemon, limit: int, before: int | None = None) -> list[shapes.ScanReport]:
    return [
        shapes.ScanReport.of(scan, record.listing, record.file)
        for scan in daemon.catalog.browse.recent_scans(limit, before)
        if (record := daemon.catalog.browse.get(scan.key))
    ]


def status(daemon: Daemon) -> Status:
    activity, pipelines, dropped = daemon.activity, daemon.pipelines.values(), discards(daemon, MOST_DISCARDS)
    playing = [(pipeline, playback) for pipeline in pipelines for playback in pipeline.playbacks()]
    newest = nsmallest(MOST_VIEWERS, playing, key=lambda entry: -entry[1].began)
    hours = [Hour(*counts) for counts in daemon.store.playbacks.by_hour()]
    compared, agreed = daemon.catalog.browse.agreement()
    return Status(
        version=__version__,
        started_at=activity.started_at,
        dry_run=daemon.settings.publish.dry_run,
        servers=[_server(pipeline) for pipeline in pipelines],
        viewer_count=len(playing),
        viewers=[_viewer(daemon, pipeline, playback) for pipeline, playback in newest],
        discards=dropped.discards,
        playbacks=sum(hour.playbacks for hour in hours),
        ready_before_play=sum(hour.ready_before_play for hour in hours),
        hours=hours,
        recent_reads=[Read(*cost) for cost in daemon.catalog.browse.recent_costs(SCANS_CHARTED)],
        retrying=_retrying(daemon),
        discard_count=dropped.count,
        attention_count=daemon.catalog.browse.count(Filter.ATTENTION, PAGE_SIZE + 1),
        problems=daemon.health.problems(),
        broken_off_bytes=sum(activity.broken_off),
        compared=compared,
        agreed=agreed,
        disagreement_count=daemon.catalog.browse.count(Filter.DISAGREEMENTS, PAGE_SIZE + 1),
    )


def _server(pipeline: Pipeline) -> ServerStatus:
    seen, routes, progress = pipeline.link.last_seen, pipeline.publisher.reach, pipeline.planner.starts.progress()
    return ServerStatus(
        name=pipeline.link.name,
        up=pipeline.link.up,
        coverage_doubt=pipeline.coverage.doubt,
        kind=seen.kind if seen else "",
        version=seen.identity.version if seen else "",
        route=routes.plugins[0].name if routes.plugins else "",
        route_advice=routes.advice,
        backlog=len(pipeline.pending.backlog()),
        key_refused=pipeline.link.key_refused,
        backfill=progress,
    )


def _retrying(daemon: Daemon) -> list[Retry]:
    failed = {
        wanted: cause
        for pipeline in daemon.pipelines.values()
        for key, cause in pipeline.admission.backoff.causes.items()
        if (wanted := pipeline.pending.strongest(key))
    }
    resting = [one for one in failed if not (daemon.queue.is_waiting(one.key) or daemon.queue.is_in_flight(one.key))]
    strongest = nsmallest(MOST_RETRYING, resting, rank)
    return [Retry(shapes.Entry.of(one), sentence(failed[one])) for one in strongest]


def _viewer(daemon: Daemon, pipeline: Pipeline, playback: Playback) -> Viewer:
    session, live = playback.session, pipeline.planner.live
    following, next_problem = next((one for one in live.following(playback) if one.files), None), live.problem(playback)
    return Viewer(
        server=pipeline.link.name,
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
        next=summary(daemon, daemon.catalog.states.of(following, following.files[0])) if following else None,
        readiness=playback.readiness,
        next_problem=next_problem,
    )


def _discarded(discard: Discard) -> Discarded:
    why, winner = sentence(discard.detail) or CAUSES.get(discard.cause, ""), discard.displaced_by
    if winner:
        why = f"The queue was full, so it made way for {winner.item.title}."
    displaced_by = shapes.Entry.of(winner) if winner else None
    return Discarded(discard.at, shapes.Entry.of(discard.candidate), discard.cause, why, displaced_by)
