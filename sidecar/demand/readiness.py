"""Whether a playback found its markers in place as it began, which is the one moment when players ask."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sidecar.catalog.catalog import Catalog
from sidecar.catalog.matching import alike
from sidecar.catalog.state import Readiness
from sidecar.model import FileKey, Item, Marker, SegmentType, Signature
from sidecar.servers.link import Link


@dataclass(frozen=True)
class StartState:
    """What the catalog said as a playback began, and what that rests on."""

    readiness: Readiness
    signature: Signature | None = None
    our_types: frozenset[SegmentType] = frozenset()  # that players were believed to get, also through an EDL file
    ours: tuple[Marker, ...] = ()  # what the player was offered
    theirs: tuple[Marker, ...] | None = None  # the same of other providers; None until they have been read

    def lacked_any(self, served: Sequence[Marker]) -> bool:
        """Whether we have since published a type that the player was not offered, such as a recap."""
        offered = {marker.type for marker in (*self.ours, *(self.theirs or ()))}
        return any(marker.stamped and marker.type not in offered for marker in served)


class ReadinessCheck:
    def __init__(self, link: Link, catalog: Catalog) -> None:
        self._link, self._catalog = link, catalog

    def at_start(self, source_id: str, began_at: float | None) -> StartState:
        """It asks the server nothing, since most playbacks that begin are only browsing.

        `began_at` is None for one that was found playing at start-up, and so may have begun before its scan.
        """
        if not (record := self._catalog.browse.get(FileKey(self._link.name, source_id))):
            return StartState(Readiness.UNKNOWN if began_at is None else Readiness.NOT_SCANNED)
        state = self._catalog.states.of_record(record)
        seen, ours = state.facts.seen, tuple(marker for marker in state.served if marker.stamped)
        theirs = None if seen.markers is None else tuple(state.facts.theirs)
        if began_at is None:
            return StartState(Readiness.UNKNOWN, ours=ours, theirs=theirs)
        if seen.changed_at > began_at:
            return StartState(Readiness.PENDING if state.readiness.ready else state.readiness, theirs=theirs)
        return StartState(state.readiness, record.file.signature, frozenset(state.ours), ours, theirs)

    async def confirm(self, stored: StartState, item: Item | None, source_id: str) -> StartState:
        """Judges again by what the server serves, which may have lost our markers or have another provider's."""
        if stored.readiness is Readiness.UNKNOWN or not (item and (file := item.file(source_id))):
            return stored
        if stored.readiness.ready and file.signature != stored.signature:
            return replace(stored, readiness=Readiness.REPLACED)
        served, states = tuple(await self._link.server.markers(file)), self._catalog.states
        state = states.of(item, file, replace(states.of(item, file).facts.seen, markers=served))
        ours = [marker for marker in served if marker.stamped]
        came_late = not (stored.our_types.issuperset(state.ours) and alike(stored.ours, ours))
        # A marker of ours that came after the start was too late for the player.
        overturned = not state.readiness.ready if stored.readiness.ready else state.readiness.ready and not came_late
        return replace(
            stored,
            readiness=state.readiness if overturned else stored.readiness,
            ours=tuple(one for one in stored.ours if any(one.type is other.type for other in served)),
            theirs=tuple(state.facts.theirs),
        )
