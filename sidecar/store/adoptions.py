"""How far the copying of other providers' markers has come on each server."""

from dataclasses import dataclass, field

from pydantic import TypeAdapter

from sidecar.store.database import Queries


@dataclass(frozen=True)
class AdoptionProgress:
    passed: int = 0  # videos, in the server's order
    total: int = 0
    files: int = 0  # whose markers are copied
    would_lose: dict[str, int] = field(default_factory=dict)  # markers that go with their provider, by the cause
    finished: bool = False


PROGRESS = TypeAdapter(AdoptionProgress)


class Adoptions(Queries):
    def get(self, server: str) -> AdoptionProgress | None:
        text = self._database.value("SELECT progress FROM adoptions WHERE server = ?", (server,))
        return PROGRESS.validate_json(text) if text else None

    def put(self, server: str, progress: AdoptionProgress) -> None:
        self._database.execute("REPLACE INTO adoptions VALUES (?, ?)", (server, PROGRESS.dump_json(progress).decode()))
