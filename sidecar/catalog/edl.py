"""Pure rules: the text of Kodi's edit decision list for a file."""

import re
import zlib
from collections.abc import Sequence
from os.path import splitext

from sidecar.catalog.facts import Facts
from sidecar.catalog.plan import other_cuts
from sidecar.model import Segment, SegmentType

COMMERCIAL_BREAK = 3  # skipped once, and a viewer can seek back into it
# A list names no types and Kodi skips each entry unasked, so recaps and previews stay out.
LISTED_TYPES = (SegmentType.INTRO, SegmentType.CREDITS)
SHARED = "Another version has a different runtime and the same name, so Kodi would use one EDL file for both."
TAKEN = "Someone else's EDL file is beside the video, and is left alone."


def wanted_list(facts: Facts, segments: Sequence[Segment]) -> tuple[str, str]:
    """The list's text, and why there is no such list beside the video, if there never will be."""
    listed = [one for one in segments if one.type in LISTED_TYPES and facts.edl_path]
    text = _stamped("".join(f"{one.start:.3f} {one.end:.3f} {COMMERCIAL_BREAK}\n" for one in listed)) if listed else ""
    name = splitext(facts.file.paths[0])[0]  # noqa: PTH122 - the path is the server's, which may be on another system
    if text and any(splitext(one.paths[0])[0] == name for one in other_cuts(facts.item, facts.file)):  # noqa: PTH122
        return "", SHARED
    return text, TAKEN if text and facts.seen.edl_text == text and not facts.seen.edl_path else ""


def is_stamped(text: str) -> bool:
    plain = re.sub(r"(?<=\.\d{3})\d{4} ", " ", text)
    return plain != text == _stamped(plain)


def _stamped(text: str) -> str:
    """Each time gains four digits below a millisecond. They are a checksum, so a list that someone edits is theirs."""
    return re.sub(r"(?<=\.\d{3}) ", f"{1000 + zlib.crc32(text.encode()) % 4000} ", text)
