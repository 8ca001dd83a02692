"""What backfill may read on one server: so many bytes a day, and nothing from a library whose reads are slow."""

from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

from sidecar.common import Common
from sidecar.config.rules import libraries_of, names_any
from sidecar.config.settings import MEGABYTE
from sidecar.media.errors import MediaUnavailable
from sidecar.model import Candidate, Item, Library, MediaFile, Reason
from sidecar.runtime.activity import Cause, Refusal
from sidecar.servers.link import Link

# Means of the month's replay in docs/figures.md, whose files are 1080p at 6 Mbit/s.
FILM_BYTES, SERIES_BYTES = 15 * MEGABYTE, 105 * MEGABYTE
# The most that is spent on a theme of a series that nobody has begun. Its first viewer takes the search further.
CHEAP_LEARNING = 120 * MEGABYTE
TOO_DEAR = "The search for a theme goes on when someone begins the series."
# For reading a file's two ends. A disk needs a few seeks, and a cloud mount two round trips to its provider.
SLOW_SECONDS = 0.6
TIMED_FILES = 3  # most must be slow, since one read may have had to wake a disk
SPENT = Refusal(Cause.OVER_BUDGET, "Today's allowance is used up, so it goes on tomorrow.")


class Allowance:
    def __init__(self, link: Link, common: Common, read_ends: Callable[[Item, MediaFile], Awaitable[str]]) -> None:
        self._link, self._common, self._read_ends = link, common, read_ends
        today = common.budgets.day_start()
        self._spent = Counter({today: common.catalog.browse.bytes_since(link.name, Reason.BACKFILL, today)})
        self._were_slow: defaultdict[Library, list[bool]] = defaultdict(list)  # for each file that was timed

    @property
    def refusal(self) -> Refusal | None:
        limit = self._common.settings.demand.backfill_gb_per_day * 1000 * MEGABYTE
        return SPENT if self._spent[self._common.budgets.day_start()] >= limit else None

    def spend(self, size: int) -> None:
        self._spent[self._common.budgets.day_start()] += size

    def leaves_out(self, library: Library) -> bool:
        allowed = names_any(self._common.settings.demand.slow_libraries, library.name, library.id)
        return not allowed and 2 * sum(self._were_slow[library]) > TIMED_FILES

    def slow_libraries(self) -> tuple[str, ...]:
        return tuple(library.name for library in self._link.libraries if self.leaves_out(library))

    async def without_slow(self, due: Sequence[Candidate]) -> list[Candidate]:
        """Times the first few files of each library."""
        placed = [(one, libraries_of(one.file, self._link.libraries)[:1]) for one in due]
        for one, libraries in placed:
            for library in libraries:
                if len(self._were_slow[library]) < TIMED_FILES:
                    began = self._common.clock.monotonic()
                    with suppress(MediaUnavailable):  # its scan will report that
                        await self._read_ends(one.item, one.file)
                        self._were_slow[library].append(self._common.clock.monotonic() - began > SLOW_SECONDS)
        return [one for one, libraries in placed if not any(map(self.leaves_out, libraries))]
