"""One episode or film: its report, its segments for other tools, and frames to look at."""

import base64
from collections.abc import Iterable

from sidecar.admin.actions import Admin, NotAllowed, no_such_item
from sidecar.admin.receipts import Receipt
from sidecar.admin.views import shapes
from sidecar.admin.views.asking import asking, from_store
from sidecar.admin.views.explain import summary, why_of_type
from sidecar.admin.views.season import taught_in_season
from sidecar.admin.words import timecode
from sidecar.app import Daemon
from sidecar.catalog.delivery import Obstacle
from sidecar.catalog.plan import AT_THE_END
from sidecar.catalog.state import EXPECTED_TYPES, FileState
from sidecar.model import Item, MediaFile, SegmentType
from sidecar.servers.errors import ServerError, Unavailable

SCANS_SHOWN = 20
FRAME_OFFSETS = (-4.0, -2.0, -0.5, 0.0, 2.0, 4.0)  # from the boundary, where no step is given
FRAME_STEPS = range(-3, 3)


async def report(daemon: Daemon, name: str, item_id: str, source_id: str) -> shapes.ItemReport:
    pipeline, catalog, warning = Admin(daemon).pipeline_for(name, item_id), daemon.catalog, ""
    stored = catalog.browse.of_item(name, item_id)
    try:
        async with asking(pipeline):
            listed = next(iter(await pipeline.comparison.listed([item_id], stored)), None)
    except ServerError as error:
        if not stored:
            raise
        listed, warning = None, from_store(name, error)
    versions = [(listed, file) for file in listed.files] if listed else []
    versions += [
        (old.listing, old.file)
        for old in stored
        if not listed or (old.file.key.source_id == source_id and not listed.file(source_id))
    ]
    if not (chosen := next((one for one in versions if source_id in ("", one[1].key.source_id)), None)):
        raise no_such_item(name)
    (item, file), served = chosen, None
    if item is listed:
        try:
            async with asking(pipeline):
                served = await pipeline.publisher.look(item, file)
        except ServerError as error:
            warning = f"The server did not say which markers players get. {error}"
    record = catalog.record(file)  # it knows which version is the main one
    state = served or (catalog.states.of_record(record) if record else catalog.states.of(item, file))
    kinds = [kind for kind in SegmentType if kind in (*EXPECTED_TYPES, *SegmentType.of(item.kind), *state.facts.edits)]
    return shapes.ItemReport(
        file=summary(daemon, state),
        types=[_type_report(state, kind) for kind in kinds],
        other_versions=[summary(daemon, catalog.states.of(*other)) for other in versions if other is not chosen],
        scans=[shapes.ScanReport.of(scan, item, file) for scan in catalog.browse.scans_of(file.key, SCANS_SHOWN)],
        warning=warning,
        markers=list(map(shapes.ServedMarker.of, state.served)) if served else None,
        withheld_for_versions=any(one.left_out[0] is Obstacle.OTHER_VERSION for one in state.deliveries),
        published_anyway=state.facts.decided.anyway,
        taught=await taught_in_season(daemon, item) if state.facts.edits else [],
    )


def _type_report(state: FileState, kind: SegmentType) -> shapes.TypeReport:
    facts, result, delivery = state.facts, state.result.of(kind), state.types[kind].delivery
    edit, to_review = facts.edits.get(kind), facts.to_review.get(kind)
    planned = [
        one for one in state.plan.segments if one.type is kind and not (delivery.theirs and kind in facts.copies)
    ]
    detected, copied = list(result.segments) if result else [], facts.copies.get(kind, ())
    ours = _spans((one.start, one.end) for one in planned or delivery.wanted)
    # The planned segments come last, since delays have already moved them.
    unedited = (to_review and to_review.spans) or copied or [(one.start, one.end) for one in detected]
    times = _spans(edit.spans) if edit else _spans(unedited) or ours
    searched = kind in SegmentType.of(facts.item.kind).difference(facts.off)
    doubted = any(one.type in (kind, None) and not one.complaint for one in state.concerns) and kind not in state.spoken
    return shapes.TypeReport(
        type=kind,
        known=state.types[kind].known,
        why=why_of_type(state, kind),
        detected=detected,
        edit=edit.choice if edit else None,
        to_review=_spans(to_review.spans) if to_review else None,
        ours=ours,
        served=[shapes.ServedMarker.of(one) for one in state.served if one.type is kind],
        searched=searched,
        edited=_spans(edit.spans if edit else ()),
        can_undo=bool(facts.decided.undoing(kind)),
        can_replace=delivery.can_replace,
        can_save_over=delivery.can_save_over,
        replaced=_spans(facts.replaced[kind] or facts.decided.copies.get(kind, ()) if kind in facts.replaced else ()),
        adopted=_spans(copied),
        times=times,
        present=bool(times or edit or to_review or kind in facts.replaced or kind in state.theirs),
        has_ours=bool(ours or state.types[kind].planned),
        advice=facts.reach.removal_advice if delivery.theirs and not delivery.can_save_over else "",
        can_pin=bool(detected and not (edit or copied)),
        can_teach=bool(facts.item.series_id and searched and edit and len(edit.spans) == 1),
        can_delete=bool(ours or times),
        can_deny=doubted and not (ours or times or edit or to_review),
        can_set_aside=bool(copied and detected and not delivery.theirs),
    )


def _spans(spans: Iterable[tuple[float, float | None]]) -> list[shapes.Span]:
    return [shapes.Span(*span) for span in spans]


def after_change(daemon: Daemon, item: Item, file: MediaFile, receipt: Receipt) -> shapes.Changed:
    changed = summary(daemon, daemon.catalog.states.of(item, file))
    return shapes.Changed(**vars(changed), delivered=receipt.delivered, message=receipt.message)


async def segments(daemon: Daemon, name: str, item_id: str) -> shapes.ItemSegments:
    pipeline, catalog = Admin(daemon).pipeline_for(name, item_id), daemon.catalog
    records = [record for record in catalog.browse.of_item(name, item_id) if record.gone_at is None]
    if pipeline.coverage.doubts(item_id) or not records:
        try:
            async with asking(pipeline):
                item, records = await pipeline.intake.checked(item_id)
        except ServerError as error:
            raise Unavailable(f"The file cannot be checked with its server, so nothing is served. {error}") from None
        if not item:
            raise no_such_item(name)
    plans = [(record.file, catalog.states.of_record(record).plan) for record in records if record.content_hash]
    return shapes.ItemSegments(
        [shapes.VersionSegments(file.key.source_id, file.signature.runtime, plan.segments) for file, plan in plans]
    )


async def frames(admin: Admin, item: Item, file: MediaFile, around: float, step: float | None) -> shapes.Frames:
    runtime = _runtime_reaching(file, around)
    offsets = [n * step for n in FRAME_STEPS] if step else FRAME_OFFSETS
    times = [time for offset in offsets if 0 <= (time := round(around + offset, 3)) <= runtime + AT_THE_END]
    pictures = await admin.stills(item, file, times)
    encoded = [base64.b64encode(picture).decode() for picture in pictures]
    return shapes.Frames(round(around, 3), [shapes.Frame(*frame) for frame in zip(times, encoded, strict=True)])


async def frame(admin: Admin, item: Item, file: MediaFile, at: float) -> bytes:
    _runtime_reaching(file, at)
    return (await admin.stills(item, file, [at]))[0]


def _runtime_reaching(file: MediaFile, moment: float) -> float:
    if moment > (runtime := file.signature.runtime) + AT_THE_END:
        raise NotAllowed(f"The video ends before that, at {timecode(runtime)}.")
    return runtime
