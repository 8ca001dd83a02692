"""Kodi's edit decision lists, beside the videos. The disk is touched only when a list has to change.

A publication with a text and no path is a list that could not be placed, which is remembered so that the routine
rechecks do not keep a disk awake.
"""

import errno
import re
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from cachetools import FIFOCache

from sidecar.catalog.plan import other_cuts
from sidecar.common import Common
from sidecar.model import FileKey, Item, MediaFile, Segment
from sidecar.publish.routes.disk import Disk
from sidecar.publish.routes.route import INTRO_AND_CREDITS
from sidecar.runtime.files import clear_drafts_of, replacing

COMMERCIAL_BREAK = 3  # skipped once, and a viewer can seek back into it
LONGEST_LIST = 10_000  # bytes; ours are far shorter

T = TypeVar("T")


class EdlFiles:
    """The methods that wait may raise OSError."""

    def __init__(self, common: Common) -> None:
        self._common, self._files, self._publications = common, common.catalog.browse, common.store.publications
        self._disk = Disk()
        self._to_look_at: FIFOCache[FileKey, bool] = FIFOCache(10_000)  # just scanned or edited

    async def write(self, item: Item, file: MediaFile, segments: Sequence[Segment]) -> list[str]:
        """Returns why there is no list, if there should be one."""
        path = self._path(file)
        shared = path and any(self._path(other) == path for other in other_cuts(item, file))
        text = _text(segments) if path and not shared else ""
        if self._to_look_at.pop(file.key, False) or self._differs(file, path, text):
            with suppress(OSError):  # a change that is due meets the same failure below
                await self.claim(file)
        if self._differs(file, path, text):
            await self._remove(file)
            self._publications.update(file.key, edl_text="")
            if text:
                await self.make_way(file)
                # Recorded first, as a write that times out may yet land.
                self._publications.update(file.key, edl_path=path, edl_text=text, edl_unconfirmed=True)
                placed = await self._on_disk(_create, file, path, text)
                self._publications.update(file.key, edl_path=path if placed else "", edl_unconfirmed=False)
        if shared and _text(segments):
            return [
                "Another version has a different runtime and the same name, so Kodi would use one EDL file for both."
            ]
        if text and not self._publications.get(file.key).edl_path:
            return ["Someone else's EDL file is beside the video, and is left alone."]
        return []

    async def claim(self, file: MediaFile) -> None:
        """Records the list beside the video as this file's, if it carries our stamp and no other file has it."""
        if text := await self.find(file):
            self._publications.update(file.key, edl_path=self._path(file), edl_text=text)

    async def find(self, file: MediaFile) -> str:
        """The text of the list that `claim` would record; empty if there is none."""
        if not (path := self._path(file)) or any(one.file.key != file.key for one in self._files.with_edl(path)):
            return ""
        mount = self._mount(file)
        text = await self._disk.run(Path(path), mount, lambda: _read(Path(path), mount))
        return text if _unstamped(text) != text == _stamped(_unstamped(text)) else ""

    def try_again(self, key: FileKey) -> None:
        self._to_look_at[key] = True
        if not self._publications.get(key).edl_path:
            self._publications.update(key, edl_text="")

    async def make_way(self, file: MediaFile) -> None:
        """An upgrade from .mkv to .mp4 is a new item, but Kodi would read the old one's list for it."""
        for holder in self._files.with_edl(path) if (path := self._path(file)) else ():
            if holder.file.signature.size != file.signature.size:
                await self._remove(holder.file)

    async def release(self, file: MediaFile) -> None:
        """For an item that left. Its list stays if the video has taken it along to a new id."""
        if path := self._publications.get(file.key).edl_path:
            if all(holder.file.key == file.key for holder in self._files.with_edl(path)):
                await self._remove(file)
            self._publications.update(file.key, edl_path="", edl_text="", edl_unconfirmed=False)

    def _differs(self, file: MediaFile, path: str, text: str) -> bool:
        """A release's list has no stamp, and that alone is no reason to wake its disk."""
        before = self._publications.get(file.key)
        moved = before.edl_path not in ("", path)
        return before.edl_text not in (text, _unstamped(text)) or moved or before.edl_unconfirmed

    async def _remove(self, file: MediaFile) -> None:
        before = self._publications.get(file.key)
        if before.edl_path:
            self._publications.update(file.key, edl_unconfirmed=True)
            await self._on_disk(_delete, file, before.edl_path, before.edl_text)
            self._publications.update(file.key, edl_path="", edl_unconfirmed=False)

    async def _on_disk(self, work: Callable[[Path, str, Path | None], T], file: MediaFile, path: str, text: str) -> T:
        mount = self._mount(file)
        return await self._disk.run(Path(path), mount, lambda: work(Path(path), text, mount))

    def _path(self, file: MediaFile) -> str:
        """Kodi looks beside the path that it opens, which for a symlink is the link."""
        video = self._common.rules.local_path(file.paths[0]) if self._common.settings.publish.edl else None
        return str(video.with_suffix(".edl")) if video else ""

    def _mount(self, file: MediaFile) -> Path | None:
        return next((rule.local_path for rule in self._common.rules.path_rules(file.paths[0]) if rule.local_path), None)


def _text(segments: Sequence[Segment]) -> str:
    """A list names no types and Kodi skips each entry unasked, so recaps and previews stay out."""
    listed = (segment for segment in segments if segment.type in INTRO_AND_CREDITS)
    return _stamped("".join(f"{segment.start:.3f} {segment.end:.3f} {COMMERCIAL_BREAK}\n" for segment in listed))


def _stamped(text: str) -> str:
    """Each time gains four digits below a millisecond. They are a checksum, so a list that someone edits is theirs."""
    return re.sub(r"(?<=\.\d{3}) ", f"{1000 + zlib.crc32(text.encode()) % 4000} ", text)


def _unstamped(text: str) -> str:
    return re.sub(r"(?<=\.\d{3})\d{4} ", " ", text)


def _create(path: Path, text: str, mount: Path | None) -> bool:
    """False if someone else's list is there. An equal one is ours, moved with its folder."""
    if _exists(path, mount) and (found := _read(path, mount)) != _unstamped(text):
        return found == text
    # Kodi must never read half a line, which could be a much longer skip.
    with replacing(path) as draft:
        draft.write_bytes(text.encode())
    return True


def _delete(path: Path, text: str, mount: Path | None) -> None:
    """A list that someone has edited since is theirs. A write that was killed is undone here too."""
    clear_drafts_of(path)
    with suppress(OSError):
        path.with_suffix(".edl-part").unlink()  # the draft's name up to release 0.3
    if text and _read(path, mount) == text:
        path.unlink()


def _read(path: Path, mount: Path | None) -> str:
    """Empty if there is no list, or it is too long to be ours."""
    return path.read_bytes().decode("latin-1") if _exists(path, mount) and path.stat().st_size <= LONGEST_LIST else ""


def _exists(path: Path, mount: Path | None) -> bool:
    if path.exists():
        return True
    if mount and not any(mount.iterdir()):
        raise OSError(errno.ENOENT, f"{mount} is empty, so it is taken to be unmounted")
    return False
