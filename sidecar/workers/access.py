"""Where one server's files are read from, and the budgets that every read is charged to."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, replace
from functools import partial

from sidecar.catalog.streams import is_stream_hash
from sidecar.common import Common
from sidecar.config.settings import MEGABYTE
from sidecar.detect.season import EARLIER_EPISODES
from sidecar.media.errors import Interrupted, MediaChanged, MediaUnavailable
from sidecar.media.identity import BLOCK, identify
from sidecar.media.location import Location
from sidecar.media.meter import Meter
from sidecar.model import Item, MediaFile
from sidecar.publish.routes.disk import Disk
from sidecar.runtime.errors import Problem
from sidecar.servers.errors import Refused
from sidecar.servers.isolation import ABOUT_ONE_REQUEST
from sidecar.servers.link import Link

# With several workers each takes a share of what is left of a daily budget, but no less than most scans need.
SMALLEST_SHARE = 100 * MEGABYTE
RESERVED_WAIT_SECONDS = 0.5


class OverBudget(Problem):
    """Today's budget ended the work, so another day's can finish it."""


@dataclass(frozen=True)
class Allowance:
    """The bytes set aside for one piece of work."""

    size: int
    metered: bool  # a daily budget made it less than `scan.budget_mb`
    cut_short: bool  # by other reads, so that a later allowance would be larger
    last_of_today: bool


class Access:
    def __init__(self, link: Link, common: Common) -> None:
        self._link, self._common, self._budgets = link, common, common.budgets
        self._catalog, self._disk = common.catalog, Disk()

    def location(self, file: MediaFile) -> Location:
        if mounted := self._common.rules.mounted(file):
            excluded = self._common.rules.names_excluded_beside(file)
            location = Location(str(mounted), size=file.signature.size, excluded_names=excluded)
        else:
            location = self._link.server.location(self._common.rules.without_excluded_subtitles(file))
        rate = self._common.rules.read_rate(file)
        # Split evenly, so that all the workers together keep to it.
        return replace(location, bytes_per_second=round(rate / self._common.settings.scan.workers) if rate else None)

    async def earlier_episodes(self, item: Item, file: MediaFile) -> tuple[Location, ...]:
        """Those that a recap may quote, if they may be read on this file's budgets. Nearest first."""
        try:
            episodes = await self._link.server.preceding(item, EARLIER_EPISODES)
        except ABOUT_ONE_REQUEST:
            return ()
        return tuple(
            self.location(other)
            for episode in episodes
            for other in episode.files[:1]
            if not (other.obstacle or item.file(other.key.source_id)) and self.metered_alike(file, other)
            if not self._common.rules.exclusion(episode, other, self._link.libraries)
        )

    async def still_scanned(self, item: Item, file: MediaFile) -> bool:
        """Reads a little of the file, to see that it is the content that the catalog knows. Raises `Refused`."""
        if not ((record := self._catalog.browse.get(file.key)) and record.content_hash):
            return False
        try:
            if is_stream_hash(record.content_hash) or record.content_hash == await self.read_hash(item, file):
                return True
        except MediaChanged:
            pass
        except MediaUnavailable as error:
            raise Refused(f"The file cannot be compared with its scan: {error}.") from None
        self._catalog.content_changed(file.key)
        return False

    async def read_hash(self, item: Item, file: MediaFile) -> str:
        """For a check outside any scan. Raises `MediaUnavailable`."""
        unspent, meter = self._budgets.unspent(file), Meter()
        if file.obstacle or self._common.rules.exclusion(item, file, self._link.libraries):
            raise MediaUnavailable("it may not be read")
        if unspent is not None and unspent < 2 * BLOCK:
            raise MediaUnavailable("today's byte budget for its path is used up")
        read, mounted = partial(identify, self.location(file), meter), self._common.rules.mounted(file)
        mount = next((rule.local_path for rule in self._common.rules.file_rules(file) if rule.local_path), None)
        try:
            with self.charged(file, meter):
                content_hash, _ = await (self._disk.run(mounted, mount, read) if mounted else asyncio.to_thread(read))
        except TimeoutError as error:
            raise MediaUnavailable(error.strerror) from None
        return content_hash

    def metered_alike(self, one: MediaFile, other: MediaFile) -> bool:
        return self._common.rules.file_rules(one) == self._common.rules.file_rules(other)

    def exhaust(self, file: MediaFile) -> None:
        """What is left of today's budget is too little for the work."""
        self._budgets.spend(file, self._budgets.unspent(file) or 0)

    @contextmanager
    def charged(self, file: MediaFile, meter: Meter) -> Iterator[None]:
        """What the meter gains is charged however the read ends."""
        before = meter.bytes_read
        try:
            yield
        finally:
            self._budgets.spend(file, meter.bytes_read - before)
            self._common.activity.bytes_read += meter.bytes_read - before

    @asynccontextmanager
    async def allowance(self, file: MediaFile, meter: Meter, shared: bool = True) -> AsyncIterator[Allowance]:
        """Unless it is `shared`, it leaves nothing of a daily budget for the other workers."""
        # Another worker may hold all that is left, and will give most of it back.
        while self._budgets.unspent(file) and not self._budgets.unreserved(file):
            if meter.stop.is_set():
                raise Interrupted("more urgent work is waiting")
            await asyncio.sleep(RESERVED_WAIT_SECONDS)
        size = usual = self._common.rules.most_bytes
        if (unspent := self._budgets.unspent(file)) is not None:
            share = max(unspent // self._common.settings.scan.workers, SMALLEST_SHARE) if shared else unspent
            size = min(usual, share, self._budgets.unreserved(file) or 0)
        whole = self._common.rules.byte_limit(file)
        with self._budgets.reserve(file, size), self.charged(file, meter):
            yield Allowance(size, metered=size < usual, cut_short=size < whole, last_of_today=size == unspent)
