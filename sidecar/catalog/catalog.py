"""Takes servers' listings and workers' results. Nothing else links a file to its content, or unlinks it."""

import time
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from cachetools import FIFOCache

from sidecar.catalog.choices import Choices
from sidecar.catalog.complaints import ComplaintCatalog
from sidecar.catalog.matching import alike
from sidecar.catalog.needs import Need
from sidecar.catalog.series import SeriesCatalog
from sidecar.catalog.states import REMEMBERED, States
from sidecar.config.rules import Rules
from sidecar.config.settings import Settings
from sidecar.model import FileKey, Item, Marker, MediaFile, Record, Scan, ScanResult, SegmentType, Signature
from sidecar.runtime.clock import Clock
from sidecar.store.browse import Browse
from sidecar.store.rows import file_row
from sidecar.store.store import Store


class LatestListing(NamedTuple):
    listed_at: float
    signature: Signature | None  # None once a read has shown the listing to be wrong


class Catalog:
    def __init__(self, store: Store, settings: Settings, rules: Rules, clock: Clock) -> None:
        self._store, self._files, self._clock = store, store.files, clock
        self.browse = Browse(store.database)
        self.series = SeriesCatalog(store, on_switch=lambda: self.states.forget_unstored())
        self.states = States(store, self.series, settings, rules, clock)
        self.choices = Choices(store, self.browse, clock)
        self.complaints = ComplaintCatalog(store, self.browse, self.states, clock)
        # Replies overtake each other, so a listing counts only if none that was asked for later has been seen.
        self._latest: FIFOCache[FileKey, LatestListing] = FIFOCache(REMEMBERED)

    def record(self, file: MediaFile) -> Record | None:
        """What is stored about the file as it is listed here. What is stored about other content does not count."""
        record = self._files.get(file.key)
        return record if record and record.file.signature == file.signature else None

    def needs(self, item: Item, file: MediaFile) -> Need:
        return self.states.need(item, file)

    def wanted_types(self, item: Item, file: MediaFile) -> frozenset[SegmentType]:
        return SegmentType.of(item.kind).difference(self.states.types_off(item, file))

    def possible_matches(self, item: Item, file: MediaFile) -> list[ScanResult]:
        """Results for content of this size that add to what is known, best first. The content hash decides."""
        newest: dict[str, ScanResult] = {}  # an older result for the same content may be one that was put right
        for result in self._trusted_results(file):
            newest.setdefault(result.content_hash, result)
        left = {result: self.states.need_with(item, file, result).scan for result in newest.values()}
        due = self.needs(item, file).scan
        # An older detector's result leaves as much to scan, but its markers and its edits are better than none.
        unscanned = not ((record := self.record(file)) and record.scan)
        useful = (result for result in left if left[result] < due or (unscanned and due))
        return sorted(useful, key=lambda result: len(left[result]))

    def may_have_edits(self, file: MediaFile) -> bool:
        """Whether its content is unknown, and could be some that an admin has edited."""
        record = self.record(file)
        return not (record and record.content_hash) and self._store.decisions.any_of_size(file.signature.size)

    def was_known(self, item: Item, file: MediaFile) -> bool:
        """Whether it is unread, and may be a known file that was moved or touched, or has taken one's place."""
        if self.possible_matches(item, file) or self.may_have_edits(file):
            return True
        if record := self.record(file):
            return record.replaced and not record.scan
        others = self._files.in_place_of(self._store.series.id_of(item), item)
        return any(one.scan and one.scan.result.segments and not item.file(one.file.key.source_id) for one in others)

    def take_listing(self, item: Item, file: MediaFile) -> None:
        """Brings a stored file up to date, and unlinks its scan if it has changed. It adds no file."""
        known = self._files.get(file.key)
        if not (self._note_listing(item, file) and known):
            return
        if known.gone_at is None and file_row(known.listing, known.file) == file_row(item, file):
            return
        with self._store.database.write():
            self._files.put(item, file, self._store.series.add(item))
            if known.file.signature != file.signature:
                self._set_content(known, "")
                self._files.update(file.key, replaced=True)
            elif known.content_hash and (record := self._files.get(file.key)):
                self.series.join_by_content(record, [known])
                # Emby has no file tag, so other bytes of the same size show only in that it has saved the item.
                if file.signature.tag == file.path and known.item.change_tag not in ("", item.change_tag):
                    self._store.seen.update(file.key, unverified=True)

    def take_identity(self, item: Item, file: MediaFile, content_hash: str = "") -> Record | None:
        """Stores a file before any scan, with its hash if that is known. None if it has changed since this listing."""
        with self._store.database.write():
            if record := self._admit(item, file):
                self._set_content(record, content_hash or record.content_hash, record.scan)
        return record and self._files.get(file.key)

    def take_scan(self, item: Item, file: MediaFile, scan: Scan) -> Scan | None:
        """The one transaction of a completed scan. None if the file has changed since this listing."""
        with self._store.database.write():
            if not (record := self._admit(item, file)):
                return None
            # A scan that could not even read the hash says nothing about which content this is.
            same_content = scan.result.content_hash in ("", record.content_hash)
            earlier = replace(record.scan.result if record.scan else ScanResult(), content_hash=record.content_hash)
            result = (earlier if same_content else ScanResult()).updated_by(scan.result)
            scan = self._store.scans.add(replace(scan, result=result))
            self._set_content(record, result.content_hash, scan)
            if self.states.settings.publish.play_new_opening_once and item.series_id:
                self._files.mark_season_stale(record.series, item.season)
        return scan

    def take_markers(self, record: Record, markers: Sequence[Marker], asked: Collection[str]) -> None:
        """What a read of the server showed. `asked` names the plugins that said what they hold."""
        if (before := self._store.seen.get(record.file.key)).markers == tuple(markers):
            return
        old, new = ([one for one in rows if one.stamped and not one.hidden] for rows in (before.markers or (), markers))
        changed_at = before.changed_at if before.markers is None or alike(old, new) else self._clock.now()
        with self._store.database.write():
            self.choices.follow(record, before.markers or (), markers, asked)
            self._store.seen.update(record.file.key, markers=tuple(markers), changed_at=changed_at)

    def content_changed(self, key: FileKey) -> None:
        """A read has shown that the bytes are not those that were scanned, whatever the server lists."""
        self._latest[key] = LatestListing(time.monotonic(), None)
        if record := self._files.get(key):
            with self._store.database.write():
                self._set_content(record, "")

    def has_left(self, record: Record) -> None:
        with self._store.database.write():
            self._files.update(record.file.key, gone_at=self._clock.now())
            self.choices.depart(record)

    def retire(self, record: Record) -> None:
        self._files.update(record.file.key, retired=1)

    def shift_gone_dates(self, seconds: float) -> None:
        self._files.shift_gone_dates(seconds)

    def delete(self, record: Record) -> None:
        with self._store.database.write():
            self._files.delete(record.file.key)
            self._store.themes.delete_if_unused(record.series)
        self.states.forget(record.file.key)

    def _trusted_results(self, file: MediaFile) -> list[ScanResult]:
        """The hash covers only a file's two ends, so it cannot show that a hole in the middle has been filled."""
        size, last = file.signature.size, self._store.scans.latest(file.key)
        scans = self._store.scans.of_size(size)
        results = [one.result for one in scans if one.signature.tag == file.signature.tag or not one.result.met_damage]
        imports = () if last and last.result.met_damage else self._store.imported.of_size(size)
        return results + [entry.result for entry in imports if not entry.result.unreadable]

    def _note_listing(self, item: Item, file: MediaFile) -> bool:
        """False if a later listing is already known."""
        if item.listed_at < self._latest.get(file.key, LatestListing(0.0, None)).listed_at or not item.listed_at:
            return False
        self._latest[file.key] = LatestListing(item.listed_at, file.signature)
        return True

    def _admit(self, item: Item, file: MediaFile) -> Record | None:
        """The file's record, which is added if there is none. None if a later listing shows other content."""
        self.take_listing(item, file)
        if file.key in self._latest and self._latest[file.key].signature != file.signature:
            return None
        if not self._files.get(file.key):
            self._files.put(item, file, self._store.series.add(item))
        return self.record(file)

    def _set_content(self, before: Record, content_hash: str, scan: Scan | None = None) -> None:
        """Runs within a transaction. An empty hash says that the content is not known."""
        key, changed = before.file.key, before.content_hash != content_hash
        replaced = before.replaced or bool(before.content_hash and changed) or bool(before.scan and not scan)
        self._files.update(key, content_hash=content_hash, scan_id=scan and scan.id, replaced=replaced)
        if before.content_hash and changed:
            self._store.seen.update(key, to_restore=(), unverified=False)
            self.choices.depart(before)
        if content_hash and (record := self._files.get(key)):
            self.series.join_by_content(record, self.browse.with_content(content_hash))
            if self._store.types_off.meet(record):
                self.states.forget_unstored()
            self.choices.carry_over(record)
