"""Detection for files that are given together, with no stored state. It takes the daemon's steps for one season."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from sidecar.detect import learning, season
from sidecar.detect import scan as scanning
from sidecar.detect.request import Detection, LearnRequest, LearnResult, ScanRequest, SiblingResult
from sidecar.detect.sound.weights import NoWeights
from sidecar.media.errors import MediaUnavailable
from sidecar.media.location import Location
from sidecar.model import ItemKind, Learning, SegmentType, Status, Theme, TypeResult


@dataclass
class Report:
    location: Location
    episode: int = 0  # its place among the files, from 1
    detection: Detection = field(default_factory=Detection)
    bytes_read: int = 0  # with those of the siblings that were read for it


def detect_together(
    locations: Sequence[Location],
    kind: ItemKind,
    wanted: frozenset[SegmentType],
    *,
    on_file: Callable[[], None] = lambda: None,
) -> list[Report]:
    """Episodes are siblings, in order. A file whose bytes cannot be had is reported as unreadable."""
    batch = _Batch([Report(location, number) for number, location in enumerate(locations, 1)], kind)
    for number in range(len(locations)):
        batch.scan(number, wanted)
        batch.settle(number, season.LEARNT_FIRST)
        on_file()
    # A later episode may have taught what an earlier one lacked. Recaps and previews are learnt last.
    for learnt in (season.LEARNT_FIRST, frozenset(SegmentType), frozenset(SegmentType)):
        for number in range(len(locations)):
            batch.settle(number, learnt)
    return [replace(report, detection=batch.standing(report)) for report in batch.reports]


@dataclass
class _Batch:
    reports: list[Report]
    kind: ItemKind
    themes: tuple[Theme, ...] = ()  # newest first
    searches: list[season.ThemeSearch] = field(default_factory=list)

    def settle(self, number: int, learnt: frozenset[SegmentType]) -> None:
        """Searches the file again and learns themes of the `learnt` types from it, until it needs neither."""
        report = self.reports[number]
        while not report.detection.unreadable:
            newest, standing = self._newest_themes(), self.standing(report)
            if due := [part for part in report.detection.types if season.is_due_again(part, newest.get(part.type, 0))]:
                self.scan(number, season.with_dependent_types({part.type for part in due}, standing))
                continue
            if not (waiting := next((one for one in standing.types if one.wants_theme and one.type in learnt), None)):
                return
            self._learn(number, waiting)

    def standing(self, report: Report) -> Detection:
        """What the file's scans say, given the searches for themes so far."""
        types = season.after_searches(report.detection, self.searches, self._newest_themes(), report.episode).types
        return replace(report.detection, types=types)

    def scan(self, number: int, wanted: frozenset[SegmentType]) -> None:
        report, newest = self.reports[number], self._newest_themes()
        request = ScanRequest(
            report.location,
            self.kind,
            wanted,
            themes=self.themes,
            sibling_results=self._sibling_results(number),
            settled=tuple(segment for segment in self.standing(report).segments if segment.type not in wanted),
            earlier=tuple(other.location for other in reversed(self.reports[:number]))[: season.EARLIER_EPISODES],
        )
        try:
            found = scanning.scan(request)
        except MediaUnavailable as error:
            found = Detection(unreadable=str(error), cost=error.cost)
        except NoWeights as error:
            if len(wanted) > 1:  # a type may need no hearing
                for kind in filter(wanted.__contains__, scanning.SEARCH_ORDER):
                    self.scan(number, frozenset([kind]))
                return
            found = scanning.scan(replace(request, wanted=frozenset()))
            found = replace(found, types=scanning.none_of(request, Status.UNSURE, str(error)))
        found = replace(found, types=tuple(replace(one, newest_theme=newest.get(one.type, 0)) for one in found.types))
        report.detection = Detection(**vars(report.detection.updated_by(found)))
        report.bytes_read += found.cost.bytes_read

    def _learn(self, number: int, waiting: TypeResult) -> None:
        report, has_theme = self.reports[number], waiting.type in self._newest_themes()
        ranked = season.ranked_siblings(number, [1] * len(self.reports), has_theme=has_theme)
        siblings = sorted(ranked[: season.SIBLINGS])
        request = LearnRequest(
            report.location,
            waiting.type,
            waiting.theme_near or 0.0,
            tuple(self.reports[other].location for other in siblings),
            themes=self.themes,
            sibling_results=self._sibling_results(number),
            place=sum(other < number for other in siblings),
            settled=self.standing(report).segments,
        )
        try:
            learnt = learning.learn(request)
        except NoWeights as error:
            learnt = LearnResult(Learning.UNSETTLED, note=str(error))
        except MediaUnavailable as error:
            learnt = LearnResult(Learning.UNSETTLED, note=f"No theme could be learnt: {error}.", cost=error.cost)
        status = Learning.UNSETTLED if learnt.status.unfinished else learnt.status  # no later turn will come
        spent, content_hash = learnt.cost.bytes_read, report.detection.content_hash
        self.searches.append(season.ThemeSearch(content_hash, waiting.type, status, learnt.note, 0.0, spent))
        self.themes = learnt.themes + self.themes
        report.bytes_read += spent

    def _newest_themes(self) -> dict[SegmentType, int]:
        """For each type that has a theme, the number of its newest. They count from 1, as the daemon's ids do."""
        return {theme.type: number for number, theme in enumerate(reversed(self.themes), 1)}

    def _sibling_results(self, number: int) -> tuple[SiblingResult, ...]:
        """Nearest first."""
        others = sorted(range(len(self.reports)), key=lambda other: (abs(other - number), -other))[1:]
        done = (self.standing(self.reports[other]) for other in others if self.kind is ItemKind.EPISODE)
        return tuple(SiblingResult(one.duration, one.segments, one.content_hash) for one in done if one.duration)
