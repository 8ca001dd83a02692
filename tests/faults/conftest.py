import itertools
import os
import random

import pytest

from sidecar.demo.parts import credits_roll, story
from sidecar.demo.video import write_video
from tests import clips
from tests.faults.process import padded


@pytest.fixture
def rng(request):
    return random.Random(f"{os.environ.get('SIDECAR_TEST_SEED', 1)} {request.node.name}")


@pytest.fixture(scope="session")
def long_run():
    return bool(os.environ.get("SIDECAR_TEST_LONG"))


@pytest.fixture(scope="session")
def film():
    """Its credits run from 70 s to the end."""
    return clips.made_once("film", lambda folder: write_video(folder / "film.mp4", [story(70), credits_roll(25)]))


@pytest.fixture
def new_film(film, tmp_path):
    """Gives another copy each time, of a size of its own."""
    sizes = itertools.count(film.path.stat().st_size + 8)

    def copy():
        size = next(sizes)
        path = tmp_path / f"film{size}.mp4"
        path.write_bytes(padded(film.path, size))
        return path

    return copy


@pytest.fixture
def is_marked():
    """Whether a player would get that film's credits from the server, once and in the right place."""

    def check(server, item):
        markers = server.library.markers(item)
        return [(marker.type, marker.start) for marker in markers] == [("credits", pytest.approx(70, abs=1))]

    return check
