"""A map of the dialogue, from the subtitles' times. A few lines are read, to tell speech from lyrics and signs."""

import re
from bisect import bisect_right
from enum import Enum, auto
from functools import cache

from sidecar.detect.sound.voice import find_talk
from sidecar.detect.spans import Span, joined, without
from sidecar.media.audio import Soundtrack
from sidecar.media.container import Media
from sidecar.media.subtitles import Subtitle, SubtitleTrack

FEWEST_LINES_A_MINUTE = 3  # a track with fewer translates only signs or foreign speech
SAME_SCENE_SECONDS = 20.0  # lines between two spoken ones this near are taken for speech, unread
SAME_LINE_SECONDS = 1.0  # karaoke and moving signs are many events for one line
LISTEN_SECONDS = 4.0  # to each stretch of doubtful lines, this much at a time

ASS_EVENT = re.compile(r"\d+,-?\d+,([^,]*),(?:[^,]*,){5}(.*)", re.DOTALL)  # its style and its text
ASS_STYLE_NOT_SPEECH = re.compile(
    r"(?<![a-z])(?:op|ed|ts)(?![a-z])|opening|ending|song|lyric|kara|romaji|kanji|sign|(?<!sub)title|credit|typeset|note",
    re.IGNORECASE,
)
LYRIC = re.compile(r"[♪♫♬♩]|\\[kK][fo]?\d|^\W*#|#\W*$")
PLACED = re.compile(r"\\(?:pos|move|p[1-9])")
MARKUP = re.compile(r"<[^>]*>|\{[^}]*\}")
SOUND_DESCRIPTION = re.compile(r"\[[^]]*\]|\([^)]*\)|\uff08[^\uff09]*\uff09|\*[^*]*\*")
SUBTITLER = re.compile(
    r"www\.|https?:|\.(?:com|org|net)\b|^\W*(?:sub(?:title)?s?|subtitl\w+|caption\w*|sync\w*|translat\w+)\b.*(?:\bby\b|:)"
    r"|untertitel|sous-titr|subt[ií]tulos|sottotitoli|ondertitel|legendas|字幕",
    re.IGNORECASE | re.DOTALL,
)
ITALIC = re.compile(r"<i>|\\i1")
FULL_STOP = re.compile(r"(?<!\.)\.(?!\.)|。")
SENTENCE_MARK = re.compile(r"[.!?…。\uff01\uff1f؟।]")


class LineKind(Enum):
    SPEECH = auto()
    NOT_SPEECH = auto()  # lyrics, signs, descriptions of sounds and the subtitler's name
    DOUBTFUL = auto()  # a picture, or unpunctuated words, which may be lyrics


def kind_of_line(text: str | None) -> LineKind:
    if text is None or "\0" in text or "\ufffd" in text:  # a picture, or compressed
        return LineKind.DOUBTFUL
    if event := ASS_EVENT.fullmatch(text):
        style, text = event.groups()
        if ASS_STYLE_NOT_SPEECH.search(style):
            return LineKind.NOT_SPEECH
    words = SOUND_DESCRIPTION.sub("", MARKUP.sub("", text))
    if LYRIC.search(text) or LYRIC.search(words) or SUBTITLER.search(words) or not any(map(str.isalpha, words)):
        return LineKind.NOT_SPEECH
    # Lyrics are often set in italics, and may ask or exclaim, but they have no full stop.
    if (FULL_STOP if ITALIC.search(text) else SENTENCE_MARK).search(words):
        return LineKind.SPEECH
    return LineKind.NOT_SPEECH if PLACED.search(text) else LineKind.DOUBTFUL


class Dialogue:
    """Without a subtitle track it knows of no line and is not complete."""

    def __init__(self, media: Media) -> None:
        track = SubtitleTrack.of(media)
        self.lines = track.lines if track else []  # of every kind; their times are free
        # Whether a gap means that nobody speaks. The lines of a forced track still show that somebody does.
        self.is_complete = bool(
            track and not track.is_forced and len(self.lines) >= FEWEST_LINES_A_MINUTE * media.duration / 60
        )
        self._kind = cache(lambda line: kind_of_line(track.text(line) if track else None))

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
        if not any(latest - least < line.end and line.start < latest for line in self.lines):
            return latest
        gaps = self.gaps(earliest - least, latest + least, least, keep_doubtful=True)
        return next((min(gap.end, latest) for gap in reversed(gaps) if gap.start < latest), None)

    def _classified(self, start: float, end: float) -> list[tuple[Subtitle, LineKind]]:
        lines = [line for line in self.lines if line.end > start and line.start < end]
        kinds: list[LineKind] = []
        while len(kinds) < len(lines):
            line = lines[len(kinds)]
            kind = self._kind(line)
            reach = SAME_LINE_SECONDS if kind is LineKind.NOT_SPEECH else SAME_SCENE_SECONDS
            last = bisect_right(lines, line.start + reach, key=lambda other: other.start) - 1
            kinds += [kind] * max(1, last - len(kinds) if self._kind(lines[last]) is kind else 1)
        return list(zip(lines, kinds, strict=True))


def _with_talk(stretch: Span, sound: Soundtrack) -> list[Span]:
    """Listens at both ends and in the middle. Talk at any of them makes the whole stretch dialogue."""
    slack = max(0.0, stretch.length - LISTEN_SECONDS)
    starts = dict.fromkeys(stretch.start + share * slack for share in (0.5, 0, 1))
    length = min(LISTEN_SECONDS, stretch.length)
    return [stretch] if any(find_talk(sound, start, start + length) for start in starts) else []
