"""Takes servers' listings and workers' results. Nothing else links a file to its content, or unlinks it."""

import time
from dataclasses import replace
from typing import NamedTuple

from cachetools import FIFOCache

from sidecar.catalog.complaints import ComplaintCatalog
from sidecar.catalog.needs import Need
from sidecar.catalog.series import SeriesCatalog
from sidecar.catalog.states import REMEMBERED, States
from sidecar.catalog.succession import Succession
from sidecar.config.rules import Rules
from sidecar.config.settings import Settings
from sidecar.model import FileKey, Item, MediaFile, Record, Scan, ScanResult, SegmentType, Signature
from sidecar.runtime.clock import Clock
from sidecar.store.browse import Browse
from sidecar.store.rows import file_row
from sidecar.store.store import Store


class LatestListing(NamedTuple):
    listed_at: float
    signature: Signature | None  # None once a read has shown the listing to be wrong


class Catalog:
    def __init__(self, store: Store, settings: Settings, rules: Rules, clock: Clock) -> None:
        self._store, self._files = store, store.files
        self._openings_play_once = settings.publish.play_new_opening_once
        self.browse = Browse(store.database)
        self.series = SeriesCatalog(store, on_switch=lambda: self.states.forget_unstored())
        self.states = States(store, self.series, settings, rules, clock)
        self.succession = Succession(store, clock)
        self.complaints = ComplaintCatalog(store, self.browse, self.states, clock)
        # Replies overtake each other, so a listing counts only if none that was asked for later has been seen.
        self._latest: FIFOCache[FileKey, LatestListing] = FIFOCache(REMEMBERED)

    def configure(self, settings: Settings, rules: Rules) -> None:
        self._openings_play_once = settings.publish.play_new_opening_once
        self.states.configure(settings, rules)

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
        return not (record and record.content_hash) and self._store.lineage.any_decided(file.signature.size)

    def take_listing(self, item: Item, file: MediaFile) -> None:
        """Brings a stored file up to date, and unlinks its scan if it has changed. It adds no file."""
        known = self._files.get(file.key)
        if not (self._note_listing(item, file) and known):
            return
        if known.gone_at is None and file_row(known.listing, known.file) == file_row(item, file):
            return
        with self._store.database.write():
            earlier_series = self._files.series_of(file.key)
            self._files.put(item, file, self._store.series.add(item))
            if known.file.signature != file.signature:
                self._set_content(known, "")
            elif known.content_hash and (record := self._files.get(file.key)):
                self.series.join_by_content(record, [(known, earlier_series)])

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
            if self._openings_play_once and item.series_id:
                self._files.mark_season_stale(self._files.series_of(file.key), item.season)
        return scan

    def content_changed(self, key: FileKey) -> None:
        """A read has shown that the bytes are not those that were scanned, whatever the server lists."""
        self._latest[key] = LatestListing(time.monotonic(), None)
        if record := self._files.get(key):
            with self._store.database.write():
                self._set_content(record, "")

    def has_left(self, record: Record, now: float) -> None:
        with self._store.database.write():
            self._files.update(record.file.key, gone_at=now)
            for copy in self._copies(record):
                self.succession.take_over(copy, self._copies(copy))

    def retire(self, record: Record) -> None:
        self._files.update(record.file.key, retired=1)

    def delete(self, record: Record) -> None:
        with self._store.database.write():
            series = self._files.series_of(record.file.key)
            self._files.delete(record.file.key)
            self._store.themes.delete_if_unused(series)
        self.states.forget(record.file.key)

    def shift_gone_dates(self, seconds: float) -> None:
        """Keeps a jump of the clock from counting as time that an item was away."""
        self._files.shift_gone_dates(seconds)

    def _trusted_results(self, file: MediaFile) -> list[ScanResult]:
        """The hash covers only a file's two ends, so it cannot show that the middle was written after a scan.

        Jellyfin's tag follows the date of the last write. Emby has none, and its path stands in for it.
        """
        size, tag, last = file.signature.size, file.signature.tag, self._store.scans.latest(file.key)
        dated = tag != file.path
        written = dated and last is not None and last.signature.size == size and last.signature.tag != tag
        results = [
            scan.result
            for scan in self._store.scans.of_size(size)
            if scan.signature.tag == tag or not (written or (dated and scan.key.server == file.key.server))
        ]
        imports = (entry.result for entry in self._store.imported.of_size(size) if not written)
        return results + [result for result in imports if result.types and not result.unreadable]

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

    def _copies(self, record: Record) -> list[Record]:
        same = self.browse.with_content(record.content_hash) if record.content_hash else []
        return [copy for copy in same if copy.file.key != record.file.key]

    def _set_content(self, before: Record, content_hash: str, scan: Scan | None = None) -> None:
        """Runs within a transaction. An empty hash says that the content is not known."""
        key = before.file.key
        if before.content_hash not in ("", content_hash):
            self._store.lineage.add(key, key)
        self._files.update(key, content_hash=content_hash, scan_id=scan.id if scan else None)
        if record := self._files.get(key):
            copies = self._copies(record)
            self.series.join_by_content(record, [(copy, self._files.series_of(copy.file.key)) for copy in copies])
            self.succession.take_over(record, copies)
