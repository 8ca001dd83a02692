import functools
import logging
import os
from pathlib import Path

import numpy as np
import pytest
import structlog
from hypothesis import settings

from sidecar.detect.text import models
from tests import clips
from tests.rig import Rig

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch):
    for name in [name for name in os.environ if name.startswith("SIDECAR_") and not name.startswith("SIDECAR_TEST_")]:
        monkeypatch.delenv(name)
    # No test trusts a public certificate, and loading them all for each HTTP client takes longer than most tests.
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setenv("SSL_CERT_DIR", str(Path(__file__).parent))
    yield
    structlog.reset_defaults()
    logging.getLogger().handlers.clear()


@pytest.fixture(autouse=True, scope="session")
def each_picture_read_once():
    """The text models are pure and slow, and many tests scan the same clips."""
    run = models._run

    @functools.lru_cache(maxsize=200)
    def remembered(name, pixels, shape):
        return run(name, np.frombuffer(pixels, np.uint8).reshape(shape))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(models, "_run", lambda name, grey: remembered(name, grey.tobytes(), grey.shape).copy())
        yield


@pytest.fixture
def events():
    """`events(name)` gives the log lines of that event so far, and `events()` all of them."""
    with structlog.testing.capture_logs() as lines:
        yield lambda name=None: [line for line in lines if name in (None, line["event"])]


@pytest.fixture
async def rigged(tmp_path, events):
    """Makes rigs and closes them. A job that fails through a bug fails the test."""
    rigs = []

    def make(*arguments, **options):
        rigs.append(Rig(tmp_path / f"rig{len(rigs)}", *arguments, **options))
        return rigs[-1]

    yield make
    for rig in rigs:
        await rig.close()
    assert [line for line in events() if line.get("exc_info")] == []


@pytest.fixture(scope="session")
def videos():
    """Four short episodes that share a theme. The last has a scene after its credits."""
    return [
        clips.episode(f"e{n}.mkv", cold_open=4 * n, story_seconds=70, scene_after=15 * (n == 4)) for n in range(1, 5)
    ]
