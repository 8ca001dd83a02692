"""Learning what a season's recaps or previews have in common, from its episodes or from an admin's marker.

Shared music proves nothing alone: logos, monologues and last scenes have it too. Words or a card must say what it is.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, islice

import numpy as np

from sidecar.detect.agreement import Agreement
from sidecar.detect.index.chapters import LONGEST
from sidecar.detect.picture.thumbnails import compare_pictures
from sidecar.detect.recaps import preview, recap
from sidecar.detect.recaps.announcements import Announcement, keyframes, letters_of
from sidecar.detect.recaps.music import (
    CLEAN,
    PROBE_SECONDS,
    SHARED_SOMEWHERE,
    STEP,
    Recording,
    Signs,
    best_place,
    shared_music,
)
from sidecar.detect.recaps.pattern import Pattern, known_patterns
from sidecar.detect.recaps.rooms import ADJOINING_SECONDS, SHORTEST, SHORTEST_MUSIC, rooms_for
from sidecar.detect.request import LearnRequest, LearnResult
from sidecar.detect.sound.voice import find_talk
from sidecar.detect.spans import Span
from sidecar.detect.timeline import Timeline
from sidecar.model import Learning, SegmentType, Theme

RECAP, PREVIEW = SegmentType.RECAP, SegmentType.PREVIEW
SLACK_SECONDS = 1.0  # by which the titles' end or the file's start may differ between episodes
EDGE_SECONDS = 0.3  # by which an admin's time may miss the cut
FEWEST_TAUGHT_BYTES = 8  # of a marker's first words; any scene may have a shorter line
LOGO_SECONDS = 20.0  # of shared sound that may come before a recap's card
SHORTEST_UNANNOUNCED, LONGEST_UNANNOUNCED_PREVIEW = 12.0, 45.0  # seconds
STING_SECONDS, LONGEST_STING = 1.5, 6.0
TAIL_SECONDS = 12.0  # of a preview's room, in which two episodes are compared
CARD_SEARCH_SECONDS, CARD_SEARCH_STRIDE = 45.0, 2.0  # before the credits


@dataclass(frozen=True)
class _Side:
    """One episode's part in some shared music."""

    timeline: Timeline
    room: Span
    span: Span

    def signs(self, span: Span) -> Signs:
        recording = Recording.of(self.timeline.sound, self.room)
        assert recording
        return recording.signs(*span)


Pair = tuple[_Side, _Side]


def learn_pattern(request: LearnRequest, asker: Timeline, episodes: Sequence[Timeline]) -> LearnResult:
    """`episodes` are in the series' order, and include the one that asks."""
    segments = {result.content_hash: result.segments for result in request.sibling_results}
    segments[asker.content_hash] = request.settled
    for episode in episodes:
        episode.settled += segments.get(episode.content_hash, ())
    if request.taught:
        return _learn_taught(request.type, asker, Span(*request.taught))
    return _learn_shared(request.type, episodes, request.themes)


def _learn_shared(kind: SegmentType, episodes: Sequence[Timeline], themes: Sequence[Theme]) -> LearnResult:
    # A season's first episode seldom has a recap. A preview's place is only known once the credits are.
    compared = (
        episodes[1:]
        if kind is RECAP
        else [episode for episode in episodes if episode.spans_of(SegmentType.CREDITS)][:3]
    )
    if len(compared) < 2:
        return LearnResult(Learning.UNSETTLED, note=f"There are too few episodes to learn a {kind} from.")
    known = known_patterns(themes, kind)
    if any(_is_heard(kind, pattern, episode) for pattern in known for episode in compared[:2]):
        return LearnResult(Learning.NONE_SHARED, note=f"The season's {kind} music is already known.")
    for inner in (False, True):
        rooms = {episode: room for episode in compared if (room := rooms_for(kind, episode).get(inner))}
        pattern = _recap_pattern(rooms, episodes[0], inner) if kind is RECAP else _preview_pattern(rooms, inner)
        if pattern and not any(_adds_nothing_to(other, pattern) for other in known):
            return LearnResult(Learning.LEARNT, (pattern.theme(kind),))
    return LearnResult(Learning.NONE_SHARED, note=f"The season's episodes have no {kind} in common.")


def _learn_taught(kind: SegmentType, episode: Timeline, span: Span) -> LearnResult:
    rooms = [(inner, room) for inner, room in rooms_for(kind, episode).items() if room.overlap(span) > span.length / 2]
    if not (SHORTEST <= span.length <= LONGEST and rooms):
        place = "at the start or just after the intro" if kind is RECAP else "at the end or just before the credits"
        return LearnResult(Learning.UNSETTLED, note=f"A {kind} must last from 4 s to 3 minutes, and lie {place}.")
    inner, room = rooms[0]
    side, opening = _Side(episode, room, span), Span(span.start - EDGE_SECONDS, span.start + ADJOINING_SECONDS)
    pages = map(episode.pages.at_keyframe, keyframes(episode.pages, opening))
    card = next((page.text for page in pages if page.text and not page.dense), None)
    lines = [episode.dialogue.words(line) for line in episode.dialogue.lines_within(span.start, opening.end)[:1]]
    words = letters_of(" ".join(card.words if card else lines))
    pattern = replace(
        _pattern(kind, side, inner),
        words=words if len(words.encode()) >= FEWEST_TAUGHT_BYTES else "",
        has_card=bool(card),
        runs_on=room.end - span.end <= ADJOINING_SECONDS,
    )
    if kind is RECAP and not pattern.runs_on:
        end = span.end - EDGE_SECONDS
        pattern = replace(pattern, closing_sting=side.signs(Span(end - STING_SECONDS, end)))
    return LearnResult(Learning.LEARNT, (pattern.theme(kind),))


def _pattern(kind: SegmentType, side: _Side, inner: bool) -> Pattern:
    lead = side.span.start - side.room.start if kind is RECAP else side.room.end - side.span.start
    return Pattern(inner, lead, side.signs(side.span))


def _adds_nothing_to(known: Pattern, new: Pattern) -> bool:
    head = new.music[: len(new.music) // 2]
    same_music = best_place(head, known.music)[0] >= CLEAN / 3 if len(head) else known.words == new.words
    return known.inner == new.inner and same_music


def _pairs(rooms: dict[Timeline, Span], kind: SegmentType) -> Iterator[Pair]:
    """Each two episodes that share music where a recap would begin or a preview end."""
    for (one, here), (other, there) in combinations(rooms.items(), 2):
        if kind is RECAP and not _may_open_alike(_Side(one, here, here), _Side(other, there, there)):
            continue
        first, second = Recording.of(one.sound, here), Recording.of(other.sound, there)
        at, expected = here.start + SLACK_SECONDS, there.start + SLACK_SECONDS
        if kind is PREVIEW:
            back = min(TAIL_SECONDS, here.length, there.length) / 2 + SLACK_SECONDS
            at, expected = here.end - back, there.end - back
        within = Span(expected - SLACK_SECONDS, expected + SLACK_SECONDS + PROBE_SECONDS)
        if first and second and (shared := shared_music(first, at, second, within)):
            yield _Side(one, here, shared.span), _Side(other, there, shared.in_second)


def _may_open_alike(*pair: _Side) -> bool:
    """By an announcement or by the first keyframes, which cost a twentieth of what listening does."""
    pictures = []
    for side in pair:
        opening = Span(max(0, side.room.start - SLACK_SECONDS / 2), side.room.start + ADJOINING_SECONDS)
        first = next(keyframes(side.timeline.pages, opening), None)
        if first is None or recap.announcement_in(side.timeline, side.room, Span(first - 0.01, first + 0.01)):
            return True
        pictures.append(side.timeline.thumbnails.at(side.timeline.thumbnails.keyframe_before(first)).pixels)
    return compare_pictures(pictures[0], pictures[1:]) is not Agreement.DIFFERENT


def _recap_pattern(rooms: dict[Timeline, Span], first_episode: Timeline, inner: bool) -> Pattern | None:
    if not (pairs := sorted(_pairs(rooms, RECAP), key=lambda pair: -pair[0].span.length)):
        return None
    one, other = pairs[0]
    announced, also = map(_recap_announcement, (one, other))
    if announced and also:
        # Logos come before the announcement, and it may come after all that is shared.
        start = one.span.start if announced.time - one.span.start <= ADJOINING_SECONDS else announced.time
        side = replace(one, span=Span(start, max(one.span.end, start + 0.1)))
        pattern = replace(_pattern(RECAP, side, inner), has_card=announced.on_card, words=_same_words(announced, also))
        is_proven = announced.is_certain or bool(pattern.words) or side.span.length >= SHORTEST_MUSIC
    else:
        pattern = _pattern(RECAP, one, inner)
        is_proven = _opens_with_a_sting(one, other) and not _is_heard(RECAP, pattern, first_episode)
    if not is_proven:
        return None
    ends = {side.timeline: side for pair in reversed(pairs) for side in pair}.values()  # each episode's longest share
    lengths = [side.span.length for side in ends if side.room.end - side.span.end <= ADJOINING_SECONDS]
    if lengths:
        # The longest recap outlasts what it shares with any other, so it alone may fall short of the titles.
        varies = max(lengths) - min(lengths) > ADJOINING_SECONDS
        return replace(pattern, runs_on=varies and len(lengths) >= len(ends) - 1)
    return replace(pattern, closing_sting=_closing_sting(list(ends)))


def _recap_announcement(side: _Side) -> Announcement | None:
    last = min(side.span.end + ADJOINING_SECONDS, side.span.start + LOGO_SECONDS)
    return recap.announcement_in(side.timeline, side.room, Span(max(0, side.room.start - SLACK_SECONDS / 2), last))


def _opens_with_a_sting(one: _Side, other: _Side) -> bool:
    """Both open with the same sound and picture. The music then goes on under talk and other pictures."""
    start, sound = one.span.start, one.timeline.sound
    if one.span.length < SHORTEST_UNANNOUNCED or not sound:
        return False
    sting = one.signs(Span(start + 0.1, start + STING_SECONDS))
    return (
        best_place(sting, other.signs(Span(other.span.start, other.span.start + STING_SECONDS + 0.1)))[0] >= CLEAN
        and _same_picture(one, other, SLACK_SECONDS)
        and not all(_same_picture(one, other, share * one.span.length) for share in (0.5, 0.75))
        and bool(find_talk(sound, one.span.middle - SHORTEST, one.span.middle + SHORTEST))
    )


def _is_heard(kind: SegmentType, pattern: Pattern, episode: Timeline) -> bool:
    """By one probe where the pattern's music should begin."""
    room = rooms_for(kind, episode).get(pattern.inner)
    if not (room and len(pattern.music) and (recording := Recording.of(episode.sound, room))):
        return False
    start = SLACK_SECONDS + (room.start + pattern.lead if kind is RECAP else room.end - pattern.lead)
    return best_place(recording.signs(start, start + PROBE_SECONDS), pattern.music)[0] >= 1.5 * SHARED_SOMEWHERE


def _same_picture(one: _Side, other: _Side, seconds_in: float) -> bool:
    pixels = one.timeline.thumbnails.at(one.span.start + seconds_in).pixels
    return compare_pictures(pixels, other.timeline.thumbnails.around(other.span.start + seconds_in)) is Agreement.SAME


def _closing_sting(sides: Sequence[_Side]) -> Signs:
    """The first short sound after the shared music that three episodes have, well apart from their titles.

    This hears over a minute of each, so it is left out where subtitles can show a recap's end.
    """
    spans = [
        Span(side.span.end - STING_SECONDS, min(side.room.end - SHORTEST, side.span.start + recap.LONGEST_UNPROVEN))
        for side in sides
        if side.timeline.spans_of(SegmentType.INTRO) and not side.timeline.dialogue.is_complete
    ]
    shared: list[Signs] = []
    if len(spans) == len(sides) >= 3 and all(span.length > STING_SECONDS for span in spans):
        others = [side.signs(span) for side, span in zip(sides[1:], spans[1:], strict=True)]
        first = max(spans[0].start, sides[0].span.start + SHORTEST_MUSIC)
        for start in np.arange(first, spans[0].end - STING_SECONDS, STEP).tolist():
            sting = sides[0].signs(Span(start, start + STING_SECONDS))
            if all(best_place(sting, other)[0] >= CLEAN for other in others):
                shared.append(sting)
            elif shared:
                break
    # The last window that agrees holds a moment of what follows.
    return shared[-2:][0] if 0 < len(shared) * STEP <= LONGEST_STING else np.zeros(0, np.float32)


def _preview_pattern(rooms: dict[Timeline, Span], inner: bool) -> Pattern | None:
    # Before the credits, a season's last scenes share music too, so nothing is heard there unless a card is seen.
    if inner and not any(_preview_announcement(episode, room, room) for episode, room in islice(rooms.items(), 1)):
        return None
    pairs = [pair for pair in _pairs(rooms, PREVIEW) if pair[0].span.length >= SHORTEST_MUSIC]
    # The shortest, since two episodes' last scenes may end on the same cue.
    for one, other in sorted(pairs, key=lambda pair: pair[0].span.length)[:1]:
        announced, also = (_preview_announcement(side.timeline, side.room, side.span) for side in (one, other))
        if announced and also and announced.time < one.span.middle:
            start = one.span.start if announced.time - one.span.start <= ADJOINING_SECONDS else announced.time
            return _pattern(PREVIEW, replace(one, span=Span(start, one.span.end)), inner)
        if (announced and also) or (not inner and _closes_with_a_card(one, other, pairs)):
            return _pattern(PREVIEW, one, inner)
    found = [_preview_announcement(episode, room, room) for episode, room in islice(rooms.items(), 2)]
    if len(found) < 2 or not (found[0] and found[1]):
        return None
    words = _same_words(found[0], found[1])
    return Pattern(inner, 0.0, words=words, has_card=found[0].on_card) if words or found[0].on_card else None


def _same_words(one: Announcement, other: Announcement) -> str:
    """Everyday words such as "Next time" are believed once two episodes have the same in that place."""
    return letters_of(one.words) if letters_of(one.words) == letters_of(other.words) else ""


def _preview_announcement(episode: Timeline, room: Span, span: Span) -> Announcement | None:
    searched = Span(max(span.start - SLACK_SECONDS, span.end - CARD_SEARCH_SECONDS), span.end)
    return preview.announcement_in(episode, span, keyframes(episode.pages, searched, CARD_SEARCH_STRIDE))


def _closes_with_a_card(one: _Side, other: _Side, pairs: Sequence[Pair]) -> bool:
    """Whether talk and then a card come under the same music each week.

    An ending song may also run on under a last scene and a logo. So the card must change its words from week to week,
    or the music must begin apart from the credits in some episode.
    """
    sound = one.timeline.sound
    cards = [side.timeline.pages.at(side.span.end - SLACK_SECONDS) for side in (one, other)]
    if not (sound and one.span.length <= LONGEST_UNANNOUNCED_PREVIEW and cards[0].styled_like(cards[1])):
        return False
    words = {letters_of(" ".join(card.text.words)) for card in cards if card.text}
    stands_apart = any(side.span.start - side.room.start > SHORTEST for pair in pairs for side in pair)
    return (len(words) > 1 or stands_apart) and bool(find_talk(sound, one.span.start, one.span.start + 2 * SHORTEST))
