"""The job of learning a series' theme. It can be interrupted, and goes on later from where it was."""

from dataclasses import dataclass, replace

import structlog
from cachetools import FIFOCache

from sidecar.common import Common
from sidecar.demand.allowance import CHEAP_LEARNING, TOO_DEAR
from sidecar.demand.eligibility import Eligibility
from sidecar.detect.request import LearnRequest, LearnResult
from sidecar.detect.season import SIBLINGS, ThemeSearch, ranked_siblings
from sidecar.media.errors import Interrupted, MediaChanged, MediaUnavailable, ServerAway
from sidecar.media.location import Location
from sidecar.media.meter import Meter
from sidecar.model import Item, Learning, MediaFile, SegmentType, TypeResult
from sidecar.servers.errors import NotFound
from sidecar.servers.isolation import ask_together
from sidecar.servers.link import Link
from sidecar.servers.server import place_of
from sidecar.store.themes import UnfinishedSearch
from sidecar.workers.access import Access, OverBudget
from sidecar.workers.process import Scanner, WorkerDied

log = structlog.get_logger()


@dataclass(frozen=True)
class Attempt:
    """Learning from one episode, as far as it has come."""

    item: Item
    file: MediaFile
    waiting: TypeResult
    progress: bytes = b""
    bytes_read: int = 0  # in earlier turns


class Learner:
    def __init__(self, link: Link, common: Common, access: Access, eligibility: Eligibility) -> None:
        self._link, self._access, self._eligibility = link, access, eligibility
        self._catalog, self._clock, self._common = common.catalog, common.clock, common
        self._crashed_once: FIFOCache[tuple[str, SegmentType], bool] = FIFOCache(1000)

    async def learn(
        self, item: Item, file: MediaFile, waiting: TypeResult, scanner: Scanner, meter: Meter, cheaply: bool
    ) -> None:
        """Stores what came of it. If it is interrupted, what it had heard is kept for the series' next turn."""
        series = item.series_id, waiting.type
        attempt = await self._resumed(item, file, waiting.type) or Attempt(item, file, waiting)
        try:
            result, limit = await self._listen(attempt, scanner, meter, cheaply)
        except MediaUnavailable as error:
            if attempt.file.key == file.key or isinstance(error, ServerAway):
                raise
            self._catalog.series.drop_unfinished(item, waiting.type)
            if isinstance(error, MediaChanged):
                self._catalog.content_changed(attempt.file.key)
            raise Interrupted("the episode that it began with has changed or gone") from None
        except WorkerDied as death:
            if series not in self._crashed_once:
                self._crashed_once[series] = True
                raise
            # A neighbour may have been at fault, so no file is called unreadable.
            result, limit = (
                LearnResult(Learning.UNSETTLED, note=f"No theme could be learnt. {death} That happened twice."),
                0,
            )
        self._store(attempt, result, meter.bytes_read, limit)
        if result.status.unfinished and not limit and result.note != TOO_DEAR:
            if meter.stop.is_set():
                raise Interrupted("more urgent work is waiting")
            raise OverBudget("Today's byte budget for its path ran out while a theme was being learnt.")
        self._crashed_once.pop(series, None)

    async def _resumed(self, item: Item, claimed: MediaFile, kind: SegmentType) -> Attempt | None:
        """The series' earlier attempt, if its episode still waits for the theme and may be read."""
        if not (unfinished := self._catalog.series.unfinished(item, kind)):
            return None
        record, search = unfinished
        item, file = record.listing, record.file
        waiting = self._catalog.needs(item, file).learn
        if waiting and waiting.type is kind and self._is_readable(item, file, claimed):
            # Only a listing has the subtitle files.
            listed = None if file.key == claimed.key else await self._link.server.item(item.id)
            current = listed.file(file.key.source_id) if listed else claimed
            file = current if current and current == file else file
            return Attempt(item, file, waiting, search.progress, search.bytes_read)
        return None

    def _is_awaited(self, attempt: Attempt) -> bool:
        """Not once the file has changed, or an admin has taught or forgotten the theme."""
        return self._catalog.needs(attempt.item, attempt.file).learn == attempt.waiting

    async def _listen(self, attempt: Attempt, scanner: Scanner, meter: Meter, cheaply: bool) -> tuple[LearnResult, int]:
        """With the byte limit, if the attempt cannot go on until that is raised; otherwise 0."""
        item, file, themes = attempt.item, attempt.file, self._catalog.series.themes(attempt.item)
        if not (episodes := await self._link.server.episodes(item.series_id)):
            raise NotFound("The server did not list the series' episodes.")
        before, after = await self._neighbours(attempt, episodes, attempt.waiting.type in themes.newest_ids)
        if not (before or after):
            why = "no neighbouring episode may be read" if episodes[1:] else "there is no other episode"
            return LearnResult(Learning.UNSETTLED, note=f"No theme is known yet, and {why} to learn one from."), 0
        async with self._access.allowance(file, meter) as allowance:
            budget = min(allowance.size, max(0, self._common.rules.most_bytes - attempt.bytes_read))
            request = LearnRequest(
                location=self._access.location(file),
                type=attempt.waiting.type,
                near=attempt.waiting.theme_near or 0.0,
                siblings=(*before, *after),
                place=len(before),
                byte_budget=min(budget, max(0, CHEAP_LEARNING - attempt.bytes_read)) if cheaply else budget,
                themes=themes.all,
                sibling_results=self._catalog.series.sibling_results(item),
                progress=attempt.progress,
                settled=self._catalog.states.of(item, file).result.segments,
            )
            result = await scanner.learn(request, meter, self._common.settings.scan.timeout_seconds)
        if result.status is Learning.OUT_OF_BYTES and request.byte_budget < budget:
            return replace(result, status=Learning.GAVE_WAY, note=TOO_DEAR), 0
        spent = result.status.unfinished and attempt.bytes_read + meter.bytes_read >= self._common.rules.most_bytes
        if result.status is Learning.OUT_OF_BYTES:
            stuck = result.progress == attempt.progress and not allowance.cut_short
            spent |= stuck or not allowance.metered or request.byte_budget < allowance.size
            if allowance.last_of_today and not spent:
                self._access.exhaust(file)
        if not spent:
            return result, 0
        note = "The byte budget ran out before a theme was learnt. Raise scan.budget_mb to go on."
        return replace(result, status=Learning.OUT_OF_BYTES, note=note), self._common.rules.byte_limit(file)

    def _store(self, attempt: Attempt, result: LearnResult, bytes_read: int, limit: int) -> None:
        """Progress is stored, or learning that needs several days' budgets would never outlast a nightly restart."""
        if not (self._is_awaited(attempt) and (record := self._catalog.record(attempt.file))):
            return
        kind, in_all = attempt.waiting.type, attempt.bytes_read + bytes_read
        search = ThemeSearch(record.content_hash, kind, result.status, result.note, self._clock.now(), bytes_read)
        unfinished = UnfinishedSearch(record.file.key, result.progress or attempt.progress, in_all)
        self._catalog.series.take_search(
            record, search, result.themes, unfinished if result.status.unfinished else None, limit
        )
        if limit or not result.status.unfinished:
            log.info(
                "theme_learnt" if result.themes else "no_theme_learnt",
                server=attempt.item.server,
                title=attempt.item.title,
                type=kind.value,
                bytes_read=in_all,
                **({"note": result.note} if result.note else {}),
            )

    async def _neighbours(
        self, attempt: Attempt, episodes: list[Item], has_theme: bool
    ) -> tuple[list[Location], list[Location]]:
        """The siblings before the episode, and those after it, in the series' order."""
        item, place = attempt.item, place_of(attempt.item, episodes)
        if place is None:
            return [], []
        ranked = ranked_siblings(place, [episode.season for episode in episodes], has_theme=has_theme)[: 2 * SIBLINGS]
        places = {episodes[number].id: number for number in ranked}
        near = await ask_together(self._link.server.items, list(places))
        near.raise_if_all_failed()
        readable = [
            (places[episode.id], self._access.location(other))
            for batch in near.replies
            for episode in batch
            for other in episode.files[:1]
            if not item.file(other.key.source_id) and self._is_readable(episode, other, attempt.file)
        ]
        chosen = sorted(readable[:SIBLINGS], key=lambda sibling: sibling[0])
        return [one for number, one in chosen if number < place], [one for number, one in chosen if number > place]

    def _is_readable(self, item: Item, file: MediaFile, charged: MediaFile) -> bool:
        """Within the rules, and under the same budgets as the file that the bytes are charged to."""
        return not self._eligibility.refusal(item, file) and self._access.metered_alike(charged, file)
