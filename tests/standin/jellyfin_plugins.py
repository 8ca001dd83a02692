"""Jellyfin's other marker plugins: Intro Skipper, MediaSegments API and Chapter Segments Provider."""

from functools import cached_property

from sidecar.demo.standin.jellyfin_bridge import SegmentPlugin, core_type, segment_json
from sidecar.demo.standin.library import SEGMENT_TYPES
from sidecar.demo.standin.records import TICKS_PER_SECOND, Item, Segment, locked, ticks
from sidecar.demo.standin.wire import Call, Json, Refusal, Reply, Route, guid
from tests.standin.kinds import Dialect, PluginKind

MODES = {"Intro": "Introduction", "Outro": "Credits"}  # Intro Skipper's own names, where they differ


class IntroSkipper(SegmentPlugin):
    """Behaviours B to D. They report one version, since a real one does not tell them apart."""

    name, id, version = "Intro Skipper", "c83d86bba1e04c35a113e2101cf4ee6b", "1.10.11.9"
    # While False, writes are stored but not shown (D answers 202); `Library.restore_markers` shows them later.
    update_media_segments = True
    kind: PluginKind  # set as it is installed

    @cached_property
    def stored(self) -> dict[str, list[Segment]]:
        return {}

    @cached_property
    def suppressed(self) -> dict[str, list[Segment]]:
        """Its own findings that were deleted, by item id. Only builds that list rows keep them."""
        return {}

    @cached_property
    def _analysed(self) -> set[str]:
        """Ids of the rows that are its own findings."""
        return set()

    @property
    def _adds(self) -> bool:
        return self.kind is PluginKind.INTRO_SKIPPER_D

    @property
    def _lists(self) -> bool:
        return self.kind in (PluginKind.INTRO_SKIPPER_CD, PluginKind.INTRO_SKIPPER_D)

    def routes(self) -> list[Route]:
        listing = [
            Route("GET", "/Episode/{}/Segments", self._list),
            Route("POST", "/Episode/{}/Segments/{}/Restore", self._restore, "writes"),
        ]
        return [
            Route("GET", "/MediaSegmentsApi", lambda call: {"version": self.version}),
            Route("POST", "/MediaSegmentsApi/{}", self._write, "writes"),
            Route("DELETE", "/MediaSegmentsApi/{}", self._delete, "writes"),
            *(listing if self._lists else [Route("GET", "/Episode/{}/Timestamps", self._timestamps)]),
        ]

    def _timestamps(self, call: Call, item_id: str) -> Json:
        """One row a type, in seconds, with no sign of who wrote it."""
        rows = {row.type: row for row in self.stored.get(self.item(item_id).id, [])}
        return {
            MODES.get(type, type): {
                "Start": rows[type].start / TICKS_PER_SECOND if type in rows else 0,
                "End": rows[type].end / TICKS_PER_SECOND if type in rows else 0,
                "Valid": type in rows,
            }
            for type in SEGMENT_TYPES.values()
        }

    def _list(self, call: Call, item_id: str) -> list[Json]:
        item = self.item(item_id)
        deleted = self.suppressed.get(item.id, []) if call.flag("includeSuppressed") else []
        return [
            {
                "Id": row.id,
                "Type": MODES.get(row.type, row.type),
                "Start": row.start / TICKS_PER_SECOND,
                "End": row.end / TICKS_PER_SECOND,
                "Source": "Chromaprint" if row.id in self._analysed else "User",
                "Suppressed": row in deleted,
            }
            for row in (*self.stored.get(item.id, []), *deleted)
        ]

    def publish(self, item: Item) -> None:
        if self.update_media_segments:
            self.show(item, self.stored.get(item.id, []))

    def file_replaced(self, item: Item) -> None:
        """Its own findings go. Rows that were written to it count as a user's, and stay."""
        if item.id in self.stored and self._lists:
            self.stored[item.id] = [row for row in self.stored[item.id] if row.id not in self._analysed]

    @locked
    def analyse(self, item: Item, type: str, start: float, end: float) -> None:
        """Its own analysis finds an "intro" or "credits", and keeps it unless a written row stands in the way."""
        found = Segment(SEGMENT_TYPES[type], ticks(start), ticks(end), self.name)
        rows = self.stored.get(item.id, [])
        written = [row for row in rows if row.type == found.type and row.id not in self._analysed]
        if self.kind in (PluginKind.INTRO_SKIPPER_C, PluginKind.INTRO_SKIPPER_C_WIPING) and written:
            return
        if self._lists and any(row.start < found.end and found.start < row.end for row in written):
            return
        self._analysed.add(found.id)
        self.store(item, found, beside=self._lists)
        self.publish(item)

    @locked
    def move(self, item: Item, type: str, end: float) -> None:
        """Someone changes a row's end in the plugin's own editor."""
        (row,) = (row for row in self.stored[item.id] if row.type == SEGMENT_TYPES[type])
        row.end = ticks(end)
        self.publish(item)

    def store(self, item: Item, new: Segment, beside: bool = False) -> None:
        """A row with the same range, deleted or not, gives way to the new one."""
        for rows in (self.stored.setdefault(item.id, []), self.suppressed.setdefault(item.id, [])):
            rows[:] = [row for row in rows if (row.type, row.start, row.end) != (new.type, new.start, new.end)]
        self._drop(item, [] if beside else [row for row in self.stored[item.id] if row.type == new.type])
        self.stored[item.id].append(new)

    def _drop(self, item: Item, doomed: list[Segment]) -> None:
        self.stored[item.id] = [row for row in self.stored.get(item.id, []) if row not in doomed]
        if self._lists:
            self.suppressed.setdefault(item.id, []).extend(row for row in doomed if row.id in self._analysed)

    def _write(self, call: Call, item_id: str) -> Reply:
        call.required("providerId")
        item, row = self.item(item_id), self.segment(call.json())
        if self._lists and (row.type == "Unknown" or not 0 <= row.start < row.end):
            raise Refusal(400, "Bad range or type.")
        if not self._lists:
            row.start, row.end = one_tick_short(row.start), one_tick_short(row.end)
        self.store(item, row, beside=self._adds)
        if self.kind is PluginKind.INTRO_SKIPPER_C_WIPING:
            item.segments = [other for other in item.segments if other.type != row.type]
        if self.kind is PluginKind.INTRO_SKIPPER_B:
            # It has Jellyfin delete all the item's rows and ask every provider again, except the one for chapters.
            item.segments = []
            for plugin in self.library.active_plugins():
                if not isinstance(plugin, ChapterSegments):
                    plugin.publish(item)
        self.publish(item)
        return Reply(202 if self._lists and not self.update_media_segments else 200)

    def _delete(self, call: Call, segment_id: str) -> Reply:
        item, type, row_id = self.item(call.required("itemId")), core_type(call.required("type")), guid(segment_id)
        rows = self.stored.get(item.id, [])
        if self._lists:
            target = next((row for row in (*item.segments, *rows) if row.id == row_id), None)
            if target is None or target.type != type:
                raise Refusal(400 if target else 404)
        self._drop(item, [row for row in rows if (row.id == row_id if self._lists else row.type == type)])
        item.segments = [row for row in item.segments if row.id != row_id]
        return Reply()

    def _restore(self, call: Call, item_id: str, segment_id: str) -> Reply:
        item = self.item(item_id)
        if not (row := next((row for row in self.suppressed.get(item.id, []) if row.id == guid(segment_id)), None)):
            raise Refusal(404)
        self.suppressed[item.id].remove(row)
        self.stored.setdefault(item.id, []).append(row)
        self.publish(item)
        return Reply()


def one_tick_short(at: int) -> int:
    """Floating-point seconds can lose a tick. Here they always do, unless the time is a whole second."""
    return at - 1 if at % TICKS_PER_SECOND else at


class ChapterSegments(SegmentPlugin):
    """It makes its rows anew each time that the providers run."""

    name, id, version = "Chapter Segments Provider", "698b6f3314ca49b59d79fc3c0ab941f5", "3.0.0.0"

    @cached_property
    def _chapters(self) -> dict[str, list[tuple[str, int, int]]]:
        return {}

    def routes(self) -> list[Route]:
        return []

    @locked
    def analyse(self, item: Item, type: str, start: float, end: float) -> None:
        """The file has a chapter that is named as an "intro" or "credits"."""
        self._chapters.setdefault(item.id, []).append((SEGMENT_TYPES[type], ticks(start), ticks(end)))
        self.publish(item)

    def publish(self, item: Item) -> None:
        if not (self.library.dialect is Dialect.JELLYFIN_10_10 and item.segments):  # 10.10 skips such an item
            self.show(item, [Segment(*chapter, self.name) for chapter in self._chapters.get(item.id, [])])

    def file_replaced(self, item: Item) -> None:
        self._chapters.pop(item.id, None)


class OldIntroSkipper(IntroSkipper):
    """Behaviour A."""

    version = "1.10.10.11"
    season_queued = True  # while False, a write is stored and then fails with 500
    remaining_seconds_of_intro = 2.0

    def routes(self) -> list[Route]:
        return [
            Route("POST", "/Episode/{}/Timestamps", self._write_timestamps, "writes"),
            Route("GET", "/Episode/{}/Timestamps", self._timestamps),
        ]

    def publish(self, item: Item) -> None:
        if not self.update_media_segments or item.id not in self.stored:
            return
        item.segments = []
        for row in self.stored[item.id]:
            reaches_end = row.type == "Outro" and row.end >= ticks(item.runtime or 0)
            end = row.end if reaches_end else row.end - ticks(self.remaining_seconds_of_intro)
            item.segments.append(Segment(row.type, row.start, end, self.name))

    def _write_timestamps(self, call: Call, item_id: str) -> Reply:
        item, body = self.item(item_id), call.json()
        if item.kind != "Episode":
            raise Refusal(404)
        for key, type in (("introduction", "Intro"), ("credits", "Outro")):
            times = body.get(key) or {}
            if times.get("end", 0) > 0:
                # Cut off and not rounded, so a time can come back one tick short.
                start, end = (int(times.get(edge, 0) * TICKS_PER_SECOND) for edge in ("start", "end"))
                self.store(item, Segment(type, start, end, self.name))
        if not self.season_queued:
            raise Refusal(500, "Error processing request.")
        self.publish(item)
        return Reply(204)


class SegmentsApi(SegmentPlugin):
    name, id, version = "MediaSegments API", "6f0aaab5e2514a6db8d5bc8c65222051", "1.0.2.0"

    def routes(self) -> list[Route]:
        return [
            Route("GET", "/MediaSegmentsApi", lambda call: {"version": self.version}),
            Route("POST", "/MediaSegmentsApi/{}", self._write, "writes"),
            Route("DELETE", "/MediaSegmentsApi/{}", self._delete, "writes"),
        ]

    def _write(self, call: Call, item_id: str) -> Json:
        item, row = self.item(item_id), self.segment(call.json())
        providers = {plugin.name.lower(): plugin.name for plugin in self.library.active_plugins()}
        row.provider = providers.get(call.required("providerId").lower())
        if row.provider is None:
            raise Refusal(404, {"message": "No such provider."})
        item.segments.append(row)
        return {**segment_json(item, row), "Id": "0" * 32}

    def _delete(self, call: Call, segment_id: str) -> Reply:
        row_id = guid(segment_id)
        for item in self.library.items.values():
            if item.segments:
                item.segments = [row for row in item.segments if row.id != row_id]
        return Reply()
