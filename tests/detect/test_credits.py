"""Each kind of credits and each kind of trap, on small generated clips."""

from dataclasses import replace

import av
import pytest
from PIL import Image, ImageDraw, ImageFont

from sidecar.demo.parts import Part, Scenery, black, credit_cards, credits_roll, dark_story, prose, story, subtitles
from sidecar.demo.sound import music
from sidecar.demo.video import Encoding, write_video
from sidecar.detect.learning import learn
from sidecar.detect.request import LearnRequest, ScanRequest, SiblingResult
from sidecar.detect.scan import scan
from sidecar.media.location import Location
from sidecar.model import ItemKind, Outcome, Segment, SegmentType
from tests.detect.intro_clips import RATE, speech

SILENT = Encoding(audio_codec=None)
LONG_GAPS = Encoding(audio_codec=None, gop_seconds=10)
CREDITS = frozenset([SegmentType.CREDITS])
PICTURE = Scenery(brightness=0.7)


def written(text, at=(0.5, 0.5), height=0.07, drift=0.0):
    """Fixed words, at a place and height given as shares of the frame."""

    def lettering(size, seconds, rng):
        def paint(time):
            mask = Image.new("L", size)
            place = size[0] * (at[0] + drift * time), size[1] * at[1]
            ImageDraw.Draw(mask).multiline_text(place, text, 255, ImageFont.load_default(size[1] * height), "mm")
            return mask

        return paint

    return lettering


def typed(*lines):
    """One more line every two seconds."""

    def lettering(size, seconds, rng):
        def paint(time):
            mask = Image.new("L", size)
            text, font = "\n".join(lines[: 1 + int(time / 2)]), ImageFont.load_default(size[1] * 0.06)
            ImageDraw.Draw(mask).multiline_text(
                (size[0] * 0.2, size[1] * 0.22), text, 255, font, spacing=size[1] * 0.04
            )
            return mask

        return paint

    return lettering


def scribbled(count):
    """A line of letters that the font lacks, and so draws as boxes."""
    return written("\u0e01" * count)


def emblem(size, seconds, rng):
    mask = Image.new("L", size)
    for radius in (15, 30, 45):
        ImageDraw.Draw(mask).circle((size[0] / 2, size[1] / 2), radius, outline=255, width=6)
    return lambda time: mask


def shrunk(part, share, corner):
    """The same lettering in a smaller box, whose top left `corner` is given as shares of the frame."""

    def lettering(size, seconds, rng):
        paint = part.lettering(size, seconds, rng)

        def paint_small(time):
            mask = Image.new("L", size)
            small = paint(time).resize((round(size[0] * share), round(size[1] * share)))
            mask.paste(small, (round(size[0] * corner[0]), round(size[1] * corner[1])))
            return mask

        return paint_small

    return replace(part, lettering=lettering)


def sign(seconds, text="CENTRAL STATION\nPlatforms One to Nine"):
    return Part("sign", seconds, PICTURE, written(text, (0.3, 0.4), drift=0.01))


LOGO = Part("logo", 4, (20, 50, 90), written("BLUE HERON", height=0.15))
EMBLEM = Part("logo", 4, lettering=emblem)
CHANNEL = Part("channel", 12, PICTURE, written("TV 9 HD", (0.88, 0.08)))
CAPTION_ON_BLACK = replace(subtitles(6), background=(0, 0, 0))


@pytest.fixture
def detect(tmp_path):
    def detect(parts, encoding=SILENT, **more):
        path = write_video(tmp_path / "clip.mkv", parts, encoding).path
        return scan(ScanRequest(Location(str(path)), ItemKind.EPISODE, CREDITS, **more))

    return detect


def assert_spans(detection, *expected):
    """An edge may fall a second inside the credits, and hardly at all outside them."""
    found = [(segment.start, segment.end) for segment in detection.segments]
    assert len(found) == len(expected), detection
    for (start, end), (true_start, true_end) in zip(found, expected, strict=True):
        assert true_start - 0.25 <= start <= true_start + 1, found
        assert true_end - 1 <= end <= true_end + 0.25, found


@pytest.mark.parametrize(
    "credits",
    [
        credits_roll(12),
        credit_cards(10),
        credit_cards(12, background=(250, 250, 250), ink=(0, 0, 0)),
        credit_cards(12, background=(220, 160, 30), ink=(60, 30, 10)),
        credit_cards(12, background=PICTURE),
        credits_roll(12, background=PICTURE),
        shrunk(credit_cards(12, background=PICTURE), 0.7, (-0.1, 0.15)),
        shrunk(credits_roll(12, background=(20, 20, 20)), 0.5, (0.25, 0.25)),
    ],
    ids=["roll", "ten seconds", "on white", "on colour", "over picture", "roll over picture", "squeezed", "tiny"],
)
def test_credits_are_found_and_end_with_the_file(detect, credits):
    detection = detect([story(11), credits])
    assert_spans(detection, (11, 11 + credits.seconds))
    [segment] = detection.segments
    assert segment.end == detection.duration
    assert (detection.outcome, segment.source) == (Outcome.FOUND, "lettering")
    assert segment.confidence >= 0.6
    assert "a job title" in segment.evidence


STORY = {
    "dark scene": [dark_story(11)],
    "act break": [black(5), dark_story(6)],
    "epilogue": [prose(11)],
    "epilogue in capitals": [
        Part("prose", 4, lettering=written(words))
        for words in ("NORA FINCH LEFT TOWN\nFOR GOOD", "NO ONE TOOK OVER\nTHAT MILL", "BOTH SONS GOT OUT ALIVE")
    ],
    "epilogue in a script that is not read": [Part("prose", 4, lettering=scribbled(count)) for count in (9, 13, 11)],
    "terminal": [Part("terminal", 12, lettering=typed("LOGIN OK", "OPEN VAULT", "ACCESS DENIED", "RETRY", "ALARM"))],
    "epilogue over picture": [prose(11, background=PICTURE)],
    "subtitles": [subtitles(11)],
    "subtitles on black": [CAPTION_ON_BLACK],
    "channel logo": [CHANNEL],
    "sign": [sign(11)],
    "sign that names a job": [sign(11, "CASTING OFFICE\nSecond Floor")],
}


def test_story_is_no_credits(detect):
    parts = [part for trap in STORY.values() for part in (*trap, story(3))]
    assert detect([black(90), *parts]).segments == ()


@pytest.mark.parametrize("name", STORY)
def test_story_just_before_the_credits_stays(detect, name):
    start = 6 + sum(part.seconds for part in STORY[name])
    assert_spans(detect([story(6), *STORY[name], credit_cards(12)]), (start, start + 12))


def test_a_terminal_is_no_credits_even_as_the_last_thing_shown(detect):
    assert detect([story(20), *STORY["terminal"]]).segments == ()


def test_cards_that_name_no_known_job_count_if_they_lead_into_a_roll(detect):
    names = ["Ann Lee", "Bartholomew Okoro", "Ines Duarte", "Maximilian Featherstone", "Kofi Ba", "Rosalind Marsh"]
    cards = [Part("card", 4, PICTURE, written(f"Wrangler\n{name}")) for name in names]
    assert detect([story(20), *cards, story(5)]).segments == ()
    assert_spans(detect([story(20), *cards, credits_roll(12)]), (20, 56))


def test_a_roll_that_leaves_the_picture_before_a_black_end_ends_with_the_file(detect):
    def slow_exit(size, seconds, rng):
        page = "\n".join(f"{job}   Ann Lee" for job in ["Editor", "Sound", "Music", "Camera"] * 2)
        return lambda time: written(page, (0.5, 0.55 - time * 0.05), 0.05)(size, seconds, rng)(time)

    detection = detect([story(20), Part("roll", 20, lettering=slow_exit), black(3)])
    assert_spans(detection, (20, detection.duration))


@pytest.mark.parametrize("text", ["CENTRAL STATION\nPlatform Nine", "CASTING OFFICE\nSecond Floor"])
def test_a_sign_before_cards_over_picture_stays(detect, text):
    assert_spans(detect([story(6), sign(7, text), credit_cards(12, background=PICTURE)]), (13, 25))


@pytest.mark.parametrize("scene", [story(3), dark_story(8), subtitles(8), prose(7), sign(8), story(70)])
def test_a_scene_after_the_credits_stays(detect, scene):
    assert_spans(detect([story(45), credits_roll(14), black(1), scene]), (45, 59))


@pytest.mark.parametrize("scene", [story(5), dark_story(20), prose(7)], ids=["short", "dark", "epilogue"])
def test_a_scene_between_credits_gives_two_segments(detect, scene):
    resumed = 33 + scene.seconds
    assert_spans(detect([story(21), credit_cards(12), scene, credits_roll(12)]), (21, 33), (resumed, resumed + 12))


def test_scenes_that_no_keyframe_shows_stay(detect):
    parts = [story(19), credit_cards(14), story(5), credit_cards(15), story(5)]
    assert_spans(detect(parts, LONG_GAPS), (19, 33), (38, 53))


def test_logos_and_dubbing_cards_belong_to_the_credits(detect):
    detection = detect([story(21), credits_roll(12), LOGO, black(2), EMBLEM, credit_cards(9), EMBLEM, black(3)])
    assert_spans(detection, (21, 59))
    assert detection.segments[0].end == detection.duration


def test_opening_credits_are_not_the_end(detect):
    assert detect([story(4), credit_cards(12), story(40)]).segments == ()


def test_a_right_chapter_is_evidence(detect):
    detection = detect([story(12, chapter="Story"), credit_cards(12, chapter="End Credits")])
    assert_spans(detection, (12, 24))
    assert detection.segments[0].source == "lettering+chapter"


def test_a_chapter_on_the_dubbing_cards_does_not_hide_the_start(detect):
    assert_spans(detect([story(12, chapter="Story"), credits_roll(12), credit_cards(9, chapter="Credits")]), (12, 33))


def test_a_chapter_that_spans_a_scene_does_not_skip_it(detect):
    parts = [story(20, chapter="Story"), credit_cards(12, chapter="Credits"), story(10), credits_roll(12)]
    assert_spans(detect(parts), (20, 32), (42, 54))


def test_hints_alone_make_no_marker(detect):
    sibling = SiblingResult(30, (Segment(SegmentType.CREDITS, 15, 30, "lettering", 0.9, ""),))
    parts = [story(15, chapter="Story"), dark_story(15, chapter="Credits")]
    detection = detect(parts, sibling_results=(sibling,), stops=(15, 15, 14))
    assert (detection.outcome, detection.segments) == (Outcome.NOTHING_FOUND, ())
    assert "No credits" in detection.note


def test_where_viewers_stopped_takes_the_search_further_back(detect, monkeypatch):
    monkeypatch.setattr("sidecar.detect.credits.LONGEST_SCENE_AFTER", {ItemKind.EPISODE: 10})
    parts = [story(20), credits_roll(12), story(20)]
    assert detect(parts).segments == ()
    assert_spans(detect(parts, stops=(32,)), (20, 32))


def test_lettering_that_proves_too_little_is_unsure(detect):
    detection = detect([story(10), Part("title", 10, lettering=written("To Be Continued"))])
    assert (detection.outcome, detection.segments) == (Outcome.UNSURE, ())
    assert "too little" in detection.note


@pytest.mark.parametrize("budget", [1000, 140_000, 250_000])
def test_a_spent_budget_is_unsure(detect, budget):
    detection = detect([story(20), credits_roll(30)], byte_budget=budget)
    assert (detection.outcome, detection.segments) == (Outcome.UNSURE, ())
    assert detection.cost.bytes_read <= budget


def test_cost_does_not_grow_with_the_story(detect):
    short, long = (detect([black(seconds), story(90), credits_roll(12)]).cost for seconds in (150, 600))
    assert long.requests <= short.requests + 2
    assert long.bytes_read <= 1.2 * short.bytes_read


def test_an_intro_only_scan_looks_at_no_credits(tmp_path):
    path = write_video(tmp_path / "clip.mkv", [story(10), credits_roll(12)]).path
    assert scan(ScanRequest(Location(str(path)), ItemKind.EPISODE, frozenset([SegmentType.INTRO]))).segments == ()


def with_talk(source, target, start, end):
    """The same picture, with speech in place of its music between two times."""
    samples = music((1,), 50 * RATE, RATE)
    samples[start * RATE : end * RATE] = speech(1, (end - start) * RATE)
    sound = av.AudioFrame.from_ndarray(samples[None].astype("float32"), "fltp", "mono")
    sound.sample_rate, sound.pts = RATE, 0
    with av.open(source) as old, av.open(target, "w") as new:
        picture, track = new.add_stream_from_template(old.streams.video[0]), new.add_stream("flac", RATE, layout="mono")
        packets = [packet for packet in old.demux() if packet.size]
        for packet in packets:
            packet.stream = picture
        packets += [packet for packet in track.encode(sound) + track.encode() if packet.size]
        new.mux(sorted(packets, key=lambda packet: packet.pts * packet.time_base))
    return scan(ScanRequest(Location(str(target)), ItemKind.MOVIE))


def test_a_scene_with_dialogue_under_the_cards_stays(tmp_path):
    clip = write_video(tmp_path / "a.mkv", [story(20), credit_cards(30, background=PICTURE)], SILENT).path
    [segment] = with_talk(clip, tmp_path / "b.mkv", 0, 32).segments
    assert 31 <= segment.start <= 36
    throughout = with_talk(clip, tmp_path / "c.mkv", 0, 50)
    assert (throughout.outcome, throughout.segments) == (Outcome.UNSURE, ())
    assert "talk" in throughout.note


def test_a_voice_over_plain_credits_is_no_story(tmp_path):
    clip = write_video(tmp_path / "a.mkv", [story(20), credit_cards(30)], SILENT).path
    assert_spans(with_talk(clip, tmp_path / "b.mkv", 0, 50), (20, 50))


def test_an_ending_song_is_learnt_and_bridges_pauses_in_the_lettering(tmp_path):
    song = [
        story(3, tune=5),
        credit_cards(15, background=PICTURE, tune=6),
        story(8, tune=7),
        credit_cards(9, background=PICTURE, tune=8),
    ]
    first, second = (
        Location(str(write_video(tmp_path / f"{n}.mkv", [story(n), *song, story(8)]).path)) for n in (50, 56)
    )
    waiting = scan(ScanRequest(first, ItemKind.EPISODE, CREDITS)).types[0]
    learnt = learn(LearnRequest(first, SegmentType.CREDITS, waiting.learn_at, (second,)))
    found = scan(ScanRequest(first, ItemKind.EPISODE, CREDITS, themes=learnt.themes))
    assert_spans(found, (50, 85))
    assert found.segments[0].source == "lettering+theme"
    assert 0 < learnt.cost.sibling_bytes[0] < learnt.cost.bytes_read
    assert_spans(scan(ScanRequest(second, ItemKind.EPISODE, CREDITS, themes=learnt.themes)), (56, 91))
