"""The daily byte budgets of metered paths."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from sidecar.config.rules import Rules
from sidecar.model import MediaFile
from sidecar.runtime.clock import DAY, Clock


class Budgets:
    """A day is one of UTC. Each figure is None for an unmetered file."""

    def __init__(self, rules: Rules, clock: Clock) -> None:
        self._rules, self._clock = rules, clock
        self._spent: Counter[str] = Counter()  # today, by folder
        self._reserved: Counter[str] = Counter()  # by reads that are running
        self._day = self.day_start()

    def configure(self, rules: Rules, stored_today: Iterable[tuple[MediaFile, int]]) -> None:
        """A folder's count never falls, since reads that broke off are not among those stored."""
        self._roll_over()
        self._rules, counted, self._spent = rules, self._spent, Counter()
        for file, size in stored_today:
            self.spend(file, size)
        self._spent |= counted

    def day_start(self) -> float:
        return self._clock.now() // DAY * DAY

    def unspent(self, file: MediaFile) -> int | None:
        return self._left(file, Counter())

    def unreserved(self, file: MediaFile) -> int | None:
        return self._left(file, self._reserved)

    def spend(self, file: MediaFile, size: int) -> None:
        self._roll_over()
        self._spent.update(dict.fromkeys(self._rules.daily_limits(file), size))

    @contextmanager
    def reserve(self, file: MediaFile, size: int) -> Iterator[None]:
        """Keeps two workers from both spending the last of a budget."""
        shares = dict.fromkeys(self._rules.daily_limits(file), size)
        self._reserved.update(shares)
        try:
            yield
        finally:
            self._reserved.subtract(shares)

    def _left(self, file: MediaFile, reserved: Counter[str]) -> int | None:
        self._roll_over()
        left = (
            limit - self._spent[folder] - reserved[folder] for folder, limit in self._rules.daily_limits(file).items()
        )
        return min((max(0, size) for size in left), default=None)

    def _roll_over(self) -> None:
        if self.day_start() != self._day:
            self._day, self._spent = self.day_start(), Counter()
