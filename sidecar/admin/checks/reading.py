"""Whether each library's videos can be read, through the server or through the path map."""

from collections.abc import Callable, Sequence

from sidecar.admin.checks.disk import is_writable, on_disk, try_folder
from sidecar.admin.checks.report import Check, Grade
from sidecar.config.rules import Rules
from sidecar.config.settings import PathSettings, Settings
from sidecar.health.reads import MOUNT_FIX, RANGES_FIX, SAMPLE_BYTES, fix_through_server, read_sample
from sidecar.media.errors import MediaUnavailable, RangesIgnored
from sidecar.media.location import Location
from sidecar.model import FileKey, Item, Library, MediaFile
from sidecar.servers.server import MediaServer
from sidecar.workers.process import ChildProcess, WorkerBug, WorkerDied

SAMPLES_PER_LIBRARY = 25  # listed, so that one which may be read is among them

OnUnreadable = Callable[[Item, MediaFile, Exception], None]


class ReadCheck:
    def __init__(self, settings: Settings, child: ChildProcess, on_unreadable: OnUnreadable) -> None:
        self._on_unreadable, self._items = on_unreadable, dict[FileKey, Item]()
        self._rules, self._edl, self._child = Rules(settings), settings.publish.edl, child
        self._mounted: dict[tuple[str, Library, str], MediaFile] = {}  # a file for each server, library and mapped path
        self.seen_paths: set[str] = set()  # of all that was listed; a symlink's target may lie outside any library

    async def ranges(self, server: MediaServer, wanted: Sequence[Library], libraries: Sequence[Library]) -> list[Check]:
        """Reads from one file in each of the `wanted` libraries. Mapped files are left for `path_map`."""

        def result(grade: Grade, detail: str, fix: str = "") -> Check:
            return Check("range reads", server.name, grade, detail, fix)

        samples = {library: await self._samples(server, library, libraries) for library in wanted}
        if not any(samples.values()):
            fix = "Add a video to a library, or check the include and exclude settings."
            return [result(Grade.WARNING, "No video that may be read was found to try.", fix)]
        failures, tried = [], []
        for library, files in samples.items():
            if not (file := next((file for file in files if not self._rules.mounted(file)), None)):
                continue
            tried.append(library.name)
            try:
                await self._read(file, server.location(file))
            except RangesIgnored as error:
                return [result(Grade.FAILED, f"Videos cannot be read in parts: {error}.", RANGES_FIX)]
            except (MediaUnavailable, WorkerBug, WorkerDied) as error:
                cause = str(error).rstrip(".")
                detail = f"{file.paths[0]}, in {library.name}, cannot be read through the server: {cause}."
                failures.append(result(Grade.FAILED, detail, fix_through_server(error)))
        if not tried:
            return [result(Grade.OK, "Not tried: the path map covers the files that were sampled.")]
        detail = f"The server sent {SAMPLE_BYTES // 1024} kB from the middle of a video in {', '.join(tried)}."
        return failures or [result(Grade.OK, detail)]

    async def path_map(self, rule: PathSettings) -> Check:
        mapping, local = f"{rule.server_path} is mapped to {rule.local_path}", None
        try:
            for file in (file for (_, _, used), file in self._mounted.items() if used == rule.server_path):
                local = self._rules.mounted(file)
                assert local
                await self._read(file, Location(str(local), size=file.signature.size))
                if self._edl and not await on_disk(self._child, is_writable, local.parent):
                    fix = "Mount it writable, or turn publish.edl off."
                    return Check(
                        "path map", "", Grade.FAILED, f"{mapping}, but EDL files cannot be written there.", fix
                    )
            if rule.local_path and not local:
                await on_disk(self._child, try_folder, rule.local_path)
        except (MediaUnavailable, WorkerBug, WorkerDied) as error:
            detail = f"{mapping}, but {local or 'that'} is of no use: {str(error).rstrip('.')}."
            return Check("path map", "", Grade.FAILED, detail, MOUNT_FIX)
        found = (
            f"and {local.name} is there at the right size" if local else "which is there. No sampled file is under it"
        )
        return Check("path map", "", Grade.OK, f"{mapping}, {found}.")

    async def _read(self, file: MediaFile, location: Location) -> None:
        try:
            await on_disk(self._child, read_sample, location)
        except MediaUnavailable as error:
            self._on_unreadable(self._items[file.key], file, error)
            raise

    async def _samples(self, server: MediaServer, library: Library, libraries: Sequence[Library]) -> list[MediaFile]:
        items = await server.items(await server.video_ids(0, SAMPLES_PER_LIBRARY, library))
        listed = [(item, file) for item in items for file in item.files]
        self._items |= {file.key: item for item, file in listed}
        self.seen_paths |= {path for _, file in listed for path in file.paths if path}
        files = [file for item, file in listed if not (file.obstacle or self._rules.exclusion(item, file, libraries))]
        files.sort(key=lambda file: not file.link_path)  # a symlink has more ways to fail
        for file in files:
            rules = (rule for path in reversed(file.paths) for rule in self._rules.path_rules(path) if rule.local_path)
            if self._rules.mounted(file):
                self._mounted.setdefault((server.name, library, next(rules).server_path), file)
        return files
