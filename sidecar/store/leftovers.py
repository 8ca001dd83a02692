"""Clears the data folder of what a killed sidecar left there. The folder may also hold the user's own files."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sidecar.runtime.files import clear_drafts_in
from sidecar.store.database import BACKUPS_NAME, sole_daemon

# Up to release 0.3, drafts were in folders that `tempfile` named. Eight digits are more likely a user's date.
OLD_FOLDER = re.compile(r"(tmp|draft-|restore-|import-)(?!\d{8})[a-z0-9_]{8}")
OLD_CONTENT = {
    "tmp": r"(settings|alerts)\.json",
    "draft-": r"sidecar\.db(-journal)?",
    "restore-": r"sidecar\.db(-journal|-wal|-shm|\.format-\d\.bak)?|draft-\w{8}",
    "import-": r"checked\.db(-journal)?|piped\.json",
}


@contextmanager
def tidied_folder(data_dir: Path) -> Iterator[None]:
    """Holds the daemon's lock. Leftovers go before the database is opened, since an upgrade may need their room."""
    with sole_daemon(data_dir):
        for folder in (data_dir, data_dir / BACKUPS_NAME):
            clear_drafts_in(folder)
            for path in list(folder.glob("*")):
                with suppress(OSError):
                    if _is_old_draft(path):
                        shutil.rmtree(path)
        yield


def _is_old_draft(path: Path) -> bool:
    """The name, the private mode that `tempfile` gives, and all the content must fit."""
    if not (name := OLD_FOLDER.fullmatch(path.name)) or path.lstat().st_mode & 0o777 != 0o700:
        return False
    return all(re.fullmatch(OLD_CONTENT[name[1]], inner.name) for inner in path.rglob("*"))
