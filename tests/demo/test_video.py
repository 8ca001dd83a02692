from fractions import Fraction

import av
import numpy as np
import pytest

from sidecar.demo import parts
from sidecar.demo.video import Encoding, write_video


def soundtrack(path):
    with av.open(str(path)) as container:
        return np.concatenate([frame.to_ndarray()[0] for frame in container.decode(audio=0)]).astype(float)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("a.mkv", Encoding()),
        ("a.mp4", Encoding(fps=Fraction(24000, 1001), size=(320, 180), audio_codec="ac3", sample_rate=48000)),
        ("a.video", Encoding(container="matroska", codec="mpeg4", audio_codec=None)),
    ],
)
def test_parts_land_where_the_spans_say(tmp_path, name, encoding):
    layout = [parts.subtitles(2, chapter="One"), parts.black(1), parts.credit_cards(2, chapter="Credits")]
    video = write_video(tmp_path / name, layout, encoding)

    with av.open(str(video.path)) as container:
        titles = [chapter["metadata"]["title"] for chapter in container.chapters()]
        frames = list(container.decode(video=0))
    blank = [frame.time - frames[0].time for frame in frames if frame.to_ndarray(format="gray").max() < 20]
    assert titles == ["One", "Credits"]
    assert len(frames) == round(video.duration * encoding.fps)
    assert blank[0] == pytest.approx(video.span("black").start, abs=0.01)
    assert blank[-1] + 1 / encoding.fps == pytest.approx(video.span("black").end, abs=0.01)


def test_files_share_a_tune_but_not_their_filler(tmp_path):
    encoding = Encoding(audio_codec="flac", size=(64, 36))
    layout = [parts.story(2), parts.theme(2, tune=7)]
    one, two = (soundtrack(write_video(tmp_path / name, layout, encoding).path) for name in ("1.mkv", "2.mkv"))

    cut = 2 * encoding.sample_rate
    assert abs(np.corrcoef(one[:cut], two[:cut])[0, 1]) < 0.2
    assert np.corrcoef(one[cut:], two[cut:])[0, 1] > 0.99
