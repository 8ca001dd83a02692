"""The one way to write a file, through a draft beside it, and clearing the drafts that a killed process left."""

import os
import secrets
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

DRAFT_PREFIX = ".sidecar-draft-"


@contextmanager
def replacing(path: Path, private: bool = False) -> Iterator[Path]:
    """Gives an empty draft, which takes the place of `path` if the block succeeds. Raises OSError.

    Readers see the earlier file or the new one, whole. Only this user may read a `private` file.
    """
    with drafting(path) as draft:
        earlier_mode = path.stat().st_mode & 0o666 if path.exists() else 0o666
        draft.touch(0o600 if private else 0o600 | earlier_mode, exist_ok=False)
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        draft.replace(path)


def write_private(path: Path, text: str) -> None:
    with replacing(path, private=True) as draft:
        draft.write_text(text, encoding="utf-8")


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """Gives an unused name beside `path`, for a file or a folder that lasts as long as the block."""
    clear_drafts_of(path)
    # Of two writers at once, the earlier loses its draft and fails. Neither can publish the other's unfinished draft.
    draft = path.with_name(_prefix(path) + secrets.token_hex(4))
    try:
        yield draft
    finally:
        _clear(path.parent, draft.name)


def clear_drafts_of(path: Path) -> None:
    _clear(path.parent, _prefix(path))


def clear_drafts_in(folder: Path) -> None:
    _clear(folder, DRAFT_PREFIX)


def _prefix(path: Path) -> str:
    """Holds a checksum, since the file's own name may already be as long as a name can be."""
    return f"{DRAFT_PREFIX}{zlib.crc32(os.fsencode(path.name)):08x}-"


def _clear(folder: Path, prefix: str) -> None:
    """By prefix, which also takes the journal that SQLite keeps beside a draft."""
    for draft in list(folder.glob(f"{prefix}*")):
        with suppress(OSError):  # a draft that cannot be deleted must not stop the work
            if draft.is_dir():
                shutil.rmtree(draft)
            else:
                draft.unlink()
