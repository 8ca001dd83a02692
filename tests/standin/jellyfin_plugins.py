"""Jellyfin's other marker plugins: Intro Skipper and MediaSegments API."""

from functools import cached_property

from sidecar.demo.standin.jellyfin_bridge import SegmentPlugin, core_type, segment_json
from sidecar.demo.standin.library import SEGMENT_TYPES
from sidecar.demo.standin.records import TICKS_PER_SECOND, Item, Segment, locked, ticks
from sidecar.demo.standin.wire import Call, Json, Refusal, Reply, Route, guid
from tests.standin.kinds import PluginKind


class IntroSkipper(SegmentPlugin):
    """Behaviours B, C and D. They report one version, since a real one does not tell them apart."""

    name, id, version = "Intro Skipper", "c83d86bba1e04c35a113e2101cf4ee6b", "1.10.11.9"
    # While False, writes are stored but not shown (D answers 202); `Library.restore_markers` shows them later.
    update_media_segments = True
    kind: PluginKind  # set as it is installed

    @cached_property
    def stored(self) -> dict[str, list[Segment]]:
        return {}

    @cached_property
    def _analysed(self) -> set[str]:
        """Ids of the rows that are its own findings."""
        return set()

    @property
    def _adds(self) -> bool:
        return self.kind is PluginKind.INTRO_SKIPPER_D

    def routes(self) -> list[Route]:
        return [
            Route("GET", "/MediaSegmentsApi", lambda call: {"version": self.version}),
            Route("POST", "/MediaSegmentsApi/{}", self._write, "writes"),
            Route("DELETE", "/MediaSegmentsApi/{}", self._delete, "writes"),
            *([Route("GET", "/Episode/{}/Segments", self._list)] if self._adds else []),
        ]

    def _list(self, call: Call, item_id: str) -> list[Json]:
        """Only its being in seconds is known of this reply's shape."""
        rows = self.stored.get(self.item(item_id).id, [])
        return [{"Type": r.type, "Start": r.start / TICKS_PER_SECOND, "End": r.end / TICKS_PER_SECOND} for r in rows]

    def publish(self, item: Item) -> None:
        if self.update_media_segments:
            self.show(item, self.stored.get(item.id, []))

    @locked
    def analyse(self, item: Item, type: str, start: float, end: float) -> None:
        """Its own analysis finds an "intro" or "credits", and keeps it unless a written row stands in the way."""
        found = Segment(SEGMENT_TYPES[type], ticks(start), ticks(end), self.name)
        rows = self.stored.get(item.id, [])
        written = [row for row in rows if row.type == found.type and row.id not in self._analysed]
        if self.kind is PluginKind.INTRO_SKIPPER_C and written:
            return
        if self._adds and any(row.start < found.end and found.start < row.end for row in written):
            return
        self._analysed.add(found.id)
        self.store(item, found)
        self.publish(item)

    def store(self, item: Item, new: Segment) -> None:
        rows = self.stored.get(item.id, [])
        if not self._adds:
            self.stored[item.id] = [*(row for row in rows if row.type != new.type), new]
        elif all((row.type, row.start, row.end) != (new.type, new.start, new.end) for row in rows):
            self.stored[item.id] = [*rows, new]

    def _write(self, call: Call, item_id: str) -> Reply:
        call.required("providerId")
        item, row = self.item(item_id), self.segment(call.json())
        if self._adds and (row.type == "Unknown" or not 0 <= row.start < row.end):
            raise Refusal(400, "Bad range or type.")
        if self.kind is PluginKind.INTRO_SKIPPER_B:
            # Floating-point seconds lose a little; cutting to the millisecond makes that certain.
            row.start, row.end = (at - at % (TICKS_PER_SECOND // 1000) for at in (row.start, row.end))
        self.store(item, row)
        self.publish(item)
        return Reply(202 if self._adds and not self.update_media_segments else 200)

    def _delete(self, call: Call, segment_id: str) -> Reply:
        item, type, row_id = self.item(call.required("itemId")), core_type(call.required("type")), guid(segment_id)
        rows = self.stored.get(item.id, [])
        if self._adds:
            target = next((row for row in (*item.segments, *rows) if row.id == row_id), None)
            if target is None or target.type != type:
                raise Refusal(400 if target else 404)
        self.stored[item.id] = [row for row in rows if (row.id != row_id if self._adds else row.type != type)]
        item.segments = [row for row in item.segments if row.id != row_id]
        return Reply()


class OldIntroSkipper(IntroSkipper):
    """Behaviour A."""

    version = "1.10.10.11"
    season_queued = True  # while False, a write is stored and then fails with 500
    remaining_seconds_of_intro = 2.0

    def routes(self) -> list[Route]:
        return [
            Route("POST", "/Episode/{}/Timestamps", self._write_timestamps, "writes"),
            Route("GET", f"/Plugins/{self.id}/Configuration", self._configuration),
        ]

    def _configuration(self, call: Call) -> Json:
        return {"RemainingSecondsOfIntro": self.remaining_seconds_of_intro}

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
                self.store(item, Segment(type, ticks(times.get("start", 0)), ticks(times["end"]), self.name))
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
