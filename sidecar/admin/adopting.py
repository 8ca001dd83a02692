"""Taking over other providers' markers: a whole server's, or one that an admin prefers to ours."""

from sidecar.admin.actions import Admin, NotAllowed
from sidecar.admin.edits import Editor
from sidecar.admin.receipts import Receipt, times
from sidecar.admin.views.shapes import AdoptionReport, Adoptions
from sidecar.app import Daemon
from sidecar.media.errors import MediaUnavailable
from sidecar.model import Item, Marker, MediaFile, SegmentType
from sidecar.runtime.errors import Problem
from sidecar.store.adopted import AdoptedMarker
from sidecar.store.store import ADMIN


def adoptions(daemon: Daemon) -> Adoptions:
    return Adoptions(
        [
            AdoptionReport(name, **vars(progress), waiting=desk.link.problem if not progress.finished else "")
            for name, desk in daemon.desks.items()
            if (progress := desk.adoption.progress())
        ]
    )


def begin_adoption(daemon: Daemon, server: str = "") -> list[str]:
    """On every server, if none is named. Gives their names."""
    for name in (names := [server] if server else list(daemon.desks)):
        desk = Admin(daemon).desk_named(name)
        desk.adoption.begin()
        desk.adopt_soon()
    return names


async def keep_theirs(daemon: Daemon, item: Item, file: MediaFile, kind: SegmentType) -> Receipt:
    """Their marker is adopted, so the choice outlasts their plugin."""
    desk, facts = daemon.desks[item.server], daemon.catalog.states.of(item, file).facts
    if kind in facts.edits or kind in facts.replaced:
        raise NotAllowed(f"An admin has already chosen the {kind}. Undo that first.")
    try:
        copy = await desk.adoption.read(item, file, only=kind)
    except MediaUnavailable as error:
        raise Problem(f"The file cannot be read just now: {error}.") from None
    with daemon.store.database.write():
        if copy:
            desk.adoption.store(copy, preferred=True)
        record = daemon.catalog.record(file)
        if not (record and (chosen := daemon.store.adopted.of(record.content_hash).get(kind))):
            raise NotAllowed(f"No other tool has marked its {kind}.")
        daemon.store.adopted.put(record.content_hash, file.signature.size, kind, AdoptedMarker(chosen.spans, True))
        daemon.store.audit(daemon.clock.now(), ADMIN, f"keep their {kind}", record)
    await desk.intake.publish(item.id, file.key)
    state = daemon.catalog.states.of(item, file)
    kept = f"Their {kind} is kept, {times([Marker(kind, *span) for span in chosen.spans])}."
    return Receipt(not state.due, f"{kept} {state.facts.publication.failure}".strip())


async def keep_ours(daemon: Daemon, item: Item, file: MediaFile, kind: SegmentType) -> Receipt:
    """Theirs is replaced, or its adopted copy is set aside. Putting theirs back undoes either."""
    editor, record = Editor(daemon), daemon.catalog.record(file)
    adopted = daemon.store.adopted.of(record.content_hash).get(kind) if record else None
    if not (record and adopted) or (await editor.served(item, file)).of(ours=False, kind=kind):
        return await editor.replace(item, file, kind)
    with daemon.store.database.write():
        daemon.store.overrides.keep_removed(record, kind, [Marker(kind, *span) for span in adopted.spans])
        daemon.store.audit(daemon.clock.now(), ADMIN, f"keep our {kind}", record)
    return await editor.deliver(item, record, [kind], "The adopted times are kept, so this can be undone.")
