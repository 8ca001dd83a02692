"""One episode or film: its report, its segments for other tools, and frames to look at."""

import base64

from sidecar.admin.actions import Admin, NotAllowed, no_such_item
from sidecar.admin.views import shapes
from sidecar.admin.views.explain import Case
from sidecar.admin.views.library import asking, from_store
from sidecar.app import Daemon
from sidecar.model import Item, MediaFile, SegmentType
from sidecar.publish.plan import AT_THE_END
from sidecar.servers.errors import ServerError, Unavailable

SCANS_SHOWN = 20
FRAME_OFFSETS = (-4.0, -2.0, -0.5, 0.0, 2.0, 4.0)  # from the boundary


async def report(daemon: Daemon, name: str, item_id: str, source_id: str) -> shapes.ItemReport:
    pipeline, warning = Admin(daemon).pipeline_for(name, item_id), ""
    stored = daemon.store.files.of_item(name, item_id)
    try:
        async with asking(pipeline) as server:
            listed = await server.item(item_id)
    except ServerError as error:
        if not stored:
            raise
        listed, warning = None, from_store(name, error)
    versions = [(listed, file) for file in listed.files] if listed else [(old.item, old.file) for old in stored]
    cases = {file.key.source_id: Case(daemon, item, file, listed is not None) for item, file in versions}
    if not (case := cases.pop(source_id or next(iter(cases), ""), None)):
        raise no_such_item(name)
    file, scans = case.summary(), daemon.store.scans.of_file(case.key, SCANS_SHOWN)
    return shapes.ItemReport(
        file=file,
        types=[_type_report(case, kind) for kind in SegmentType],
        other_versions=[other.summary() for other in cases.values()],
        scans=[shapes.ScanReport.of(scan, item_id, file.title) for scan in scans],
        warning=warning,
    )


def _type_report(case: Case, kind: SegmentType) -> shapes.TypeReport:
    detected = case.record.scan.result.segments if case.record and case.record.scan else ()
    return shapes.TypeReport(
        type=kind,
        why=case.why(kind),
        detected=[part for part in detected if part.type is kind],
        edit=case.edits[kind].action if kind in case.edits else None,
        held=[shapes.Span(*span) for span in case.held[kind].spans] if kind in case.held else None,
        published=[shapes.Span(marker.start, marker.end) for marker in case.publication.markers if marker.type is kind],
    )


async def segments(daemon: Daemon, name: str, item_id: str) -> shapes.ItemSegments:
    pipeline = Admin(daemon).pipeline_for(name, item_id)
    records = [record for record in daemon.store.files.of_item(name, item_id) if record.gone_at is None]
    if pipeline.coverage.doubts(item_id) or not records:
        try:
            async with asking(pipeline):
                item, records = await pipeline.publisher.checked(item_id)
        except ServerError as error:
            raise Unavailable(f"The file cannot be checked with its server, so nothing is served. {error}") from None
        if not item:
            raise no_such_item(name)
    plans = [(record.file, pipeline.publisher.plan(record)) for record in records if record.content_hash]
    return shapes.ItemSegments(
        [shapes.VersionSegments(file.key.source_id, file.signature.runtime, plan.segments) for file, plan in plans]
    )


async def frames(admin: Admin, item: Item, file: MediaFile, around: float) -> shapes.Frames:
    runtime = file.signature.runtime
    if around > runtime + AT_THE_END:
        raise NotAllowed(f"The video ends before that, at {runtime:.1f} s.")
    times = [round(around + offset, 3) for offset in FRAME_OFFSETS if 0 <= around + offset <= runtime + AT_THE_END]
    pictures = await admin.stills(item, file, times)
    encoded = [base64.b64encode(picture).decode() for picture in pictures]
    return shapes.Frames(round(around, 3), [shapes.Frame(*frame) for frame in zip(times, encoded, strict=True)])
