"""`sidecar detect`. The daemon imports this module, so the decoder is imported only once the command runs."""

import json
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click
import httpx

from sidecar.commands.common import fetch_weights
from sidecar.media.location import Location
from sidecar.media.transport import is_url
from sidecar.model import ItemKind, SegmentType

if TYPE_CHECKING:
    from sidecar.detect.batch import Report


DIGITS = {"start": 3, "end": 3, "confidence": 2}


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each file.")
@click.option("--kind", type=click.Choice([kind.value for kind in ItemKind]), default="episode", show_default=True)
@click.option("--only", type=click.Choice([kind.value for kind in SegmentType]), help="Look for one type of segment.")
@click.argument("targets", metavar="FILE_OR_URL...", nargs=-1, required=True)
def detect(as_json: bool, kind: str, only: str | None, targets: tuple[str, ...]) -> None:
    """Find credits and intros, with no server and no stored state.

    Episodes given together are siblings, in order. An intro needs two of them, or a chapter.
    """
    from sidecar.detect.batch import detect_together

    wanted = frozenset([SegmentType(only)]) if only else SegmentType.of(ItemKind(kind))
    locations = [Location(target) for target in targets]
    fetch_weights()
    hidden = not sys.stderr.isatty()
    with click.progressbar(targets, label="Scanning", file=sys.stderr, hidden=hidden) as bar:
        reports = detect_together(locations, ItemKind(kind), wanted, on_file=lambda: bar.update(1))
    for report in reports:
        click.echo(json.dumps(_as_json(report)) if as_json else "\n".join(_as_text(report)))
    if any(report.detection.unreadable for report in reports):
        sys.exit(1)


def _shown(target: str) -> str:
    """A URL's query and user part often hold a key."""
    if not is_url(target):
        return click.format_filename(target)
    try:
        return str(httpx.URL(target).copy_with(userinfo=b"", query=None, fragment=None))
    except httpx.InvalidURL:
        return "(invalid URL)"


def _as_json(report: "Report") -> dict[str, Any]:
    if report.detection.unreadable:
        return {"file": _shown(report.location.target), "error": report.detection.note}
    segments = [
        vars(segment) | {name: round(getattr(segment, name), digits) for name, digits in DIGITS.items()}
        for segment in report.detection.segments
    ]
    missing = (result for result in report.detection.types if not result.segments)
    return {
        "file": _shown(report.location.target),
        "duration": round(report.detection.duration, 3),
        "segments": segments,
        "bytes_read": report.bytes_read,
        "not_found": {result.type: {"status": result.status, "reason": result.note} for result in missing},
    }


def _as_text(report: "Report") -> Iterator[str]:
    detection = report.detection
    if report.detection.unreadable:
        yield f"{_shown(report.location.target)}: error: {detection.note}"
        return
    yield f"{_shown(report.location.target)} ({_clock(detection.duration)}, {report.bytes_read / 1e6:.1f} MB read)"
    for segment in detection.segments:
        times = f"{_clock(segment.start)} to {_clock(segment.end)}"
        yield f"  {segment.type:<8}{times}  ({segment.source}, confidence {segment.confidence:.2f})"
        yield f"          {segment.evidence}"
    if detection.note:
        yield f"  {detection.note}"


def _clock(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    return f"{minutes}:{tenths / 10:04.1f}"
