"""What is true of each file in a folder: from labels.json where there is one, and else from the files' chapters."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, Field, StringConstraints, TypeAdapter, ValidationError, model_validator

from sidecar.detect.index.chapters import chapter_claims
from sidecar.media.container import Media
from sidecar.media.errors import MediaUnavailable, MediaUnreadable
from sidecar.media.location import Location
from sidecar.media.source import Budget, Source
from sidecar.model import ItemKind, SegmentType
from sidecar.runtime.errors import Problem

LABELS = "labels.json"
VIDEO_SUFFIXES = {".mkv", ".webm", ".mp4", ".m4v", ".mov", ".ts", ".m2ts", ".mpg", ".mpeg", ".avi", ".wmv", ".flv"}
MOST_BYTES_TO_OPEN = 100_000_000

Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]
# The earliest and the latest time that are right. One number stands for both.
Edge = Annotated[tuple[Seconds, Seconds], BeforeValidator(lambda edge: edge if isinstance(edge, list) else [edge] * 2)]


class Label(BaseModel):
    type: Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True)]
    start: Edge
    end: Edge
    optional: bool = False  # it may be skipped, and need not be found

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.start[0] > self.start[1] or self.end[0] > self.end[1] or self.start[0] >= self.end[1]:
            raise ValueError("its times are out of order")
        return self


class FileLabels(BaseModel):
    kind: ItemKind | None = None
    segments: list[Label]


@dataclass(frozen=True)
class LabelledFile:
    path: Path
    kind: ItemKind
    labels: list[Label]
    from_chapters: bool = False  # which say nothing of the types that they do not name


def labelled_folders(root: Path, kind: ItemKind) -> list[list[LabelledFile]]:
    """Each folder's files, in order. `kind` is for those whose labels give none."""
    folders = [root, *sorted((path for path in root.rglob("*") if path.is_dir()), key=_in_natural_order)]
    listed = {folder: list(_from_labels(folder / LABELS, kind)) for folder in folders if (folder / LABELS).exists()}
    known = {file.path for files in listed.values() for file in files}
    groups = (listed[folder] if folder in listed else list(_from_chapters(folder, kind, known)) for folder in folders)
    return [files for files in groups if files]


def _from_labels(path: Path, kind: ItemKind) -> Iterator[LabelledFile]:
    try:
        entries = TypeAdapter(dict[str, FileLabels]).validate_python(
            json.loads(path.read_bytes(), object_pairs_hook=_without_repeats)
        )
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the top level"
        raise Problem(f"{path}: {place}: {first['msg'].removeprefix('Value error, ')}") from None
    except (ValueError, OSError, RecursionError) as error:
        raise Problem(f"{path} cannot be read as JSON: {error}") from None
    for name, entry in entries.items():
        if not (path.parent / name).is_file():
            raise Problem(f"{path} lists {name!r}, but there is no such file beside it")
        yield LabelledFile(path.parent / name, entry.kind or kind, entry.segments)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(result := dict(pairs)) < len(pairs):
        keys = [key for key, _ in pairs]
        raise ValueError(f"{max(keys, key=keys.count)!r} is given twice")
    return result


def _from_chapters(folder: Path, kind: ItemKind, known: set[Path]) -> Iterator[LabelledFile]:
    """A file that has no chapter named like a segment, or cannot be opened, has nothing to be scored against."""
    videos = (path for path in folder.glob("*") if path.suffix.lower() in VIDEO_SUFFIXES and path not in known)
    for path in sorted(videos, key=_in_natural_order):
        try:
            with Source(Location(str(path)), Budget(MOST_BYTES_TO_OPEN)) as source, Media(source) as media:
                claims = [claim for claim in chapter_claims(media) if claim.has_plausible_length]
        except (MediaUnavailable, MediaUnreadable):
            continue
        # Only a chapter can show a recap or a preview, and the detector is not shown the chapters.
        unfindable = {SegmentType.RECAP, SegmentType.PREVIEW} | set(SegmentType) - SegmentType.of(kind)
        labels = [
            Label.model_validate({"type": claim.type, **claim.span._asdict(), "optional": claim.type in unfindable})
            for claim in claims
        ]
        if not all(label.optional for label in labels):
            yield LabelledFile(path, kind, labels, from_chapters=True)


def _in_natural_order(path: Path) -> list[str]:
    """Episode 2 comes before episode 10."""
    return [part.zfill(12) if part.isdigit() else part.casefold() for part in re.split(r"(\d+)", str(path))]
