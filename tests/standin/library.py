"""A library with films, versions and collections, and the changes that can befall it."""

from pathlib import Path, PurePosixPath
from threading import RLock
from typing import Unpack

from sidecar.demo.standin.library import SEGMENT_TYPES, Library, Source, siblings
from sidecar.demo.standin.plugin import Bridge, Plugin
from sidecar.demo.standin.records import Chapter, Clock, Item, Segment, locked, new_id, ticks
from tests.standin.kinds import Dialect


class ChangingLibrary(Library):
    def __init__(self, dialect: Dialect, clock: Clock, lock: RLock) -> None:
        super().__init__(dialect.is_emby, clock, lock)
        self.dialect = dialect
        self.lists_alternates = dialect is not Dialect.JELLYFIN_12  # whether Jellyfin finds a version by its id
        self.sources_listed = self.file_touches = 0  # by listings
        self.members: dict[Item, list[Item]] = {}  # by collection
        self.disabled_providers: dict[str, list[str]] = {}  # plugins' names, by the library's name
        # Jellyfin runs these plugins as before until it restarts.
        self.updated: list[Plugin] = []
        self.uninstalled: list[Plugin] = []
        self.feed_ignores_dates = False
        self.subtitle_files: dict[Item, list[Path]] = {}
        self.with_a_track: set[Item] = set()  # videos that have subtitles inside them

    @locked
    def restart(self) -> None:
        self.plugins[:] = [plugin for plugin in self.plugins if plugin not in self.uninstalled]
        self.updated, self.uninstalled = [], []

    @locked
    def add_folder(self, name: str, path: str) -> Item:
        """A library, where the usual /media/<name> will not do."""
        return self._add(Item("CollectionFolder", name, path))

    @locked
    def add_collection(self, name: str, *members: Item) -> Item:
        """The members are given in the order of their release."""
        folder = self.folders.get("Collections") or self.add_folder("Collections", "/config/data/collections")
        collection = self._add(Item("BoxSet", name, f"{folder.path}/{name}", folder))
        self.add_to_collection(collection, *members)
        return collection

    @locked
    def add_to_collection(self, collection: Item, *members: Item) -> None:
        self.members.setdefault(collection, []).extend(members)
        self.touch(collection)

    @locked
    def add_film(
        self, name: str, file: Path | None = None, *, library: str = "Films", **source: Unpack[Source]
    ) -> Item:
        folder = self._folder(library)
        return self._add_video(Item("Movie", name, f"{folder.path}/{name}", folder), file, source)

    @locked
    def add_version(self, primary: Item, file: Path | None = None, **source: Unpack[Source]) -> Item:
        stem = f"{PurePosixPath(primary.path).with_suffix('')} - Version {len(primary.alternates) + 2}"
        version = Item(primary.kind, primary.name, stem, primary.parent, number=primary.number, primary=primary)
        self.touch(primary)
        return self._add_video(version, file, source)

    @locked
    def replace_file(
        self, item: Item, file: Path | None = None, *, runtime: float | None = None, size: int | None = None
    ) -> None:
        """New content at the same path, so under the same id."""
        self._attach(item, file, runtime, size)
        self.touch(item)
        if self.dialect in (Dialect.JELLYFIN_10_11, Dialect.JELLYFIN_12):
            item.segments.clear()
            for plugin in self.active_plugins():
                plugin.file_replaced(item)
            self.restore_markers(item)

    @locked
    def touch_file(self, item: Item) -> None:
        """Only the file's date changes. Jellyfin takes that for a new file, and dates the item by it."""
        self.touch(item)
        if self.is_emby:
            return
        self._attach(item, item.file, item.runtime, item.size)
        item.created = self.clock()
        item.segments.clear()
        for plugin in self.active_plugins():
            plugin.file_replaced(item)
            if isinstance(plugin, Bridge) and self.dialect is Dialect.JELLYFIN_12:
                plugin.stored.pop(item.id, None)

    @locked
    def rename(self, item: Item, path: str) -> None:
        """The same file at another path: a new item to the server, with no markers."""
        del self.items[item.id]
        item.path = path
        self._register(item)

    @locked
    def remove(self, item: Item) -> None:
        """Take an item away with all beneath it, and with its alternate versions."""
        for gone in (item, *item.descendants()):
            for version in (gone, *gone.alternates):
                del self.items[version.id]
        if item.primary:
            self.touch(item.primary)
        if item.parent:
            siblings(item).remove(item)
        else:
            del self.folders[item.name]

    @locked
    def put_back(self, item: Item) -> None:
        """Undo `remove`, as a remounted disk does. Jellyfin's ids come back and Emby's do not; markers are gone."""
        for returned in (item, *item.descendants()):
            for version in (returned, *returned.alternates):
                self._register(version)
        self._link(item)

    @locked
    def rebuild(self) -> None:
        """A fresh install over the same files: a new server id, new item ids and no markers."""
        self.server_id = new_id()
        items, self.items = self.items, {}
        for item in items.values():
            self._register(item)

    @locked
    def add_subtitle_file(self, item: Item, file: Path) -> None:
        """One that is named like the video's own file. The item is saved again, and its source keeps its tag."""
        self.subtitle_files[item] = sorted([*self.subtitle_files.get(item, ()), file])
        self.touch(item)

    @locked
    def touch(self, item: Item) -> None:
        """Save the item's metadata, leaving its file alone."""
        item.saved, item.saves = self.clock(), item.saves + 1

    @locked
    def wipe_markers(self, item: Item) -> None:
        """Erase what players see, as a full metadata refresh does. Plugins keep their own stores."""
        item.segments.clear()
        item.chapters = [chapter for chapter in item.chapters if chapter.type == "Chapter"]
        self.touch(item)

    @locked
    def add_chapter(self, item: Item, start: float, name: str) -> None:
        item.chapters.append(Chapter(ticks(start), name))

    @locked
    def add_marker(self, item: Item, type: str, start: float, end: float) -> None:
        """Somebody else's "intro" or "credits" (on Jellyfin also "recap" or "preview")."""
        if not self.dialect.is_emby:
            item.segments.append(Segment(SEGMENT_TYPES[type], ticks(start), ticks(end)))
            return
        marks = {"intro": {"IntroStart": start, "IntroEnd": end}, "credits": {"CreditsStart": start}}[type]
        item.chapters += [Chapter(ticks(at), mark, mark) for mark, at in marks.items()]

    def served_segments(self, item: Item) -> list[Segment]:
        folder = item
        while folder.parent:
            folder = folder.parent
        hidden = self.disabled_providers.get(folder.name, ()) if self.dialect is Dialect.JELLYFIN_12 else ()
        return [row for row in super().served_segments(item) if row.provider not in hidden]

    def _register(self, item: Item) -> None:
        super()._register(item)
        self.wipe_markers(item)
