"""Whether one server's disks are awake anyway, so that a speculative scan wakes none."""

from collections.abc import Iterable

from cachetools import FIFOCache

from sidecar.common import Common
from sidecar.model import FileKey
from sidecar.runtime.activity import Cause, Refusal

# How long a disk is taken to be awake after start-up or after a file was added; most spin down later than this.
AWAKE_SECONDS = 600.0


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
        return (self.watching or self._common.settings.demand.speculate == "always") and not self.transcoding

    @property
    def just_started(self) -> bool:
        return self._clock.monotonic() < self._first_minutes_end

    @property
    def starting_up(self) -> bool:
        return self._clock.monotonic() < self._start_up_ends

    @property
    def refuse_all_speculation(self) -> bool:
        """They do so for most of the day, and then no speculative candidate need be looked up."""
        return self.transcoding or not (self.may_speculate or self._clock.monotonic() < self._all_asleep_at)

    def refusal(self, key: FileKey) -> Refusal | None:
        """For a speculative scan."""
        if self.transcoding:
            return Refusal(Cause.TRANSCODING, "It can wait until the server has stopped transcoding.")
        if not (self.may_speculate or self._is_awake(key)):
            return Refusal(Cause.DISKS_ASLEEP, "It waits until someone is watching, so as not to wake a disk.")
        return None

    def wake(self, key: FileKey) -> None:
        """This file's disk is awake anyway."""
        self._awake_until[key] = self._all_asleep_at = self._clock.monotonic() + AWAKE_SECONDS

    def start_up(self, keys: Iterable[FileKey]) -> None:
        """These stay due while scans of them keep finishing. A large household's lists take hours to get through."""
        self._start_up_files = set(keys)
        self._prolong_start_up()
        self._first_minutes_end = self._start_up_ends

    def extend_start_up(self, keys: Iterable[FileKey]) -> None:
        self._start_up_files.update(keys)

    def was_read(self, key: FileKey) -> None:
        """What the file still needs may follow while its disk spins."""
        self.wake(key)
        if key in self._start_up_files and self.starting_up:
            self._prolong_start_up()

    def _prolong_start_up(self) -> None:
        self._start_up_ends = self._all_asleep_at = self._clock.monotonic() + AWAKE_SECONDS

    def _is_awake(self, key: FileKey) -> bool:
        woken = self._clock.monotonic() < self._awake_until.get(key, 0.0)
        return woken or (self.starting_up and key in self._start_up_files)
