"""Gives items their files. Listing sources can wake a server's disks, so routine look-ups do it only after a change."""

import time
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from cachetools import FIFOCache

from sidecar.model import Item, User
from sidecar.servers.http import Json, expected_shape
from sidecar.servers.replies import parse_item, with_versions
from sidecar.servers.tags import TAG_FIELDS, make_tag, other_version_ids

CHEAP_FIELDS = f"{TAG_FIELDS},DateCreated"
REMEMBERED = 20_000  # the home screens of several hundred users


class Listings:
    """`rows_by_id` takes ids and the fields to list. `version_ids` names the versions of an id that it cannot find."""

    def __init__(
        self,
        server: str,
        file_fields: str,
        rows_by_id: Callable[[Iterable[str], str], Awaitable[dict[str, Json]]],
        version_ids: Callable[[str, User | None], Awaitable[list[str]]],
    ) -> None:
        self._server, self._file_fields = server, file_fields
        self._rows_by_id, self._ask_version_ids = rows_by_id, version_ids
        self._remembered: FIFOCache[str, Item] = FIFOCache(REMEMBERED)
        self._version_ids: FIFOCache[str, list[str]] = FIFOCache(REMEMBERED)

    async def fresh(self, ids: Sequence[str]) -> dict[str, Item]:
        asked_at = time.monotonic()
        rows = await self._rows_by_id(ids, self._file_fields)
        items = self._parse(rows, asked_at)
        others = [file.version_id for item in items.values() for file in item.files if file.version_id != item.id]
        version_rows = await self._rows_by_id(others, TAG_FIELDS)
        items = {item_id: with_versions(item, rows[item_id], version_rows) for item_id, item in items.items()}
        for item in items.values():
            # A symlink's size can change before its tag does.
            if item.id in self._remembered and self._remembered[item.id].listed_at <= asked_at:
                self._remembered[item.id] = item
        return items

    async def change_tags(self, known: Mapping[str, str]) -> dict[str, str]:
        return await self._tags(known, await self._rows_by_id(list(known), TAG_FIELDS))

    async def look_up(self, ids: Sequence[str], user: User | None) -> dict[str, Item]:
        rows = await self._rows_by_id(ids, CHEAP_FIELDS)
        found = await self._with_files(rows)
        return found | await self._by_version([item_id for item_id in ids if item_id not in rows], user)

    async def complete(self, rows: Sequence[Json], user: User | None = None) -> list[Item]:
        """The items of a list that was asked for with `CHEAP_FIELDS`, in its order and with their files."""
        with expected_shape():
            by_id = {row["Id"]: row for row in rows}
        listed = self._parse(by_id, time.monotonic())
        found = await self._with_files(by_id)
        found |= await self._by_version([item_id for item_id in listed if item_id not in found], user)
        return [replace(found[key], played_at=item.played_at) for key, item in listed.items() if key in found]

    async def _with_files(self, rows: dict[str, Json]) -> dict[str, Item]:
        listed = self._parse(rows, time.monotonic())
        known = [self._remembered[item_id] for item_id in listed if item_id in self._remembered]
        tags = await self._tags({item.id: item.change_tag for item in known}, rows)
        # The files keep the time at which they were listed, since that is when they were seen.
        found = {
            old.id: replace(listed[old.id], files=old.files, change_tag=old.change_tag, listed_at=old.listed_at)
            for old in known
            if old.change_tag and old.change_tag == tags[old.id]
        }
        found |= await self.fresh([item_id for item_id in listed if item_id not in found])
        for item in found.values():
            if item.id not in self._remembered or self._remembered[item.id].listed_at <= item.listed_at:
                self._remembered[item.id] = item
        return found

    async def _by_version(self, ids: Sequence[str], user: User | None) -> dict[str, Item]:
        """Jellyfin 12 names a second version by an id that it then does not list. This finds that version's item."""
        found = {}
        for version_id in ids:
            if (versions := self._version_ids.get(version_id)) is None:
                versions = self._version_ids[version_id] = await self._ask_version_ids(version_id, user)
            for item in (await self.fresh([other for other in versions if other != version_id])).values():
                if named := [file for file in item.files if file.version_id == version_id]:
                    # First, since players start with the version that was named.
                    found[version_id] = replace(item, files=tuple(dict.fromkeys([*named, *item.files])))
            if versions and version_id not in found:
                self._version_ids.pop(version_id, None)
        return found

    async def _tags(self, known: Mapping[str, str], rows: dict[str, Json]) -> dict[str, str]:
        others = {item_id: other_version_ids(tag) for item_id, tag in known.items() if item_id in rows}
        version_rows = await self._rows_by_id([other for ids in others.values() for other in ids], TAG_FIELDS)
        return {one: known[one] and make_tag(rows[one], others[one], version_rows) for one in others}

    def _parse(self, rows: dict[str, Json], asked_at: float) -> dict[str, Item]:
        with expected_shape():
            items = [item for row in rows.values() if (item := parse_item(self._server, row))]
        return {item.id: replace(item, listed_at=asked_at) for item in items}
