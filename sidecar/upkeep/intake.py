"""The one path by which a server's listings reach the catalog."""

from collections.abc import Callable
from contextlib import suppress

from sidecar.catalog.plan import other_cuts
from sidecar.catalog.streams import is_stream_hash
from sidecar.common import Common
from sidecar.model import Item, Record
from sidecar.publish.publisher import Publisher, log_withheld
from sidecar.servers.errors import NotFound, ServerError
from sidecar.servers.link import Link

NAMESAKES = 10  # films that are looked at for one that took another's place


class Intake:
    def __init__(self, link: Link, common: Common, publisher: Publisher, recheck: Callable[[str], None]) -> None:
        self._link, self._catalog, self._publisher, self._recheck = link, common.catalog, publisher, recheck
        self._common = common

    async def checked(self, item_id: str) -> tuple[Item | None, list[Record]]:
        """The item as the server lists it now, and its stored files once their signatures have been compared."""
        item = await self._link.server.item(item_id)
        return item, await self.take(item) if item else []

    async def take(self, item: Item) -> list[Record]:
        """Gives the item's stored versions, once the catalog has taken the listing that each belongs to."""
        item = await self._main_listing(item)
        for file in item.files:
            if not (known := self._catalog.browse.get(file.key)):
                continue
            # Versions may each list all the others. A record stays with its own id for as long as that is listed.
            listing, stays = item, known.item.id == file.version_id
            # Jellyfin 10 does not say which cut of a film merged by hand is the main one, so each counts as that.
            may_be_main = not item.series_id and file.key.source_id == file.version_id and other_cuts(item, file)
            if item.listed_at and file.version_id != item.id and (stays or may_be_main):
                listing = await self._link.server.item(file.version_id) or item
            listed = listing.file(file.key.source_id) or file
            self._catalog.take_listing(listing, listed)
            if is_stream_hash(known.content_hash) and listed.signature.runtime > known.file.signature.runtime == 0:
                # A server measures a stream when it is first played, which does not make it another video.
                self._catalog.take_identity(listing, listed, known.content_hash)
        self._take_successors(item, stored_too=False)
        return list(filter(None, (self._catalog.browse.get(file.key) for file in item.files)))

    async def sync(self, item: Item) -> None:
        """Takes the listing, and brings its files' markers up to date."""
        for record in await self.take(item):
            await self._publisher.publish(record.file.key)
        for file in item.files if self._common.settings.publish.edl else ():
            if not self._catalog.browse.get(file.key):
                with suppress(OSError):  # the earlier file's list still goes once its own item is seen to have left
                    await self._publisher.edl.make_way(file, self._catalog.states.of(item, file).facts.edl_path)

    async def publish(self, record: Record, listed: Item | None = None) -> None:
        """After a scan or an edit. A failure is recorded for a retry, and not raised.

        `listed` is the item as this request has just taken it from the server. Without it, it is listed first.
        """
        if self._common.settings.publish.edl:  # the disk is awake, and may have a list that no record knows
            self._common.store.seen.update(record.file.key, edl_recheck=True)
        try:
            if not (listed or (await self.checked(record.item.id))[0]):
                self._recheck(record.item.id)
                raise NotFound("The server did not list the item.")
        except ServerError as error:
            self._publisher.failed(record, str(error))
            return
        await self._publisher.publish(record.file.key)
        log_withheld(self._catalog.states.of_record(self._catalog.browse.get(record.file.key) or record))

    async def find_successor(self, left: Record) -> None:
        """An upgrade under a new name is a new item. An admin's decisions on the old one must follow it."""
        if not self._catalog.choices.has_decisions(left):
            return
        old, server = left.item, self._link.server
        others = (
            await server.episodes(old.series_id) if old.series_id else (await server.search(old.name, NAMESAKES))[1]
        )
        for item in await server.items(
            [one.id for one in others if (one.season, one.episode) == (old.season, old.episode)]
        ):
            self._take_successors(item, stored_too=True)

    def _take_successors(self, item: Item, stored_too: bool) -> None:
        for file in item.files:
            stored = self._catalog.record(file)
            for earlier in self._catalog.choices.forerunners(item, file) if stored_too or not stored else ():
                if earlier.gone_at is None:
                    self._recheck(earlier.item.id)
                # A file of the same size is probably only renamed, which its next scan will show.
                elif stored or earlier.file.signature.size != file.signature.size:
                    self._catalog.take_identity(item, file)

    async def _main_listing(self, item: Item) -> Item:
        """Jellyfin 10 lists each merged version as an episode. Where their cuts differ, it matters which is main."""
        own = item.file(item.id)
        if not (item.listed_at and item.series_id and own and other_cuts(item, own)):
            return item
        shown = [episode.id for episode in await self._link.server.episodes(item.series_id) if item.file(episode.id)]
        return item if not shown or item.id in shown else await self._link.server.item(shown[0]) or item
