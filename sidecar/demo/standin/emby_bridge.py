"""Media Preview Bridge for Emby."""

from dataclasses import dataclass
from functools import cached_property

from sidecar.demo.standin.plugin import Bridge
from sidecar.demo.standin.records import Chapter, Item
from sidecar.demo.standin.wire import Call, Json, Refusal, present, whole

MARKER_GROUPS = (("IntroStart", "IntroEnd"), ("CreditsStart",))


def in_order(item: Item) -> list[Chapter]:
    return sorted(item.chapters, key=lambda chapter: chapter.start)


@dataclass(frozen=True)
class StoredMarkers:
    marks: dict[str, int]  # ticks by marker type
    size: int | None
    path: str
    replace_others: bool


class EmbyBridge(Bridge):
    name, id, version = "Media Preview Bridge for Emby", "8d6c1b3e-2f4a-4c5d-9e7f-0a1b2c3d4e5f", "1.0.0.0"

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
        return stored is not None and (stored.size not in (None, item.own_size) or stored.path != item.path)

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
        return {"Ok": True, "Version": self.version, "Features": ["markers"]}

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
