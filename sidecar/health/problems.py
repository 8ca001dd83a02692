"""The daemon's health: one list of current problems. Empty means that markers are reaching players."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Protocol, Self

from sidecar.runtime.clock import Clock
from sidecar.store.database import StoreError

RETRY_SECONDS = 20.0  # the doctor waits this long for probes, and then shows what is known


class Kind(StrEnum):
    """In the order of the list, gravest first."""

    NO_SERVER = "no_server"
    CANNOT_SAVE = "cannot_save"
    KEY_REFUSED = "key_refused"
    SERVER_DOWN = "server_down"
    DECODER_FAILS = "decoder_fails"
    READS_FAIL = "reads_fail"
    NO_PLUGIN = "no_plugin"
    PROVIDER_OFF = "provider_off"
    PUBLISHING_FAILS = "publishing_fails"
    TRACEARR_FAILS = "tracearr_fails"
    BACKUP_FAILS = "backup_fails"
    NO_SPEECH_MODEL = "no_speech_model"
    PAUSED = "paused"
    DRY_RUN = "dry_run"
    COVERAGE_DOUBT = "coverage_doubt"

    @property
    def is_failure(self) -> bool:
        """False for what the admin chose, what ends without an admin, and what only makes markers less exact."""
        return self not in (Kind.NO_SPEECH_MODEL, Kind.PAUSED, Kind.DRY_RUN, Kind.COVERAGE_DOUBT)

    @property
    def headline(self) -> str:
        return HEADLINES[self]


HEADLINES = {
    Kind.NO_SERVER: "Not set up",
    Kind.CANNOT_SAVE: "Cannot save",
    Kind.KEY_REFUSED: "Key refused",
    Kind.SERVER_DOWN: "Server down",
    Kind.DECODER_FAILS: "Scans are failing",
    Kind.READS_FAIL: "Reads are failing",
    Kind.NO_PLUGIN: "No marker plugin",
    Kind.PROVIDER_OFF: "Provider turned off",
    Kind.PUBLISHING_FAILS: "Publishing fails",
    Kind.TRACEARR_FAILS: "Tracearr fails",
    Kind.BACKUP_FAILS: "Backups fail",
    Kind.NO_SPEECH_MODEL: "No speech model",
    Kind.PAUSED: "Paused",
    Kind.DRY_RUN: "Dry run",
    Kind.COVERAGE_DOUBT: "Rechecking files",
}


@dataclass(frozen=True)
class HealthProblem:
    kind: Kind
    server: str  # empty for a problem of the whole daemon
    cause: str  # may name titles and paths
    fix: str
    since: float = 0.0  # set by the list

    @classmethod
    def from_message(cls, kind: Kind, server: str, message: str, usual_fix: str = "") -> Self:
        cause, fix = cause_and_fix(message)
        return cls(kind, server, cause, fix or usual_fix)

    @property
    def key(self) -> tuple[Kind, str]:
        """A problem stays the same one while its cause is reworded."""
        return self.kind, self.server


def cause_and_fix(message: str) -> tuple[str, str]:
    """An expected error's first sentence is its cause, and the rest is its fix."""
    cause, _, fix = message.partition(". ")
    return f"{cause.rstrip('.')}.", fix


class Watch(Protocol):
    """Looks after the problems of one subject."""

    def problems(self) -> Iterable[HealthProblem]:
        """What is wrong now, at most one of each kind. It is called for every page, so it asks no server."""

    async def retry(self) -> None:
        """Tries again at once whatever has failed, because an admin asked."""


class Health:
    def __init__(self, clock: Clock, watches: Callable[[], Iterable[Watch]]) -> None:
        self._clock, self._watches = clock, watches
        self._starts: dict[tuple[Kind, str], float] = {}

    def problems(self) -> list[HealthProblem]:
        found = {problem.key: problem for watch in self._watches() for problem in _problems_of(watch)}
        self._starts = {key: self._starts.get(key, self._clock.now()) for key in found}
        return [replace(found[key], since=self._starts[key]) for kind in Kind for key in found if key[0] is kind]

    async def retry(self) -> None:
        with suppress(TimeoutError, StoreError):
            async with asyncio.timeout(RETRY_SECONDS):
                await asyncio.gather(*(watch.retry() for watch in self._watches()))


def _problems_of(watch: Watch) -> Iterator[HealthProblem]:
    try:
        yield from watch.problems()
    except StoreError as error:
        yield HealthProblem.from_message(Kind.CANNOT_SAVE, "", str(error))
