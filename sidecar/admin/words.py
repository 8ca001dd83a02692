"""Times, sizes and codes as people read and type them."""

import re
from collections.abc import Sequence

from sidecar.model import Item, MediaFile, Reason
from sidecar.runtime.activity import Cause
from sidecar.runtime.clock import DAY, HOUR

TYPED_TIME = re.compile(r"(?:(?:(\d{1,3}):)?(\d{1,4}):)?(\d{1,6}(?:[.,]\d{1,9})?)", re.ASCII)

REASONS = {
    Reason.ADMIN: "an admin asked",
    Reason.NEXT_EPISODE: "next episode",
    Reason.PLAY_QUEUE: "next in the play queue",
    Reason.PLAYING: "playing now",
    Reason.SEASON: "an admin asked for the season",
    Reason.NEXT_UP: "next up",
    Reason.RESUME: "part watched",
    Reason.NEW_EPISODE: "new episode",
    Reason.HISTORY: "recently watched series",
    Reason.COLLECTION: "next in its collection",
    Reason.LOOKAHEAD: "coming soon",
    Reason.MOVED: "moved file",
    Reason.FAVOURITE: "favourite",
    Reason.ARRIVAL: "just added",
    Reason.BACKFILL: "library scan",
}
CAUSE_LABELS = {
    Cause.EVICTED: "Pushed out",
    Cause.QUEUE_FULL: "Queue full",
    Cause.NO_ID: "No id",
    Cause.NO_LONGER_WANTED: "No longer wanted",
    Cause.VIEWER_LEFT: "Viewer left",
    Cause.UNSUPPORTED: "Cannot be scanned",
    Cause.EXCLUDED: "Excluded",
    Cause.OVER_BUDGET: "Reading limit reached",
    Cause.CURRENT: "Already scanned",
    Cause.BACKING_OFF: "Waiting to retry",
    Cause.SERVER_DOWN: "Server down",
    Cause.DISKS_ASLEEP: "Disks asleep",
    Cause.TRANSCODING: "Server is transcoding",
    Cause.PAUSED: "Paused",
    Cause.THEME_PENDING: "Waiting for the theme music",
}
# For the causes that come with no sentence of their own.
CAUSES = {
    Cause.NO_ID: "The server gave it no id.",
    Cause.NO_LONGER_WANTED: "Nobody is near it any more.",
    Cause.VIEWER_LEFT: "The viewer stopped soon after starting, so nothing was read.",
}


def parse_time(text: str) -> float:
    """`41:07`, `0:41:07.5` or `2467`."""
    if match := TYPED_TIME.fullmatch(text.strip()):
        hours, minutes, seconds = (float((part or "0").replace(",", ".")) for part in match.groups())
        if (not match[2] or seconds < 60) and (not match[1] or minutes < 60):
            return hours * HOUR + minutes * 60 + seconds
    fault = f"{text[:30]!r} is not a time" if text.strip() else "A time is missing"
    raise ValueError(f"{fault}. Write it as 41:07, 0:41:07.5 or 2467")


def timecode(seconds: float, tenths: bool = True) -> str:
    whole, tenth = divmod(round(seconds * 10), 10)
    hours, minutes = divmod(whole // 60, 60)
    head = f"{hours}:{minutes:02}" if hours else str(minutes)
    return f"{head}:{whole % 60:02}" + (f".{tenth}" if tenth and tenths else "")


def size(count: float) -> str:
    for unit, scale in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if count >= scale:
            return f"{count / scale:.{1 if count < 100 * scale else 0}f} {unit}"
    return f"{count:.0f} B"


def share(part: float, whole: float) -> str:
    percent = round(100 * part / whole, 9) if whole else 0  # or 0.57 would come out as 56%
    if 0 < percent < 0.01:
        return "under 0.01%"
    # Rounded down, so that 100% means all.
    return f"{int(percent)}%" if percent >= 10 else f"{percent:.2g}%"


def ago(seconds: float) -> str:
    for unit, length in (("d", DAY), ("h", HOUR), ("min", 60)):
        if seconds >= length:
            return f"{seconds // length:.0f} {unit} ago"
    return "just now"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def version_name(item: Item, file: MediaFile) -> str:
    """The file's name, or its path where another version has that name too. Empty for an only version."""
    if len(item.files) < 2:
        return ""
    names = {one.key: re.split(r"[/\\]", one.paths[0])[-1] for one in item.files}
    name = names.pop(file.key, "")
    return name if name and name not in names.values() else file.paths[0] or file.key.source_id


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:].rstrip('.')}." if text else ""
