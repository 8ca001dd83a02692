"""Records decisions, keeps copies true to their providers, and carries decisions from an old file to a new one."""

from collections.abc import Collection, Iterator, Sequence

from sidecar.catalog.matching import spans_of
from sidecar.model import Item, Marker, MediaFile, Record, ScanResult, SegmentType
from sidecar.runtime.clock import Clock
from sidecar.store.browse import Browse
from sidecar.store.decisions import SAME_FILM, Actor, Choice, Decision, Question, decision
from sidecar.store.store import Store

SAME_RUNTIME = 0.25  # remuxing moves the end by a frame or two
SAME_TIME = 1.0  # two scans of one cut put a boundary this close together


class Choices:
    def __init__(self, store: Store, browse: Browse, clock: Clock) -> None:
        self._store, self._decisions, self._browse, self._clock = store, store.decisions, browse, clock

    def decide(self, record: Record, rows: Sequence[Decision], actor: Actor = Actor.ADMIN) -> None:
        """One press. Where it ends a replacement, each file with this content is to get the removed markers back."""
        if not rows:
            return
        with self._store.database.write():
            removed = self._decisions.of(record.content_hash).replaced
            content = record.content_hash, record.file.signature.size, record.item.title
            self._decisions.add(content, rows, actor, self._clock.now())
            ended = [row.type for row in rows if row.question is Question.OWNER and row.choice is not Choice.OURS]
            if back := [Marker(kind, *span) for kind in ended if kind for span in removed.get(kind, ())]:
                for copy in self._browse.with_content(record.content_hash):
                    self.restore(copy, back)

    def restore(self, record: Record, markers: Sequence[Marker]) -> None:
        """The file's server must have these markers of other providers when the next publishing is over."""
        earlier = self._store.seen.get(record.file.key).to_restore
        markers = [Marker(one.type, one.start, one.end) for one in markers]
        self._store.seen.update(record.file.key, to_restore=tuple(dict.fromkeys((*earlier, *markers))))

    def keep_before_removal(self, record: Record, theirs: Sequence[Marker]) -> None:
        """Nothing that we did not write is removed until a decision holds a copy of it."""
        kept, rows = self._decisions.of(record.content_hash).replaced, []
        for kind in {marker.type for marker in theirs if marker.type}:
            old, new = kept.get(kind, ()), spans_of(theirs, kind, record.file.signature.runtime)
            if not set(new) <= set(old):
                apart = [one for one in old if not any(start < one[1] and one[0] < end for start, end in new)]
                rows.append(decision(kind, Choice.OURS, tuple(sorted([*apart, *new]))))
        self.decide(record, rows, Actor.SIDECAR)

    def follow(self, record: Record, before: Sequence[Marker], now: Sequence[Marker], asked: Collection[str]) -> None:
        """Corrects or ends the copies whose provider has changed its marker. `asked` names the plugins that answered.

        A marker that has gone counts as deleted only if its plugin is still there to say so.
        """
        decided, runtime, rows = self._decisions.of(record.content_hash), record.file.signature.runtime, []
        for kind in decided.copies.keys() - decided.replaced.keys():
            old, new = ([one for one in rows if one.type is kind and not one.stamped] for rows in (before, now))
            if old == new or any(one.hidden for one in new) or any(one.holder not in ("", *asked) for one in old):
                continue
            traced = any(one.holder for one in (*old, *new))
            continued = new and spans_of(old, kind, runtime) == decided.copies[kind]
            if (traced or continued) and (spans := spans_of(new, kind, runtime)) != decided.copies[kind]:
                rows.append(decision(kind, Choice.COPY, spans))
        self.decide(record, rows, Actor.SIDECAR)

    def has_decisions(self, record: Record) -> bool:
        """An admin's, about its content or the content before it."""
        both = self._decisions.of(record.content_hash), self._decisions.earlier(record)
        return any(decided.edits or decided.replaced for decided in both)

    def forerunners(self, item: Item, file: MediaFile) -> list[Record]:
        """Other files with decisions, which this one inherits once they have left."""
        runtime = file.signature.runtime
        return [
            record
            for record in self._store.files.in_place_of(self._store.series.id_of(item), item)
            if not (item.file(record.file.key.source_id) or record.listing.file(file.key.source_id))
            if item.series_id or abs(record.file.signature.runtime - runtime) <= SAME_FILM * runtime
            if self.has_decisions(record)
        ]

    def depart(self, record: Record) -> None:
        """The record's content has left its place. Runs within a transaction."""
        if self._decisions.of(record.content_hash).rows:
            self._decisions.note_departure(record)
            for heir in self._store.files.in_place_of(record.series, record.item):
                self._store.files.update(heir.file.key)
                self.carry_over(heir)

    def carry_over(self, record: Record) -> None:
        """Keeps the edits of the content before this one, where the two are the same cut."""
        if record.scan and record.content_hash and record.gone_at is None:
            self.decide(record, list(self._fitting(record, record.scan.result)), Actor.SIDECAR)

    def _fitting(self, record: Record, result: ScanResult) -> Iterator[Decision]:
        for kind, edit in self._decisions.earlier(record).edits.items():
            old = (scan.result for scan in self._store.scans.of_size(edit.size))
            earlier = next((one for one in old if one.content_hash == edit.content_hash), ScanResult())
            answered = self._decisions.of(record.content_hash).answer(kind, Question.TIMES)
            if not answered and _is_same_cut(earlier, result, kind):
                yield edit


def _is_same_cut(old: ScanResult, new: ScanResult, edited: SegmentType) -> bool:
    """The runtime alone is no proof. Each type that both scans found must agree, and there must be one."""
    old_types, new_types = ({segment.type for segment in result.segments} for result in (old, new))
    if not (both := old_types & new_types) or edited in old_types - new_types:
        return False
    before, after = ([one for one in result.segments if one.type in both] for result in (old, new))
    return (
        max(abs(old.duration - new.duration), abs(old.first_timestamp - new.first_timestamp)) <= SAME_RUNTIME
        and [one.type for one in before] == [one.type for one in after]
        and all(
            max(abs(a.start - b.start), abs(a.end - b.end)) <= SAME_TIME for a, b in zip(before, after, strict=True)
        )
    )
