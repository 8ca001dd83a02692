"""Series that someone plays out of order. Any of their episodes may be the next start."""

from collections.abc import Callable, Sequence

from sidecar.demand.playbacks import Playback
from sidecar.demand.readiness import Readiness
from sidecar.model import Candidate, FileKey, Item
from sidecar.runtime.bounded import BoundedMap

MOST = 100


class Shuffles:
    def __init__(self, demand_for: Callable[[FileKey], Candidate | None]) -> None:
        self._demand_for = demand_for
        self._series: BoundedMap[str, None] = BoundedMap(MOST)

    def note(self, playback: Playback, queued: Sequence[Item]) -> None:
        """As it settles. `queued` is what its player has next, where that is not the series' own order."""
        item = playback.session.item
        if item.series_id and ({later.series_id for later in queued} == {item.series_id} or self._at_random(playback)):
            self._series[item.series_id] = None

    def take(self) -> list[str]:
        """The ids of those noted since the last call."""
        return [self._series.popitem()[0] for _ in range(len(self._series))]

    def _at_random(self, playback: Playback) -> bool:
        """Emby shows no queue, and Jellyfin 12 none at first. The sign is then an episode that nothing led to."""
        session = playback.session
        mid_season = bool(session.item.season) and (session.item.episode or 0) > 1
        foreseen = self._demand_for(FileKey(session.item.server, session.source_id))
        return mid_season and playback.readiness is Readiness.NOT_SCANNED and not foreseen
