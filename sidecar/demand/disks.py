"""Whether one server's disks are awake anyway, so that a speculative scan wakes none."""

from collections.abc import Iterable

from cachetools import FIFOCache

from sidecar.common import Common
from sidecar.model import Candidate, FileKey
from sidecar.runtime.activity import Cause, Refusal

# How long a disk is taken to be awake after start-up or after a file was added; most spin down later than this.
AWAKE_SECONDS = 600.0
TRANSCODING = Refusal(Cause.TRANSCODING, "It can wait until the server has stopped transcoding.")
ASLEEP = Refusal(Cause.DISKS_ASLEEP, "It waits until someone is watching, so as not to wake a disk.")


class Disks:
    def __init__(self, common: Common) -> None:
        self._common, self._clock = common, common.clock
        self.watching = False
        self.transcoding = False
        self._awake_until: FIFOCache[FileKey, float] = FIFOCache(10_000)
        self._all_asleep_at = 0.0
        self._start_up_files: set[FileKey] = set()
        self._first_minutes_end = self._start_up_ends = 0.0

    @property
    def may_speculate(self) -> bool:
        return self.watching or self._common.settings.demand.speculate == "always"

    @property
    def starting_up(self) -> bool:
        return self._clock.monotonic() < self._start_up_ends

    @property
    def refuse_all_speculation(self) -> bool:
        """They do so for most of the day, and then no speculative candidate need be looked up."""
        return not (self.may_speculate or self._clock.monotonic() < self._all_asleep_at)

    @property
    def holds_backfill(self) -> Refusal | None:
        """A whole library would keep the disks awake for days, so it gets only the first minutes of a start-up."""
        end = self._first_minutes_end if self._common.settings.demand.backfill == "all" else self._start_up_ends
        awake = self.may_speculate or self._clock.monotonic() < end
        return TRANSCODING if self.transcoding else None if awake else ASLEEP

    def refusal(self, key: FileKey) -> Refusal | None:
        """For a speculative scan."""
        woken = self._clock.monotonic() < self._awake_until.get(key, 0.0)
        return None if self.may_speculate or woken or (self.starting_up and key in self._start_up_files) else ASLEEP

    def wake(self, key: FileKey) -> None:
        """This file's disk is awake anyway."""
        self._awake_until[key] = self._all_asleep_at = self._clock.monotonic() + AWAKE_SECONDS

    def start_up(self, keys: Iterable[FileKey]) -> None:
        """These stay due while scans of them keep finishing. A large household's lists take hours to get through."""
        self._start_up_files = set(keys)
        self._prolong_start_up()
        self._first_minutes_end = self._start_up_ends

    def extend_start_up(self, wanted: Iterable[Candidate]) -> None:
        self._start_up_files.update(candidate.key for candidate in wanted if self.starting_up)

    def was_read(self, key: FileKey) -> None:
        """What the file still needs may follow while its disk spins."""
        self.wake(key)
        if key in self._start_up_files and self.starting_up:
            self._prolong_start_up()

    def _prolong_start_up(self) -> None:
        self._start_up_ends = self._all_asleep_at = self._clock.monotonic() + AWAKE_SECONDS
