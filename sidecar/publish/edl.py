"""Kodi's edit decision lists, beside the videos."""

from collections.abc import Sequence
from pathlib import Path

from sidecar.model import Segment

COMMERCIAL_BREAK = 3  # skipped once, and a viewer can seek back into it


def edl_text(segments: Sequence[Segment]) -> str:
    return "".join(f"{segment.start:.3f} {segment.end:.3f} {COMMERCIAL_BREAK}\n" for segment in segments)


def create_edl(path: Path, text: str) -> bool:
    """False if someone else's list is there. An equal one is ours, moved with its folder."""
    if path.exists():
        return _holds(path, text)
    # Kodi must never read half a line, which could be a much longer skip.
    draft = path.with_suffix(".edl-part")
    draft.write_bytes(text.encode())
    draft.replace(path)
    return True


def remove_edl(path: Path, text: str) -> None:
    """A list that someone has edited since is theirs."""
    if path.exists() and _holds(path, text):
        path.unlink()


def _holds(path: Path, text: str) -> bool:
    return path.stat().st_size == len(text) and path.read_bytes() == text.encode()
