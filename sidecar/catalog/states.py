"""Gathers each file's facts, and keeps the stored states and the remembered needs true to them."""

import asyncio
import hashlib
from dataclasses import replace
from typing import NamedTuple

from cachetools import FIFOCache
from pydantic import TypeAdapter

from sidecar.catalog.facts import Facts
from sidecar.catalog.needs import Need, need_of, standing_result, unreadable_wait
from sidecar.catalog.reach import Reach
from sidecar.catalog.series import SeriesCatalog
from sidecar.catalog.state import FileState, file_state
from sidecar.catalog.streams import is_stream_hash
from sidecar.config.rules import Rules
from sidecar.config.settings import Settings
from sidecar.detect.request import DETECTOR_VERSION
from sidecar.model import FileKey, Item, MediaFile, Record, ScanResult, SegmentType, Signature, Status
from sidecar.runtime.clock import Clock
from sidecar.store.rows import NOTICED
from sidecar.store.seen import Seen
from sidecar.store.store import Store

REMEMBERED = 20_000  # more than the demand that can stand at once
STORED_AT_ONCE = 20  # the event loop waits for these
BATCHES_WAITED_FOR = 50  # by a page
REACH = TypeAdapter(Reach)
STATE_VERSION = 5  # raise it when `file_state` changes, so that the stored states are worked out again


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
        # As last found, so that states and switches hold before a server answers.
        self._reaches = {name: REACH.validate_json(text) for name, text in store.servers.reaches().items()}
        self.leaving = False  # while the admin has all our markers taken away, a dry run stops only other writes
        self.configure(settings, rules)

    def configure(self, settings: Settings, rules: Rules) -> None:
        self.settings, self._rules, self._servers = settings, rules, {server.name for server in settings.servers}
        self._check_inputs()

    def of(self, item: Item, file: MediaFile, seen: Seen | None = None) -> FileState:
        """`seen` is for a file that is not stored."""
        facts = self._facts(item, file, self._store.files.get(file.key))
        return file_state(replace(facts, seen=seen) if seen else facts)

    def of_record(self, record: Record, withdrawing: bool = False) -> FileState:
        facts = replace(self._facts(record.listing, record.file, record), withdrawing=withdrawing)
        if withdrawing and self.leaving:
            facts = replace(facts, settings=facts.settings.model_copy(update={"dry_run": False}))
        return file_state(facts)

    def reach(self, server: str) -> Reach:
        return self._reaches.get(server) or Reach()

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
        seen, decided = self._store.seen.get(file.key), self._store.decisions.of(result.content_hash)
        facts = replace(facts, defers_to_others=False, seen=seen, decided=decided)
        return need_of(facts, standing_result(facts))

    def types_off(self, item: Item, file: MediaFile) -> dict[SegmentType, str]:
        """With the reason for each."""
        by_series = self._store.types_off.of(self._store.series.id_of(item), item)
        by_rules = self._rules.types_off(file, self.reach(item.server).libraries)
        return dict.fromkeys(by_series, "It is turned off for this series.") | by_rules

    def take_reach(self, server: str, reach: Reach) -> bool:
        """Gives whether it differs. Any file's markers can change when a plugin comes, goes or is turned off."""
        if reach == (before := self.reach(server)):
            return False
        self._reaches[server] = reach
        hiding = [
            {one.id: one.disabled_providers for one in both.libraries if one.disabled_providers}
            for both in (before, reach)
        ]
        with self._store.database.write():
            if before.running != reach.running or hiding[0] != hiding[1]:
                self._store.seen.recheck("server = ?", (server,))
            self._store.servers.remember_reach(server, REACH.dump_json(reach).decode())
            self._check_inputs()
        return True

    def forget(self, key: FileKey) -> None:
        self._stored_needs.pop(key, None)
        self._unstored_needs.pop(key, None)

    def forget_unstored(self) -> None:
        """No write marks a file that has no row, though a series' switches bind it."""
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
        self._stored_needs.clear()  # first, as the write below may fail
        self.forget_unstored()
        settings = self.settings
        rules = settings.publish, settings.types, settings.defers_to_others, settings.scan.budget_mb, settings.paths
        inputs = STATE_VERSION, DETECTOR_VERSION, sorted(self._servers), sorted(self._reaches.items()), rules
        self._store.files.mark_all_stale_unless(hashlib.sha256(repr(inputs).encode()).hexdigest())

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
        """What is stored about other content under the file's key counts only for the edits to review."""
        store, settings = self._store, self.settings
        off = self.types_off(item, file)
        # Kodi looks beside the path that it opens, which for a symlink is the link.
        video = self._rules.local_path(file.paths[0]) if settings.publish.edl else None
        facts = Facts(
            *(item, file, settings.publish, off, self._rules.byte_limit(file), settings.defers_to_others),
            reach=self.reach(item.server),
            edl_path=str(video.with_suffix(".edl")) if video else "",
        )
        if not record:
            return facts
        same = record.file.signature == file.signature
        content_hash, scan = (record.content_hash, record.scan) if same else ("", None)
        unsearched = not scan or any(one.status in (Status.COVERED, Status.OUT_OF_BYTES) for one in scan.result.types)
        imported = store.imported.of(content_hash) if content_hash and unsearched else None
        facts = replace(
            facts,
            imported=imported.result if imported else None,
            decided=store.decisions.of(content_hash),
            earlier=store.decisions.earlier(record),
            seen=store.seen.get(file.key),
            complaints=store.complaints.of(content_hash),
            gone=item.server not in self._servers or (record.gone_at is not None and not item.listed_at),
            was_replaced=record.replaced or not same,
            is_stream=is_stream_hash(content_hash),
        )
        if scan and scan.result.unreadable:
            wait = unreadable_wait(store.scans.times_unreadable(file))
            facts = replace(facts, retry_due=self._clock.now() >= scan.finished_at + wait)
        return self._scanned(facts, scan.result if scan else None) if scan or imported else facts

    def _scanned(self, facts: Facts, scan: ScanResult | None) -> Facts:
        result = scan or facts.imported or ScanResult()
        new_opening = self.settings.publish.play_new_opening_once and self._series.has_new_opening(facts.item, result)
        series = self._series.facts(facts.item, facts.file, result, facts.byte_limit)
        return replace(facts, scan=scan, series=series, new_opening=new_opening)
