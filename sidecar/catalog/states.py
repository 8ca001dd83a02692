"""Gathers each file's facts, and keeps the stored states and the remembered needs true to them."""

import asyncio
import hashlib
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from cachetools import FIFOCache

from sidecar.catalog.facts import Facts
from sidecar.catalog.needs import Need, need_of, standing_result, unreadable_wait
from sidecar.catalog.series import SeriesCatalog
from sidecar.catalog.state import FileState, file_state
from sidecar.catalog.streams import is_stream_hash
from sidecar.config.rules import Rules
from sidecar.config.settings import Settings
from sidecar.detect.request import DETECTOR_VERSION
from sidecar.model import FileKey, Item, Library, MediaFile, Record, ScanResult, SegmentType, Signature, Status
from sidecar.runtime.clock import Clock
from sidecar.store.files import NOTICED
from sidecar.store.store import Store

REMEMBERED = 20_000  # more than the demand that can stand at once
STORED_AT_ONCE = 20  # the event loop waits for these
BATCHES_WAITED_FOR = 50  # by a page
STATE_VERSION = 1  # raise it when `file_state` changes, so that the stored states are worked out again


class RememberedNeed(NamedTuple):
    signature: Signature
    series_id: str
    subtitles_tag: str
    need: Need


class States:
    def __init__(self, store: Store, series: SeriesCatalog, settings: Settings, rules: Rules, clock: Clock) -> None:
        self._store, self._series, self._clock = store, series, clock
        # Pending demand asks at every poll, and the answer hardly ever changes.
        self._stored_needs: FIFOCache[FileKey, RememberedNeed] = FIFOCache(REMEMBERED)
        self._unstored_needs: FIFOCache[FileKey, RememberedNeed] = FIFOCache(REMEMBERED)
        store.database.before_commit = self._take_changes
        self._libraries = store.servers.libraries()  # as last listed, so that switches hold before a server answers
        self.configure(settings, rules)

    def configure(self, settings: Settings, rules: Rules) -> None:
        self._settings, self._rules, self._servers = settings, rules, {server.name for server in settings.servers}
        self._stored_needs.clear()  # first, as the write below may fail
        self.forget_unstored()
        self._check_inputs()

    def of(self, item: Item, file: MediaFile) -> FileState:
        return file_state(self._facts(item, file, self._store.files.get(file.key)))

    def of_record(self, record: Record) -> FileState:
        return file_state(self._facts(record.listing, record.file, record))

    def need(self, item: Item, file: MediaFile) -> Need:
        known = self._stored_needs.get(file.key) or self._unstored_needs.get(file.key)
        listed = file.signature, item.series_id, file.subtitles_tag
        if known and (known.signature, known.series_id, known.subtitles_tag) == listed:
            return known.need
        record = self._store.files.get(file.key)
        facts = self._facts(item, file, record)
        need = need_of(facts, standing_result(facts))
        if not (facts.scan and facts.scan.unreadable):  # that need changes with time alone
            needs = self._stored_needs if record else self._unstored_needs
            needs[file.key] = RememberedNeed(*listed, need)
        return need

    def need_with(self, item: Item, file: MediaFile, result: ScanResult) -> Need:
        """What the file would need if this were its scan."""
        facts = self._scanned(self._facts(item, file, None), result)
        facts = replace(facts, defers_to_others=False)
        return need_of(facts, standing_result(facts))

    def types_off(self, item: Item, file: MediaFile) -> dict[SegmentType, str]:
        """With the reason for each."""
        by_series = dict.fromkeys(self._store.types_off.of(item), "It is turned off for this series.")
        return by_series | self._rules.types_off(file, self._libraries.get(item.server, ()))

    def take_libraries(self, server: str, libraries: Sequence[Library]) -> None:
        libraries = [replace(library, disabled_providers=()) for library in libraries]
        if any(names for _, names in self._settings.types.off_in) and libraries != self._libraries.get(server):
            self._libraries[server] = libraries
            self._store.servers.remember_libraries(server, libraries)
            self._check_inputs()

    def forget(self, key: FileKey) -> None:
        self._stored_needs.pop(key, None)
        self._unstored_needs.pop(key, None)

    def forget_unstored(self) -> None:
        """No trigger marks a file that has no row, though a series' switches bind it."""
        self._unstored_needs.clear()

    async def catch_up(self) -> bool:
        """Stores the states that commits have left stale, another process's too. False if many are still stale."""
        for _ in range(BATCHES_WAITED_FOR):
            if not (keys := self._store.files.stale(NOTICED, STORED_AT_ONCE)):
                return True
            with self._store.database.write():
                self._store_states(keys)
            await asyncio.sleep(0)
        return False

    def _check_inputs(self) -> None:
        """Every state is worked out again when what it depends on outside the files' rows has changed."""
        settings = self._settings
        limits = settings.scan.budget_mb, [(rule.server_path, rule.daily_budget_mb) for rule in settings.paths]
        rules = settings.publish, settings.types, settings.defers_to_others, limits
        inputs = STATE_VERSION, DETECTOR_VERSION, sorted(self._servers), sorted(self._libraries.items()), rules
        self._store.files.mark_all_stale_unless(hashlib.sha256(repr(inputs).encode()).hexdigest())
        self._stored_needs.clear()
        self.forget_unstored()

    def _take_changes(self) -> None:
        keys = self._store.files.notice_changes()
        for key in keys:
            self.forget(key)
        self._store_states(keys[:STORED_AT_ONCE])

    def _store_states(self, keys: list[FileKey]) -> None:
        for record in filter(None, map(self._store.files.get, keys)):
            self.forget(record.file.key)
            self._store.files.set_state(record.file.key, self.of_record(record).stored)

    def _facts(self, item: Item, file: MediaFile, record: Record | None) -> Facts:
        """What is stored about other content under the file's key counts only for its held edits."""
        store, settings = self._store, self._settings
        off = self.types_off(item, file)
        facts = Facts(item, file, settings.publish, off, self._rules.byte_limit(file), settings.defers_to_others)
        if not record:
            return facts
        same = record.file.signature == file.signature
        content_hash, scan = (record.content_hash, record.scan) if same else ("", None)
        unsearched = not scan or any(one.status in (Status.COVERED, Status.OUT_OF_BYTES) for one in scan.result.types)
        imported = store.imported.of(content_hash) if content_hash and unsearched else None
        facts = replace(
            facts,
            imported=imported.result if imported else None,
            edits={edit.type: edit for edit in store.edits.of(content_hash)},
            held=store.edits.held(record),
            adopted=store.adopted.of(content_hash),
            replaced=store.overrides.replaced(record),
            publication=store.publications.get(file.key),
            complaints=store.complaints.of(content_hash),
            gone=item.server not in self._servers or (record.gone_at is not None and not item.listed_at),
            was_replaced=not scan and store.scans.latest(file.key) is not None,
            is_stream=is_stream_hash(content_hash),
        )
        if scan and scan.result.unreadable:
            wait = unreadable_wait(store.scans.times_unreadable(file))
            facts = replace(facts, retry_due=self._clock.now() >= scan.finished_at + wait)
        return self._scanned(facts, scan.result if scan else None) if scan or imported else facts

    def _scanned(self, facts: Facts, scan: ScanResult | None) -> Facts:
        result = scan or facts.imported or ScanResult()
        new_opening = self._settings.publish.play_new_opening_once and self._series.has_new_opening(facts.item, result)
        series = self._series.facts(facts.item, facts.file, result, facts.byte_limit)
        return replace(facts, scan=scan, series=series, new_opening=new_opening)
