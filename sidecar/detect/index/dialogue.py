"""A map of the dialogue, from the subtitles' times. A few lines are read, to tell speech from lyrics and signs."""

from bisect import bisect_left, bisect_right
from functools import cache
from operator import attrgetter

from sidecar.detect.index.lines import LineKind, kind_of_line, words_of
from sidecar.detect.index.subtitle_fit import fits_the_sound
from sidecar.detect.sound.voice import find_talk
from sidecar.detect.spans import Span, joined, without
from sidecar.media.audio import Soundtrack
from sidecar.media.container import Media
from sidecar.media.subtitle_files import SubtitleFile, subtitle_files
from sidecar.media.subtitles import LONGEST_SECONDS, Subtitle, Subtitles, SubtitleTrack

FEWEST_LINES_A_MINUTE = 3  # a track with fewer translates only signs or foreign speech
SAME_SCENE_SECONDS = 20.0  # lines between two spoken ones this near are taken for speech, unread
SAME_LINE_SECONDS = 1.0  # karaoke and moving signs are many events for one line
LISTEN_SECONDS = 4.0  # to each stretch of doubtful lines, this much at a time


class Dialogue:
    """Without subtitles it knows of no line and is not complete. A subtitle file counts only if it fits the sound."""

    def __init__(self, media: Media, sound: Soundtrack | None) -> None:
        subtitles = _chosen(media, sound)
        self.lines = subtitles.lines if subtitles else []  # of every kind; their times are free
        # Whether a gap means that nobody speaks. The lines of a forced track still show that somebody does.
        self.is_complete = bool(subtitles and _is_complete(subtitles, len(self.lines), media))
        self.is_from_a_file = isinstance(subtitles, SubtitleFile)
        self._text = cache(lambda line: subtitles.text(line) if subtitles else None)
        self._kind = cache(lambda line: kind_of_line(self._text(line)))

    def spoken(self, start: float, end: float, sound: Soundtrack | None = None) -> list[Span]:
        """The spoken lines that overlap a stretch. Doubtful ones count, unless `sound` is given and has no talk."""
        lines = self._classified(start, end)
        spoken = [Span(line.start, line.end) for line, kind in lines if kind is LineKind.SPEECH]
        doubtful = [Span(line.start, line.end) for line, kind in lines if kind is LineKind.DOUBTFUL]
        for stretch in joined(doubtful, LISTEN_SECONDS):
            heard = Span(max(stretch.start, start), min(stretch.end, end))
            spoken += _with_talk(heard, sound) if sound else [stretch]
        return joined(spoken)

    def gaps(self, start: float, end: float, least: float, *, keep_doubtful: bool = False) -> list[Span]:
        """The stretches of `least` seconds or more in which no line is spoken. Lyrics do not close a gap.

        With `keep_doubtful`, nor do lines that may be lyrics.
        """
        closing = (LineKind.SPEECH,) if keep_doubtful else (LineKind.SPEECH, LineKind.DOUBTFUL)
        spoken = [Span(line.start, line.end) for line, kind in self._classified(start, end) if kind in closing]
        return [gap for gap in without(Span(start, end), spoken) if gap.length >= least]

    def last_quiet(self, earliest: float, latest: float, least: float) -> float | None:
        """The last time between the two that may lie in `least` seconds without speech."""
        if not self.lines_within(latest - least, latest):
            return latest
        gaps = self.gaps(earliest - least, latest + least, least, keep_doubtful=True)
        return next((min(gap.end, latest) for gap in reversed(gaps) if gap.start < latest), None)

    def lines_within(self, start: float, end: float) -> list[Subtitle]:
        """Those of any kind that overlap a stretch. Reads nothing."""
        first, last = (bisect_left(self.lines, at, key=attrgetter("start")) for at in (start - LONGEST_SECONDS, end))
        return [line for line in self.lines[first:last] if line.end > start]

    def words(self, line: Subtitle) -> str:
        """Empty for a picture. A line of a track costs a read."""
        return words_of(self._text(line) or "")

    def is_speech(self, line: Subtitle) -> bool:
        return kind_of_line(self._text(line)) is not LineKind.NOT_SPEECH

    def _classified(self, start: float, end: float) -> list[tuple[Subtitle, LineKind]]:
        lines = self.lines_within(start, end)
        kinds: list[LineKind] = []
        while len(kinds) < len(lines):
            line = lines[len(kinds)]
            kind = self._kind(line)
            reach = SAME_LINE_SECONDS if kind is LineKind.NOT_SPEECH else SAME_SCENE_SECONDS
            last = bisect_right(lines, line.start + reach, key=attrgetter("start")) - 1
            kinds += [kind] * max(1, last - len(kinds) if self._kind(lines[last]) is kind else 1)
        return list(zip(lines, kinds, strict=True))


def _chosen(media: Media, sound: Soundtrack | None) -> Subtitles | None:
    """A full track of text comes first, since its times need no check."""
    track = SubtitleTrack.of(media)
    if track and not track.is_pictures and _is_complete(track, len(track.lines), media):
        return track
    for file in subtitle_files(media.source):
        spoken = [
            Span(line.start, line.end)
            for line in file.lines
            if kind_of_line(file.text(line)) is not LineKind.NOT_SPEECH
        ]
        if _is_complete(file, len(spoken), media) and sound and fits_the_sound(spoken, sound):
            return file
    return track


def _is_complete(subtitles: Subtitles, lines: int, media: Media) -> bool:
    return not subtitles.is_forced and lines >= FEWEST_LINES_A_MINUTE * media.duration / 60


def _with_talk(stretch: Span, sound: Soundtrack) -> list[Span]:
    """Listens at both ends and in the middle. Talk at any of them makes the whole stretch dialogue."""
    slack = max(0.0, stretch.length - LISTEN_SECONDS)
    starts = dict.fromkeys(stretch.start + share * slack for share in (0.5, 0, 1))
    length = min(LISTEN_SECONDS, stretch.length)
    return [stretch] if any(find_talk(sound, start, start + length) for start in starts) else []
