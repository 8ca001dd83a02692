"""Kodi's edit decision lists, beside the videos. The disk is touched only when a list has to change.

A publication with a text and no path is a list that could not be placed, which is remembered so that the routine
rechecks do not keep a disk awake.
"""

import asyncio
import errno
from collections.abc import Sequence
from pathlib import Path

from sidecar.config.rules import Rules
from sidecar.model import FileKey, Item, MediaFile, Segment
from sidecar.publish.plan import other_cuts
from sidecar.store.store import Store

COMMERCIAL_BREAK = 3  # skipped once, and a viewer can seek back into it


class EdlFiles:
    """The methods that wait may raise OSError."""

    def __init__(self, store: Store, rules: Rules, enabled: bool) -> None:
        self._files, self._publications, self._rules, self._enabled = store.files, store.publications, rules, enabled

    async def write(self, item: Item, file: MediaFile, segments: Sequence[Segment]) -> list[str]:
        """Returns why there is no list, if there should be one."""
        path, before = self._path(file) if segments else "", self._publications.get(file.key)
        shared = path and any(self._path(other) == path for other in other_cuts(item, file))
        lines = (f"{segment.start:.3f} {segment.end:.3f} {COMMERCIAL_BREAK}\n" for segment in segments)
        text = "".join(lines) if path and not shared else ""
        if text != before.edl_text or before.edl_path not in ("", path):
            await self._remove(file)
            self._publications.update(file.key, edl_text="")
            if text:
                await self.make_way(file)
                placed = await asyncio.to_thread(_create, Path(path), text, self._mount(file))
                self._publications.update(file.key, edl_path=path if placed else "", edl_text=text)
        if shared:
            return [
                "Another version has a different runtime and the same name, so Kodi would use one EDL file for both."
            ]
        if text and not self._publications.get(file.key).edl_path:
            return ["Someone else's EDL file is beside the video, and is left alone."]
        return []

    def try_again(self, key: FileKey) -> None:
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
            self._publications.update(file.key, edl_path="", edl_text="")

    async def _remove(self, file: MediaFile) -> None:
        before = self._publications.get(file.key)
        if before.edl_path:
            await asyncio.to_thread(_delete, Path(before.edl_path), before.edl_text, self._mount(file))
            self._publications.update(file.key, edl_path="")

    def _path(self, file: MediaFile) -> str:
        video = self._rules.local_path(file.path) if self._enabled else None
        return str(video.with_suffix(".edl")) if video else ""

    def _mount(self, file: MediaFile) -> Path | None:
        return next((rule.local_path for rule in self._rules.path_rules(file.path) if rule.local_path), None)


def _create(path: Path, text: str, mount: Path | None) -> bool:
    """False if someone else's list is there. An equal one is ours, moved with its folder."""
    if _exists(path, mount):
        return _holds(path, text)
    # Kodi must never read half a line, which could be a much longer skip.
    draft = path.with_suffix(".edl-part")
    draft.write_bytes(text.encode())
    draft.replace(path)
    return True


def _delete(path: Path, text: str, mount: Path | None) -> None:
    """A list that someone has edited since is theirs."""
    if _exists(path, mount) and _holds(path, text):
        path.unlink()


def _exists(path: Path, mount: Path | None) -> bool:
    if path.exists():
        return True
    if mount and not any(mount.iterdir()):
        raise OSError(errno.ENOENT, f"{mount} is empty, so it is taken to be unmounted")
    return False


def _holds(path: Path, text: str) -> bool:
    return path.stat().st_size == len(text) and path.read_bytes() == text.encode()
