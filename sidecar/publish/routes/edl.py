"""Kodi's edit decision lists, beside the videos. The disk is touched only when a list may have to change."""

import errno
from pathlib import Path

from sidecar.catalog.edl import is_stamped
from sidecar.catalog.state import FileState
from sidecar.common import Common
from sidecar.model import MediaFile
from sidecar.publish.routes.disk import Disk
from sidecar.runtime.files import clear_drafts_of, replacing

LONGEST_LIST = 10_000  # bytes; ours are far shorter


class EdlFiles:
    """The methods may raise OSError."""

    def __init__(self, common: Common) -> None:
        self._common, self._browse, self._seen, self._disk = common, common.catalog.browse, common.store.seen, Disk()

    async def write(self, state: FileState) -> None:
        file, path, text, seen = state.facts.file, state.facts.edl_path, state.edl_text, state.facts.seen
        if state.edl_differs:
            if seen.edl_path not in ("", path):
                await self.release(file)
            if text:
                await self.make_way(file, path)
            # Without a list of its own, a file leaves alone that of a second record of the same video.
            if path and (text or not self._is_shared(file, path)):
                self._seen.update(file.key, edl_recheck=True)  # a write that times out may yet land
                path = path if await self._put(file, path, text, seen.edl_text) else ""
            self._seen.update(file.key, edl_path=path if text else "", edl_text=text)
        if not state.facts.settings.dry_run:
            self._seen.update(file.key, edl_recheck=False)

    async def has_stamped(self, file: MediaFile, path: str) -> bool:
        mount = self._mount(file)
        return bool(path) and is_stamped(await self._disk.run(Path(path), mount, lambda: _read(Path(path), mount)))

    async def make_way(self, file: MediaFile, path: str) -> None:
        """An upgrade from .mkv to .mp4 is a new item, but Kodi would read the old one's list for it."""
        for holder in self._browse.with_edl(path):
            if holder.file.signature.size != file.signature.size and holder.file.key != file.key:
                await self.release(holder.file)

    async def release(self, file: MediaFile) -> None:
        """Its list stays if the video has taken it along to a new id."""
        may_write = self._common.catalog.states.leaving or not self._common.settings.publish.dry_run
        if may_write and (seen := self._seen.get(file.key)).edl_path:
            if not self._is_shared(file, seen.edl_path):
                await self._put(file, seen.edl_path, "", seen.edl_text)
            self._seen.update(file.key, edl_path="", edl_text="")

    def _is_shared(self, file: MediaFile, path: str) -> bool:
        return any(holder.file.key != file.key for holder in self._browse.with_edl(path))

    async def _put(self, file: MediaFile, path: str, text: str, known: str) -> bool:
        mount = self._mount(file)
        return await self._disk.run(Path(path), mount, lambda: _put(Path(path), text, known, mount))

    def _mount(self, file: MediaFile) -> Path | None:
        rules = self._common.rules.path_rules(file.paths[0])
        return next((rule.local_path for rule in rules if rule.local_path), None)


def _put(path: Path, text: str, known: str, mount: Path | None) -> bool:
    """Writes the list, or with no text deletes it. False if the list there is neither stamped nor the `known` one."""
    found = _read(path, mount)
    if path.exists() and not (is_stamped(found) or found == known != ""):
        return False
    if not text:
        clear_drafts_of(path)
        path.unlink(missing_ok=True)
    elif found != text:
        with replacing(path) as draft:  # Kodi must never read half a line, which could be a much longer skip
            draft.write_bytes(text.encode())
    return True


def _read(path: Path, mount: Path | None) -> str:
    """Empty if there is no list, or it is too long to be ours."""
    return path.read_bytes().decode("latin-1") if _exists(path, mount) and path.stat().st_size <= LONGEST_LIST else ""


def _exists(path: Path, mount: Path | None) -> bool:
    if path.exists():
        return True
    if mount and not any(mount.iterdir()):
        raise OSError(errno.ENOENT, f"{mount} is empty, so it is taken to be unmounted")
    return False
