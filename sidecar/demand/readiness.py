"""Whether a playback found its markers in place as it began, which is the one moment when players ask."""

from dataclasses import dataclass, replace

from sidecar.catalog.catalog import Catalog
from sidecar.catalog.state import Readiness
from sidecar.model import FileKey, Marker, MediaFile, SegmentType, Signature
from sidecar.servers.link import Link


@dataclass(frozen=True)
class StartState:
    """What the catalog said as a playback began, and what that rests on."""

    readiness: Readiness
    signature: Signature | None = None
    on_server: frozenset[SegmentType] = frozenset()  # the types that the server was believed to have
    ours: tuple[Marker, ...] = ()  # what the player was offered
    theirs: tuple[Marker, ...] | None = None  # the same of other providers; None until they have been read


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
        on_server = {marker.type for marker in ours if marker.type}.union(state.theirs)
        return StartState(state.readiness, record.file.signature, frozenset(on_server), ours, theirs)

    async def confirm(self, stored: StartState, listed: MediaFile | None) -> StartState:
        """Checks good news from the catalog against the server."""
        if not (stored.readiness.ready and listed):
            return stored
        if listed.signature != stored.signature:
            return replace(stored, readiness=Readiness.REPLACED)
        served = await self._link.server.markers(listed) if stored.on_server else []
        if not (lost := stored.on_server - {marker.type for marker in served}):
            return stored
        ours, theirs = (
            tuple(one for one in part if one.type not in lost) for part in (stored.ours, stored.theirs or ())
        )
        return StartState(Readiness.UNPUBLISHED, ours=ours, theirs=theirs)
