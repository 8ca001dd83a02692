"""Generated video, encoded once and then shared by all tests, by parallel workers and by later runs."""

import functools
import hashlib
import inspect
import os
import pickle
import shutil
from pathlib import Path

import av
from filelock import FileLock

import sidecar.demo
from sidecar.demo import video

STORE = Path(os.environ.get("SIDECAR_TEST_CLIPS") or Path(__file__).parents[1] / ".pytest_cache" / "clips")


@functools.cache
def _generator():
    """A clip is made again when the code that makes it has changed."""
    sources = [Path(sidecar.demo.__file__).with_name(name) for name in ("video.py", "parts.py", "sound.py")]
    return av.__version__.encode() + b"".join(source.read_bytes() for source in sources)


def made_once(key, make):
    """Gives what `make(folder)` returned. `key` must say all that decides it. Copy a file before changing it."""
    folder = STORE / hashlib.sha256(_generator() + repr(key).encode()).hexdigest()[:24]
    result = folder / "result.pickle"
    with FileLock(folder.with_suffix(".lock")):
        if not result.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            unfinished = folder / "result.part"
            unfinished.write_bytes(pickle.dumps(make(folder)))
            unfinished.rename(result)
    return pickle.loads(result.read_bytes())


def once(make):
    """For a `make(folder, ...)` whose own source, and the reprs of its other arguments, decide what it makes."""

    @functools.wraps(make)
    def cached(*arguments, **options):
        key = inspect.getsource(make), arguments, sorted(options.items())
        return made_once(key, lambda folder: make(folder, *arguments, **options))

    return cached


@once
def episode(folder, name, **options):
    return video.write_episode(folder / name, **options)
