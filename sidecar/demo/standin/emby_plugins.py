"""Emby's marker plugins: Media Preview Bridge and Chapter API."""

import re
from dataclasses import dataclass
from functools import cached_property

from sidecar.demo.standin.plugin import Bridge, Plugin, PluginKind
from sidecar.demo.standin.records import TICKS_PER_SECOND, Chapter, Item, ticks
from sidecar.demo.standin.wire import Call, Json, Refusal, Route, present, whole

MARKER_GROUPS = (("IntroStart", "IntroEnd"), ("CreditsStart",))
CHAPTER_API_TYPES = {
    "intro_start": "IntroStart",
    "intro_end": "IntroEnd",
    "credits_start": "CreditsStart",
    "chapter": "Chapter",
}


def in_order(item: Item) -> list[Chapter]:
    return sorted(item.chapters, key=lambda chapter: chapter.start)


@dataclass(frozen=True)
class StoredMarkers:
    marks: dict[str, int]  # ticks by marker type
    size: int | None
    path: str
    replace_others: bool


class EmbyBridge(Bridge):
    # The real id is not known, so this one is made up: only the ping can identify the plugin.
    name, id, version = "Media Preview Bridge for Emby", "00000000-0000-4000-8000-00000000b41d", "1.0.0.0"

    @cached_property
    def stored(self) -> dict[str, StoredMarkers]:
        return {}

    def publish(self, item: Item) -> None:
        item.chapters = [row for row in item.chapters if row.provider != self.name]
        stored = self.stored.get(item.id)
        if stored is None or self._stale(item):
            return
        for group in MARKER_GROUPS:
            taken = any(row.type in group for row in item.chapters)
            if group[0] in stored.marks and (stored.replace_others or not taken):
                item.chapters = [row for row in item.chapters if row.type not in group]
                item.chapters += [Chapter(stored.marks[mark], mark, mark, self.name) for mark in group]

    def _stale(self, item: Item) -> bool:
        stored = self.stored.get(item.id)
        return stored is not None and (stored.size not in (None, item.size_on_disk) or stored.path != item.path)

    def _item(self, item_id: str) -> Item:
        item = self.library.items.get(item_id)
        if item is None or not item.is_video:
            raise Refusal(200, {"Id": item_id, "Found": False, "Error": "item not found", "Stale": False, "Stored": 0})
        return item

    def _state(self, item: Item, *, error: str | None = None, shown: int = 0) -> Json:
        stored = None if error else self.stored.get(item.id)
        fields = {f"{mark}Ticks": at for mark, at in stored.marks.items()} | {"FileSize": stored.size} if stored else {}
        return present(Id=item.id, Found=True, Error=error, **fields, Stale=self._stale(item), Stored=shown)

    def _ping(self, call: Call) -> Json:
        return {"Ok": True, "Version": self.version, "Features": ["markers"] if self.kind is PluginKind.BRIDGE else []}

    def _read(self, call: Call, item_id: str) -> Json:
        return self._state(self._item(item_id))

    def _write(self, call: Call, item_id: str) -> Json:
        item, body = self._item(item_id), call.json()
        marks = {
            mark: at for group in MARKER_GROUPS for mark in group if (at := whole(body, f"{mark}Ticks")) is not None
        }
        size = whole(body, "FileSize")
        refusals = {
            "no markers": not marks,
            "the intro needs both ends": ("IntroStart" in marks) != ("IntroEnd" in marks),
            "negative ticks": any(at < 0 for at in marks.values()),
            "the intro must end after it starts": marks.get("IntroEnd", 1) <= marks.get("IntroStart", 0),
            "FileSize must be positive": size is not None and size <= 0,
        }
        for error, applies in refusals.items():
            if applies:
                return self._state(item, error=error)
        self.stored[item.id] = StoredMarkers(marks, size, item.path, bool(body.get("replaceown")))
        self.publish(item)
        return self._state(item, shown=sum(row.provider == self.name for row in item.chapters))

    def _delete(self, call: Call, item_id: str) -> Json:
        item = self._item(item_id)
        self.stored.pop(item.id, None)
        self.publish(item)
        return self._state(item)


class ChapterApi(Plugin):
    name, id, version = "Chapter API", "64d8705e-c1e2-401f-9b64-2592aebde8eb", "1.4.0.0"

    def routes(self) -> list[Route]:
        return [
            Route("GET", "/chapter_api/get_chapters", self._read),
            Route("GET", "/chapter_api/update_chapters", self._update, "writes"),
        ]

    def _item(self, call: Call) -> Item:
        if item := self.library.items.get(call.text("id") or ""):
            return item
        raise Refusal(500, "Object reference not set to an instance of an object.")

    def _read(self, call: Call) -> Json:
        item = self._item(call)
        chapters = [
            {
                "Name": row.name,
                "MarkerType": row.type,
                "StartPositionTicks": row.start,
                "StartTime": _clock_time(row.start),
                "Index": index,
            }
            for index, row in enumerate(in_order(item))
        ]
        return {"item_info": {"Id": int(item.id), "Name": item.name, "ItemType": item.kind}, "chapters": chapters}

    def _update(self, call: Call) -> list[str]:
        item, action = self._item(call), call.text("action")
        if action == "remove":
            doomed = call.words("index_list")
            item.chapters = [row for index, row in enumerate(in_order(item)) if str(index) not in doomed]
            return [f"Removing chapter {index}" for index in doomed]
        time = re.fullmatch(r"(\d\d):([0-5]\d):([0-5]\d\.\d{3})", call.text("time") or "")
        type = CHAPTER_API_TYPES.get(call.text("type") or "")
        if action != "add" or time is None or type is None:
            return ["The action, time or type was not understood"]
        start = ticks(int(time[1]) * 3600 + int(time[2]) * 60 + float(time[3]))
        item.chapters.append(Chapter(start, call.text("name") or "", type))
        return ["Adding a chapter", f"Chapter Added : {time[0]}"]


def _clock_time(at: int) -> str:
    minutes, milliseconds = divmod(at * 1000 // TICKS_PER_SECOND, 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
