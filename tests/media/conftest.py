import pytest

from sidecar.demo.parts import credits_roll, story
from sidecar.demo.video import Encoding
from tests.detect import credit_clips
from tests.media.range_server import serving


@pytest.fixture
def server(tmp_path):
    with serving(tmp_path) as server:
        yield server


@pytest.fixture(scope="session")
def clip_bytes():
    return credit_clips.clip([story(40), credits_roll(14)], Encoding()).read_bytes()


@pytest.fixture
def clip(tmp_path, clip_bytes):
    """40 s of story and 14 s of credits, in the folder that `server` serves."""
    (tmp_path / "clip.mkv").write_bytes(clip_bytes)
    return tmp_path / "clip.mkv"
