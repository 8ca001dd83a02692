"""`sidecar detect`. The daemon imports this module, so the decoder is imported only once the command runs."""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import click
import httpx

from sidecar.detect.request import Detection, ScanRequest, SiblingResult
from sidecar.media.errors import MediaUnavailable
from sidecar.media.location import Location
from sidecar.media.transport import is_url
from sidecar.model import ItemKind, Outcome, Segment, SegmentType, Theme

MOST_SIBLINGS = 3


@dataclass
class Report:
    """One file's answer. An intro-only pass may add to it later."""

    target: str
    detection: Detection
    bytes_read: int
    themes_tried: int

    @property
    def failed(self) -> bool:
        return self.detection.outcome is Outcome.UNREADABLE


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each file.")
@click.option("--kind", type=click.Choice([kind.value for kind in ItemKind]), default="episode", show_default=True)
@click.option("--only", type=click.Choice([kind.value for kind in SegmentType]), help="Look for one type of segment.")
@click.argument("targets", metavar="FILE_OR_URL...", nargs=-1, required=True)
def detect(as_json: bool, kind: str, only: str | None, targets: tuple[str, ...]) -> None:
    """Find credits and intros, with no server and no stored state.

    Episodes given together are siblings, in order. An intro needs at least two.
    """
    from sidecar.detect.scan import scan

    batch = Batch(scan, targets, ItemKind(kind), frozenset([SegmentType(only)] if only else SegmentType))
    with click.progressbar(targets, label="Scanning", file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:
        for _ in bar:
            batch.scan_next()
        batch.revisit_intros()
    for report in batch.reports:
        click.echo(json.dumps(_as_json(report)) if as_json else "\n".join(_as_text(report)))
    if any(report.failed for report in batch.reports):
        sys.exit(1)


class Batch:
    """Scans files in order, handing on what each one teaches about the series."""

    def __init__(
        self,
        scan: Callable[[ScanRequest], Detection],
        targets: Sequence[str],
        kind: ItemKind,
        wanted: frozenset[SegmentType],
    ) -> None:
        self.reports: list[Report] = []
        self._scan = scan
        self._targets = targets
        self._kind = kind
        self._wanted = wanted
        self._themes: tuple[Theme, ...] = ()

    def scan_next(self) -> None:
        number = len(self.reports)
        detection = self._run(number, self._wanted, may_learn=True)
        self._themes = detection.learnt + self._themes
        self.reports.append(Report(self._targets[number], detection, detection.cost.bytes_read, self._intro_themes))

    def revisit_intros(self) -> None:
        """Give episodes without an intro another look if a later one taught a theme."""
        for number, report in enumerate(self.reports):
            has_intro = any(segment.type is SegmentType.INTRO for segment in report.detection.segments)
            if report.failed or has_intro or report.themes_tried == self._intro_themes:
                continue
            second = self._run(
                number, frozenset([SegmentType.INTRO]), may_learn=False, settled=report.detection.segments
            )
            report.bytes_read += second.cost.bytes_read
            report.detection = replace(report.detection, types=report.detection.updated_by(second).types)

    @property
    def _intro_themes(self) -> int:
        return sum(theme.type is SegmentType.INTRO for theme in self._themes)

    def _run(
        self, number: int, wanted: frozenset[SegmentType], *, may_learn: bool, settled: tuple[Segment, ...] = ()
    ) -> Detection:
        others = [other for other in range(len(self._targets)) if other != number and self._kind is ItemKind.EPISODE]
        others.sort(key=lambda other: (abs(other - number), -other))
        done = [self.reports[other] for other in others if other < len(self.reports)]
        request = ScanRequest(
            Location(self._targets[number]),
            self._kind,
            wanted,
            themes=self._themes,
            settled=settled,
            siblings=tuple(Location(self._targets[other]) for other in others[:MOST_SIBLINGS] if may_learn),
            sibling_results=tuple(
                SiblingResult(report.detection.duration, report.detection.segments)
                for report in done
                if not report.failed
            ),
        )
        try:
            return self._scan(request)
        except MediaUnavailable as error:
            return replace(Detection(unreadable=str(error)), cost=error.cost)


def _shown(target: str) -> str:
    """A URL's query and user part often hold a key."""
    if not is_url(target):
        return click.format_filename(target)
    try:
        return str(httpx.URL(target).copy_with(userinfo=b"", query=None, fragment=None))
    except httpx.InvalidURL:
        return "(invalid URL)"


def _as_json(report: Report) -> dict[str, Any]:
    if report.failed:
        return {"file": _shown(report.target), "error": report.detection.note}
    segments = [
        {
            "type": segment.type,
            "start": round(segment.start, 3),
            "end": round(segment.end, 3),
            "source": segment.source,
            "confidence": round(segment.confidence, 2),
        }
        for segment in report.detection.segments
    ]
    duration = round(report.detection.duration, 3)
    return {"file": _shown(report.target), "duration": duration, "segments": segments, "bytes_read": report.bytes_read}


def _as_text(report: Report) -> Iterator[str]:
    detection = report.detection
    if report.failed:
        yield f"{_shown(report.target)}: error: {detection.note}"
        return
    yield f"{_shown(report.target)} ({_clock(detection.duration)}, {report.bytes_read / 1e6:.1f} MB read)"
    for segment in detection.segments:
        times = f"{_clock(segment.start)} to {_clock(segment.end)}"
        yield f"  {segment.type:<8}{times}  ({segment.source}, confidence {segment.confidence:.2f})"
        yield f"          {segment.evidence}"
    if detection.note:
        yield f"  {detection.note}"


def _clock(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    return f"{minutes}:{tenths / 10:04.1f}"
