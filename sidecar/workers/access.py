"""Where one server's files are read from, and the budgets that every read is charged to."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from sidecar.config.rules import Budgets, Rules
from sidecar.config.settings import MEGABYTE, ScanSettings
from sidecar.media.errors import MediaUnavailable
from sidecar.media.location import Location
from sidecar.media.meter import Cost
from sidecar.model import MediaFile
from sidecar.runtime.activity import Activity
from sidecar.servers.link import Link


@dataclass
class Allowance:
    """The bytes set aside for one read. Its holder adds what it used."""

    size: int
    cut_short: bool  # by what was read earlier today, so that tomorrow's would be larger
    used: int = 0
    requests: int = 0

    def add(self, cost: Cost) -> None:
        self.used += cost.bytes_read
        self.requests += cost.requests


class Access:
    def __init__(self, link: Link, rules: Rules, budgets: Budgets, settings: ScanSettings, activity: Activity) -> None:
        self._link, self._rules, self._budgets, self._settings, self._activity = (
            link,
            rules,
            budgets,
            settings,
            activity,
        )

    def location(self, file: MediaFile) -> Location:
        mounted = self._rules.local_path(file.path)
        location = Location(str(mounted), size=file.signature.size) if mounted else self._link.server.location(file)
        rate = self._rules.read_rate(file.path)
        # Split evenly, so that all the workers together keep to it.
        return replace(location, bytes_per_second=round(rate / self._settings.workers) if rate else None)

    def metered_alike(self, one: MediaFile, other: MediaFile) -> bool:
        return self._rules.path_rules(one.path) == self._rules.path_rules(other.path)

    def exhaust(self, file: MediaFile) -> None:
        """What is left of today's budget is too little for a scan."""
        self._budgets.charge(file.path, self._budgets.left(file.path) or 0)

    @contextmanager
    def allowance(self, file: MediaFile) -> Iterator[Allowance]:
        """Sets the bytes aside first, so that two workers cannot both spend the last of a budget."""
        usual = round(self._settings.budget_mb * MEGABYTE)
        left, daily = self._budgets.left(file.path), self._budgets.allowance(file.path)
        size = usual if left is None else min(usual, left)
        allowance = Allowance(size, cut_short=size < min(usual, daily or usual))
        self._budgets.charge(file.path, size)
        try:
            yield allowance
        except MediaUnavailable as outage:
            allowance.add(outage.cost)
            raise
        finally:
            self._budgets.charge(file.path, allowance.used - size)
            self._activity.bytes_read += allowance.used
