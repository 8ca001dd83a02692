"""One episode or film: its report, its segments for other tools, and frames to look at."""

import base64

from sidecar.admin.actions import Admin, NotAllowed, no_such_item
from sidecar.admin.edits import Editor
from sidecar.admin.receipts import Receipt
from sidecar.admin.views import shapes
from sidecar.admin.views.asking import asking, from_store
from sidecar.admin.views.explain import Case
from sidecar.admin.words import timecode
from sidecar.app import Daemon
from sidecar.model import Item, MediaFile, SegmentType
from sidecar.publish.plan import AT_THE_END
from sidecar.publish.served import Served
from sidecar.servers.errors import ServerError, Unavailable
from sidecar.store.browse import EXPECTED_TYPES

SCANS_SHOWN = 20
FRAME_OFFSETS = (-4.0, -2.0, -0.5, 0.0, 2.0, 4.0)  # from the boundary, where no step is given
FRAME_STEPS = range(-3, 3)


async def report(daemon: Daemon, name: str, item_id: str, source_id: str) -> shapes.ItemReport:
    pipeline, editor, warning = Admin(daemon).pipeline_for(name, item_id), Editor(daemon), ""
    stored = daemon.store.files.of_item(name, item_id)
    try:
        async with asking(pipeline) as server:
            listed = await server.item(item_id)
    except ServerError as error:
        if not stored:
            raise
        listed, warning = None, from_store(name, error)
    versions = [(listed, file) for file in listed.files] if listed else [(old.listing, old.file) for old in stored]
    if not (chosen := next((one for one in versions if source_id in ("", one[1].key.source_id)), None)):
        raise no_such_item(name)
    (item, file), served = chosen, None
    if listed:
        try:
            async with asking(pipeline):
                served = await editor.served(item, file)
        except ServerError as error:
            warning = f"The server did not say which markers players get. {error}"
    case = Case(daemon, item, file, listed is not None, served)
    kinds = [kind for kind in SegmentType if kind in (*EXPECTED_TYPES, *SegmentType.of(item.kind), *case.edits)]
    undoable = editor.can_undo(file)
    return shapes.ItemReport(
        file=case.summary(),
        types=[_type_report(case, kind, served, kind in undoable) for kind in kinds],
        other_versions=[Case(daemon, *other, case.is_listed).summary() for other in versions if other is not chosen],
        scans=[shapes.ScanReport.of(scan, item, file) for scan in daemon.store.scans.of_file(file.key, SCANS_SHOWN)],
        warning=warning,
        markers=served.markers if served else None,
        markers_advice=served.advice if served else "",
        held_for_versions=bool(case.plan.segments) and editor.held_for_versions(item, file),
        published_anyway=editor.is_published_anyway(file),
    )


def _type_report(case: Case, kind: SegmentType, served: Served | None, can_undo: bool) -> shapes.TypeReport:
    result, edit, held = case.result.of(kind), case.edits.get(kind), case.held.get(kind)
    return shapes.TypeReport(
        type=kind,
        why=case.why(kind),
        detected=list(result.segments) if result else [],
        edit=edit.action if edit else None,
        held=[shapes.Span(*span) for span in held.spans] if held else None,
        published=[shapes.Span(marker.start, marker.end) for marker in case.publication.markers if marker.type is kind],
        status=result.status if result else None,
        searched=kind in SegmentType.of(case.item.kind) - case.off,
        edited=[shapes.Span(*span) for span in edit.spans] if edit else [],
        can_undo=can_undo,
        can_replace=bool(served and kind in served.can_replace),
        replaced=[shapes.Span(old.start, old.end) for old in served.replaced.get(kind, ())] if served else [],
    )


def after_change(daemon: Daemon, item: Item, file: MediaFile, receipt: Receipt) -> shapes.Changed:
    summary = Case(daemon, item, file, is_listed=True).summary()
    return shapes.Changed(**vars(summary), delivered=receipt.delivered, message=receipt.message)


def why(daemon: Daemon, item: Item, file: MediaFile) -> str:
    return Case(daemon, item, file, is_listed=True).summary().why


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


async def frames(admin: Admin, item: Item, file: MediaFile, around: float, step: float | None) -> shapes.Frames:
    runtime = file.signature.runtime
    if around > runtime + AT_THE_END:
        raise NotAllowed(f"The video ends before that, at {timecode(runtime)}.")
    offsets = [n * step for n in FRAME_STEPS] if step else FRAME_OFFSETS
    times = [time for offset in offsets if 0 <= (time := round(around + offset, 3)) <= runtime + AT_THE_END]
    pictures = await admin.stills(item, file, times)
    encoded = [base64.b64encode(picture).decode() for picture in pictures]
    return shapes.Frames(round(around, 3), [shapes.Frame(*frame) for frame in zip(times, encoded, strict=True)])
