"""How far each server's backfill has come."""

from dataclasses import dataclass

from sidecar.store.database import Queries


@dataclass(frozen=True)
class Place:
    """In the server's two newest-first listings, one of videos and one of series."""

    mode: str
    videos_passed: int = 0
    series_passed: int = 0
    videos: int = 0  # in all, when last listed
    series: int = 0
    finished_at: float | None = None  # when a walk last reached the end


class BackfillPlaces(Queries):
    def get(self, server: str, mode: str) -> Place:
        """Another mode walks other listings, so it starts over."""
        for row in self._database.rows("SELECT * FROM backfill WHERE server = ? AND mode = ?", (server, mode)):
            return Place(**{name: value for name, value in dict(row).items() if name != "server"})
        return Place(mode)

    def put(self, server: str, place: Place) -> None:
        """Nothing is written if nothing differs."""
        if place != self.get(server, place.mode):
            self._database.insert("backfill", {"server": server, **vars(place)}, "REPLACE")
