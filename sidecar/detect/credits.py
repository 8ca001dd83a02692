"""Proposes credits: runs of lettering with enough signs of credits, and the series' known ending."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from sidecar.detect.expected import Expected
from sidecar.detect.gate import BUDGET_SPENT, SHORTEST_CREDITS, admit
from sidecar.detect.index.chapters import LONGEST_CREDITS
from sidecar.detect.proposal import Finding, Need, Proposal, stated
from sidecar.detect.request import ScanRequest
from sidecar.detect.sound.known import ThemeMatch, find_known_theme
from sidecar.detect.sound.theme import known_themes
from sidecar.detect.spans import Span, joined, without
from sidecar.detect.text.logos import logos_in
from sidecar.detect.text.page import Page
from sidecar.detect.text.pages import CARDS_RATE, DISTANT_KEYFRAMES, JUST_BEFORE
from sidecar.detect.text.runs import LONGEST_STRIDE, LetteringRun, RunFinder
from sidecar.detect.text.signs import is_plain, lettering_signs
from sidecar.detect.timeline import Timeline
from sidecar.detect.witnesses.lettering import credit_pages
from sidecar.detect.witnesses.theme import clean_music, shared_pictures
from sidecar.detect.zone import Zone
from sidecar.media.errors import BudgetSpent, MediaUnreadable
from sidecar.model import ItemKind, SegmentType, Status, TypeResult

CREDITS = SegmentType.CREDITS
ENOUGH_POINTS = 60
JOINED_WITHIN = 2.0
SHORTEST_SONG = 27.0

# Seconds of story that are searched: from the end for the last credits, and before those for earlier ones.
LONGEST_SCENE_AFTER = {ItemKind.EPISODE: 300.0, ItemKind.MOVIE: 420.0}
LONGEST_SCENE_BETWEEN = {ItemKind.EPISODE: 75.0, ItemKind.MOVIE: 180.0}
EARLIEST_END = 0.4  # of the duration; lettering that ends sooner is the opening's
# Short credits lie near the end of the file, so the stride between samples lengthens with the distance from the end.
STRIDE_GROWTH = 0.12
BYTES_BETWEEN_KEYFRAMES = 30_000_000  # for one search


def find_credits(timeline: Timeline, request: ScanRequest) -> TypeResult:
    song = _ending_song(timeline, request)
    search = CreditsSearch(timeline, request.kind, Expected.of(timeline.media, request, song.music if song else None))
    try:
        search.search()
    except BudgetSpent:
        result = admit(timeline, CREDITS, _proposals(search, song, timeline.duration))
        return replace(result, status=Status.OUT_OF_BYTES, note=BUDGET_SPENT)
    if not search.pages.decoded_any and search.looked:
        raise MediaUnreadable("no picture near the end can be decoded")
    result = admit(timeline, CREDITS, _proposals(search, song, timeline.duration))
    if not result.segments and not result.note:
        note = f"No credits were found in the last {timeline.duration - search.reached:.0f} s."
        doubt = max(search.doubts, default=None)
        result = TypeResult(CREDITS, Status.UNSURE if doubt else Status.ABSENT, note=doubt[1] if doubt else note)
    if song or request.kind is not ItemKind.EPISODE or not timeline.sound or result.status is Status.OUT_OF_BYTES:
        return result
    # Cards over picture need no song if they are marked to the end of the file, and for as long as an ending lasts.
    whole = [one.start for one in result.segments if one.end == timeline.duration and one.length > SHORTEST_SONG]
    near = next((run.middle for run in search.over_picture if not whole or run.middle < whole[0]), None)
    return replace(result, wants_theme=near is not None or not result.segments, theme_near=near)


def _ending_song(timeline: Timeline, request: ScanRequest) -> ThemeMatch | None:
    """Reads nothing unless a song is known."""
    with suppress(MediaUnreadable):  # the gate says so if it needs the sound
        if timeline.sound and (songs := known_themes(request.themes, CREDITS)):
            match = find_known_theme(Zone(timeline, CREDITS), songs, request.sibling_results)
            return match if match and (match.is_enough or match.music.length > SHORTEST_SONG) else None
    return None


def _proposals(search: "CreditsSearch", song: ThemeMatch | None, duration: float) -> list[Proposal]:
    """Joined where they touch. The song makes one of its own only with its pictures, or if an admin taught it."""
    found = list(search.found)
    if song and song.is_enough and (song.shown or (song.theme.taught and song.is_whole)):
        start, end = song.span
        span = Span(start, duration if duration - end <= JOINED_WITHIN else end)
        if song.theme.taught:  # which also sets where the credits start
            found = [replace(one, span=Span(start, one.span.end)) if one.span.holds(start) else one for one in found]
            taught = stated(Finding(span, Need.PICTURE))
            found.append(Proposal(span, "theme+taught", *song.described("taught ending"), (taught,)))
        else:
            pictures = partial(shared_pictures, song), stated(Finding(Span(end, span.end), Need.PICTURE))
            found.append(Proposal(span, "theme", *song.described("ending"), pictures))
    refused = (part for span in search.refused for part in without(span, (one.span for one in found)))
    left_out = [(part, "its lettering may be story") for part in refused]
    sound, proposals = (partial(clean_music, song),) if song else (), []
    for span in joined((one.span for one in found), JOINED_WITHIN):
        parts = sorted((one for one in found if one.span.overlap(span)), key=lambda one: -one.span.length)
        source = "+".join(dict.fromkeys(name for one in parts for name in one.source.split("+")))
        witnesses = tuple(witness for one in parts for witness in one.of_picture)
        proposals.append(Proposal(span, source, parts[0].confidence, parts[0].evidence, witnesses, sound, left_out))
    return proposals


class CreditsSearch:
    """Samples keyframes back from the end, and weighs each run of lettering that it meets."""

    def __init__(self, timeline: Timeline, kind: ItemKind, expected: Expected) -> None:
        self.pages = timeline.pages
        self.found: list[Proposal] = []
        self.doubts: list[tuple[int, str]] = []  # a refused run's points, and why it was refused
        self.refused: list[Span] = []  # lettering beside a run that may be story
        self.over_picture: list[Span] = []  # runs that an ending song could settle
        self.reached = timeline.duration  # the earliest time searched
        self.looked = False
        self._media, self._dialogue, self._kind, self._expected = timeline.media, timeline.dialogue, kind, expected
        self._finder = RunFinder(self.pages, expected.backed)
        self._earliest = EARLIEST_END * timeline.duration
        self._followed: list[Span] = []
        self._spans_met: set[Span] = set()  # between distant keyframes
        self._bytes_between: float = BYTES_BETWEEN_KEYFRAMES  # still to be spent

    def search(self) -> None:
        self._walk_back(self._media.duration)
        for time in self._expected.places():
            known = len(self.found)
            if self._earliest <= time < self._media.duration and (run := self._look(time)) and self.found[known:]:
                self._walk_back(run.start - JUST_BEFORE)

    def _weigh(self, run: LetteringRun, limit: float) -> None:
        """`limit` is where the next credits start or the file ends. Logos may fill the time up to there."""
        # Lettering from the first second on is a slide show or a title reel, with no story to end.
        if not (SHORTEST_CREDITS <= run.span.length < LONGEST_CREDITS and run.span.start > JOINED_WITHIN):
            return
        leads_on = any(0 <= one.span.start - run.span.end <= JOINED_WITHIN for one in self.found)
        signs = [*lettering_signs(run, self.pages, leads_on), *self._expected.signs(run.span)] if run.pages else []
        points = sum(sign.points for sign in signs)
        if points < ENOUGH_POINTS:
            start, length = run.span.start, run.span.length
            self.doubts.append(
                (points, f"Lettering at {start:.0f} s lasts {length:.0f} s, but too little shows that it is credits.")
            )
            return
        sources = "+".join(dict.fromkeys(["lettering", *(sign.source for sign in signs)]))
        reasons = ", ".join(sign.reason for sign in signs)
        evidence = f"Lettering lasts {run.span.length:.0f} s, with these signs of credits: {reasons}."
        if run.span.end < limit and (logos := logos_in(Span(run.span.end, limit), self.pages)):
            evidence += f" Logos follow for {limit - run.span.end:.0f} s."
            run = LetteringRun(Span(run.span.start, limit), (*run.pages, *logos))
        witness = partial(credit_pages, run, self._finder, self._expected.songs)
        self.found.append(Proposal(run.span, sources, min(points, 99) / 100, evidence, (witness,)))

    def _walk_back(self, time: float) -> None:
        story_since = time
        while time >= (earliest := max(self._earliest, story_since - self._story_searched())):
            quiet = self._dialogue.last_quiet(earliest, time, SHORTEST_CREDITS)
            self.reached = min(self.reached, earliest if quiet is None else quiet)
            if quiet is None:
                return
            time, known = quiet, len(self.found)
            if (run := self._look(time)) and run.start < time:
                time = run.start - JUST_BEFORE
                story_since = time if self.found[known:] else story_since
                continue
            key, next_key = self.pages.video.span(time)
            if next_key - key > DISTANT_KEYFRAMES:
                self._look_between(Span(key, next_key))
                story_since = min([story_since, *(one.span.start for one in self.found[known:])])
            stride = min(SHORTEST_CREDITS + STRIDE_GROWTH * (self._media.duration - time), LONGEST_STRIDE)
            # The keyframe after a point is never a longer stride away than the point itself.
            time = min(key - JUST_BEFORE, self.pages.video.span(key - stride)[1])

    def _story_searched(self) -> float:
        if not self.found:
            return LONGEST_SCENE_AFTER[self._kind]
        like_siblings = self._expected.starts_like_siblings(min(one.span.start for one in self.found))
        return LONGEST_STRIDE if like_siblings else LONGEST_SCENE_BETWEEN[self._kind]

    def _look(self, time: float) -> Span | None:
        """Weighs the run at the keyframe before `time`, unless there is none or it has been met."""
        if self._is_followed(time):
            return None
        page, self.looked = self.pages.at_keyframe(time), True
        return self._follow(page)

    def _look_between(self, keyframes: Span) -> None:
        """Decodes between two distant keyframes if that is cheap. If it is not, credits may hide there."""
        if keyframes in self._spans_met:
            return
        self._spans_met.add(keyframes)
        usual = self._media.source.size / self._media.duration
        rate = self._media.byte_rate(*keyframes) or CARDS_RATE * usual
        if rate > CARDS_RATE * usual or rate * keyframes.length > self._bytes_between:
            where = f"between {keyframes.start:.0f} s and {keyframes.end:.0f} s"
            self.doubts.append((-1, f"No credits were seen, but no keyframe shows what lies {where}."))
            return
        self._bytes_between -= rate * keyframes.length
        time = keyframes.start
        while (time := time + SHORTEST_CREDITS / 2) < keyframes.end:
            if not self._is_followed(time):
                self._follow(self.pages.at(time))

    def _is_followed(self, time: float) -> bool:
        return any(span.holds(time) for span in self._followed)

    def _follow(self, page: Page) -> Span | None:
        if page.lies_in(self._followed):
            return None
        if not self._finder.is_promising(page):
            if page.has_unknown_script:
                self.doubts.append((0, f"Lettering at {page.time:.0f} s is in a script that cannot be read."))
            return None
        limit = min((one.span.start for one in self.found if one.span.start > page.time), default=self._media.duration)
        run = self._finder.run_through(page, limit)
        self._followed.append(run.span)
        self.refused += run.refused
        self._weigh(run, limit)
        if run.pages and not is_plain(run) and run.span.length >= 2 * SHORTEST_CREDITS:
            self.over_picture.append(run.span)
        return run.span
