"""Decides whether one server's file may be scanned now, and says why not."""

from collections.abc import Iterable

from sidecar.config.rules import Budgets, Rules
from sidecar.freshness import Freshness
from sidecar.model import Candidate, FileKey, Item, MediaFile, Reason
from sidecar.runtime.activity import Cause, Hold
from sidecar.runtime.bounded import Backoff, BoundedMap
from sidecar.runtime.clock import HOUR, Clock
from sidecar.servers.link import Link

# How long a disk is taken to be awake after start-up or after a file was added; most spin down later than this.
AWAKE_SECONDS = 600.0
CURRENT = Hold(Cause.CURRENT, "Its scan is current.")
NO_BYTES_LEFT = Hold(Cause.OVER_BUDGET, "Today's byte budget for its path is used up, or set aside for a running scan.")


class Gate:
    def __init__(
        self, link: Link, rules: Rules, budgets: Budgets, freshness: Freshness, clock: Clock, always_awake: bool
    ) -> None:
        self._link, self._rules, self._budgets, self._freshness, self._clock = link, rules, budgets, freshness, clock
        self._always_awake = always_awake
        self.watching = False
        self.transcoding = False
        self._awake_until: BoundedMap[FileKey, float] = BoundedMap(10_000)
        self._all_asleep_at = 0.0
        self._start_up_files: set[FileKey] = set()
        self._start_up_ends = 0.0
        self._file_backoff: Backoff[FileKey] = Backoff(clock, first=30, longest=6 * HOUR)
        # One missing file says little about its server. Several failures in a row do.
        self._server_backoff: Backoff[str] = Backoff(clock, first=30, longest=900, grace=2)
        self._failures: BoundedMap[FileKey, str] = BoundedMap(1000)

    @property
    def may_speculate(self) -> bool:
        return (self.watching or self._always_awake) and not self.transcoding

    @property
    def holds_all_speculation(self) -> bool:
        """It does so for most of the day, and then no speculative candidate need be looked up."""
        return self.transcoding or not (self.may_speculate or self._clock.monotonic() < self._all_asleep_at)

    def wake(self, key: FileKey) -> None:
        """This file's disk is awake anyway."""
        self._awake_until[key] = self._all_asleep_at = self._clock.monotonic() + AWAKE_SECONDS

    def start_up(self, keys: Iterable[FileKey]) -> None:
        """These stay due while scans of them keep finishing. A large household's lists take hours to get through."""
        self._start_up_files = set(keys)
        self._prolong_start_up()

    def _prolong_start_up(self) -> None:
        self._start_up_ends = self._all_asleep_at = self._clock.monotonic() + AWAKE_SECONDS

    def _is_awake(self, key: FileKey) -> bool:
        now = self._clock.monotonic()
        return now < self._awake_until.get(key, 0.0) or (now < self._start_up_ends and key in self._start_up_files)

    def failed(self, key: FileKey, cause: str, blame_server: bool) -> None:
        if blame_server and key not in self._failures:
            self._server_backoff.fail(key.server)
        self._file_backoff.fail(key)
        self._failures[key] = cause

    def clear(self, key: FileKey) -> None:
        """After a scan that worked, or when an admin asks for one."""
        self._file_backoff.clear(key)
        self._server_backoff.clear(key.server)
        self._failures.pop(key, None)
        if key in self._start_up_files and self._clock.monotonic() < self._start_up_ends:
            self._prolong_start_up()

    def ban(self, item: Item, file: MediaFile) -> Hold | None:
        """What forbids every read of the file, even with bytes that are already set aside."""
        if file.obstacle:
            return Hold(Cause.UNSUPPORTED, file.obstacle)
        if exclusion := self._rules.exclusion(item, file, self._link.libraries):
            return Hold(Cause.EXCLUDED, exclusion)
        return None

    def barrier(self, item: Item, file: MediaFile) -> Hold | None:
        """What forbids every new read of the file, for anyone."""
        return self.ban(item, file) or (NO_BYTES_LEFT if self._budgets.left(file.path) == 0 else None)

    def hold(self, candidate: Candidate) -> Hold | None:
        key = candidate.key
        if candidate.reason is not Reason.ADMIN and not self._freshness.needs(candidate.item, candidate.file):
            return CURRENT
        if barrier := self.barrier(candidate.item, candidate.file):
            return barrier
        if not self._link.up:
            return Hold(Cause.SERVER_DOWN, self._link.problem)
        if self._file_backoff.waiting(key):
            return Hold(
                Cause.BACKING_OFF, f"The last attempt failed, and will be repeated: {self._failures.get(key, '')}"
            )
        if self._server_backoff.waiting(key.server):
            return Hold(
                Cause.BACKING_OFF, "Several reads from this server have just failed, so it is left alone for a while."
            )
        if candidate.reason.speculative:
            if self.transcoding:
                return Hold(Cause.TRANSCODING, "It can wait until the server has stopped transcoding.")
            if not (self.may_speculate or self._is_awake(key)):
                return Hold(Cause.DISKS_ASLEEP, "It waits until someone is watching, so as not to wake a disk.")
        return None
