"""Finding, scanning and looking into a file for an admin. The console and its API both come through here."""

import asyncio
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from sidecar.app import Daemon
from sidecar.demand.priority import Want, candidates
from sidecar.detect.request import LearnRequest, LearnResult
from sidecar.media.errors import BudgetSpent, MediaUnavailable, MediaUnreadable
from sidecar.media.meter import Meter
from sidecar.model import Candidate, Item, MediaFile, Reason, Scan, Segment, SegmentType
from sidecar.pipeline import Pipeline
from sidecar.runtime.errors import Problem
from sidecar.workers.access import Access

WAIT_STEP_SECONDS = 0.1


class Unknown(Problem):
    """No such server, item or version."""


class NotAllowed(Problem):
    """The request makes no sense for this file, or a rule forbids it."""


def no_such_item(server: str) -> Unknown:
    return Unknown(f"The server {server!r} has no episode or film with that id.")


def each_file(episodes: Iterable[Item]) -> list[tuple[Item, MediaFile]]:
    """Once each, though merged versions may be listed under several episodes."""
    return list({file.key: (episode, file) for episode in episodes for file in episode.files}.values())


class Admin:
    """Each method may also raise ServerError, StoreError or WorkerDied."""

    def __init__(self, daemon: Daemon) -> None:
        self._daemon, self._pipelines = daemon, daemon.pipelines

    def pipeline_named(self, server: str) -> Pipeline:
        if not (pipeline := self._pipelines.get(server)):
            raise Unknown(f"No server is named {server!r}. The names are: {', '.join(self._pipelines)}.")
        return pipeline

    def pipeline_for(self, server: str, item_id: str) -> Pipeline:
        """Refuses an id that this kind of server cannot have given."""
        pipeline = self.pipeline_named(server)
        if (known := pipeline.link.last_seen) and not known.could_be_id(item_id):
            raise Unknown(f"{item_id[:40]!r} is not one of {known.kind}'s ids. Copy it from the item's address.")
        return pipeline

    async def find(self, server: str, item_id: str, source_id: str = "") -> tuple[Item, MediaFile]:
        """Fresh from the server, with any stored signature checked. No `source_id` means the first version."""
        stored = self._daemon.catalog.browse.of_item(server, item_id)
        for item in await self.pipeline_for(server, item_id).comparison.listed([item_id], stored):
            if file := item.file(source_id) if source_id else next(iter(item.files), None):
                return item, file
        raise no_such_item(server)

    def scan_now(self, item: Item, file: MediaFile) -> Candidate:
        """Reads the file again even if its scan is current. `result_of` waits for the outcome."""
        pipeline = self._readable(item, file)
        want = Want(item, Reason.ADMIN, source_id=file.key.source_id)
        candidate = candidates([want], self._daemon.clock.now())[file.key]
        self._daemon.pool.stop_learning_from(file.key)
        pipeline.requests.add([candidate])
        return candidate

    async def result_of(self, candidate: Candidate) -> Scan:
        """Waits for a scan that was asked for, and for any theme that it then needs."""
        key, catalog = candidate.key, self._daemon.catalog
        if not (scan := await self._daemon.pool.result(key)):
            refusal = self._pipelines[key.server].admission.refusal(candidate)
            raise Problem(f"The scan did not complete. {refusal.detail if refusal else 'See the log.'}")
        while self._daemon.queue.is_waiting(key) or self._daemon.queue.is_in_flight(key):
            await asyncio.sleep(WAIT_STEP_SECONDS)
        record = catalog.record(candidate.file)
        return replace(record.scan, result=catalog.states.of_record(record).result) if record and record.scan else scan

    async def season(self, item: Item) -> list[Item]:
        """The episodes of the item's season, fresh from the server and with their files."""
        if not item.series_id:
            raise NotAllowed("A film has no season.")
        pipeline = self._pipelines[item.server]
        # As on the season's page, episodes with no season go with the specials.
        episodes = await pipeline.link.server.episodes(item.series_id)
        return await pipeline.comparison.listed([one.id for one in episodes if (one.season or 0) == (item.season or 0)])

    async def series(self, item: Item) -> list[Item]:
        """The same of all its seasons."""
        pipeline = self._pipelines[item.server]
        return await pipeline.comparison.listed(
            [episode.id for episode in await pipeline.link.server.episodes(item.series_id)]
        )

    async def scan_season(self, item: Item) -> list[Candidate]:
        return self.scan_all(item.server, await self.season(item))

    def scan_all(self, server: str, items: Iterable[Item]) -> list[Candidate]:
        """Asks for each file whose scan is not current, or that passed over what another provider has marked."""
        pipeline, wants = self._pipelines[server], [Want(item, Reason.SEASON) for item in items]
        wanted = list(filter(pipeline.admission.need, candidates(wants, self._daemon.clock.now()).values()))
        due = [entry for entry in wanted if not pipeline.admission.eligibility.refusal(entry.item, entry.file)]
        if wanted and not due:
            self._readable(wanted[0].item, wanted[0].file)  # raises, so that "none" is not taken for "all done"
        pipeline.requests.add(due)
        return due

    async def stills(self, item: Item, file: MediaFile, times: Sequence[float]) -> list[bytes]:
        with self._reading(item, file) as (access, meter), access.charged(file, meter):
            return await self._daemon.console_process.stills(access.location(file), times, meter)

    async def content_hash(self, item: Item, file: MediaFile) -> str:
        """Reads two small blocks."""
        with self._reading(item, file) as (access, meter), access.charged(file, meter):
            return await self._daemon.console_process.identify(access.location(file), meter)

    async def theme_of(
        self, item: Item, file: MediaFile, kind: SegmentType, span: tuple[float, float], others: tuple[Segment, ...]
    ) -> LearnResult:
        """Listens to that stretch, and stores nothing."""
        with self._reading(item, file) as (access, meter):
            async with access.allowance(file, meter) as allowance:
                location, patience = access.location(file), self._daemon.settings.scan.timeout_seconds
                request = LearnRequest(location, kind, byte_budget=allowance.size, taught=span, settled=others)
                return await self._daemon.console_process.learn(request, meter, patience)

    @contextmanager
    def _reading(self, item: Item, file: MediaFile) -> Iterator[tuple[Access, Meter]]:
        """Refuses what the rules forbid, and words a read that fails."""
        try:
            yield self._readable(item, file).access, Meter()
        except MediaUnavailable as error:
            raise Problem(f"The file cannot be read just now: {str(error).rstrip('.')}.") from None
        except (MediaUnreadable, BudgetSpent) as error:
            raise NotAllowed(f"The file cannot be read: {str(error).rstrip('.')}.") from None

    def _readable(self, item: Item, file: MediaFile) -> Pipeline:
        pipeline = self._pipelines[item.server]
        if refusal := pipeline.admission.eligibility.refusal(item, file):
            raise NotAllowed(refusal.detail)
        return pipeline
