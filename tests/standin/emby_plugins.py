"""Emby's other marker plugin, Chapter API."""

import re

from sidecar.demo.standin.emby_bridge import in_order
from sidecar.demo.standin.plugin import Plugin
from sidecar.demo.standin.records import TICKS_PER_SECOND, Chapter, Item, ticks
from sidecar.demo.standin.wire import Call, Json, Refusal, Route

CHAPTER_API_TYPES = {
    "intro_start": "IntroStart",
    "intro_end": "IntroEnd",
    "credits_start": "CreditsStart",
    "chapter": "Chapter",
}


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
