"""Files that are no usable video, through the daemon's real child process and its limits."""

import struct

import psutil
import pytest

from sidecar.demo.parts import story
from sidecar.demo.video import write_video
from sidecar.workers.child import MEMORY_LIMIT
from sidecar.workers.process import ChildProcess, WorkerDied
from tests import clips


def with_element(matroska, element, value):
    """Overwrites the first element that begins with these bytes, which include its length."""
    start = matroska.index(element) + len(element)
    return matroska[:start] + value + matroska[start + len(value) :]


async def test_each_is_recorded_as_unreadable_by_one_worker_that_lives_on(rigged, film, rng, tmp_path, is_marked):
    rig, elsewhere = rigged(), rigged().server
    good = clips.made_once("story", lambda folder: write_video(folder / "good.mkv", [story(150)])).path.read_bytes()
    wide = with_element(good, b"\xb0\x82", b"\xff\xff")
    playlist = "#EXTM3U\n#EXT-X-TARGETDURATION:95\n#EXTINF:95,\n{}\n#EXT-X-ENDLIST\n"
    contents = {
        "empty": b"",
        "random": rng.randbytes(300_000),
        "cut off in its header": good[:200],
        "cut off in its story": good[: len(good) // 3],
        "65535 pixels square": with_element(wide, b"\xba\x82", b"\xff\xff"),
        "thirty years long": with_element(good, b"\x44\x89\x88", struct.pack(">d", 1e12)),
        "playlist of a URL": playlist.format(f"{elsewhere.url}/film.ts").encode(),
        # Were either of these followed, the film's credits would be found.
        "playlist of a file": playlist.format(film.path).encode(),
        "concat script": f"ffconcat version 1.0\nfile '{film.path}'\n".encode(),
    }
    await rig.start(ChildProcess)
    for name, content in contents.items():
        path = tmp_path / f"{name}.mkv"
        path.write_bytes(content)

        await rig.watch(rig.library.add_film(name, path, runtime=150))
    child = rig.daemon.pool.scanners[0]
    pid = await child.call("os:getpid", (), 60)

    await rig.work()

    names = {row["source_id"]: row["name"] for row in rig.rows("files")}
    outcomes = {names[row["source_id"]]: row["outcome"] for row in rig.rows("scans")}
    # An empty file is listed with no size, and so is passed over unread.
    assert outcomes == dict.fromkeys(contents.keys() - {"empty"}, "unreadable")
    assert elsewhere.requests == []
    item = rig.library.add_film("Tide", film.path)
    await rig.watch(item)
    await rig.work()
    assert is_marked(rig.server, item) and child.pid == pid


@pytest.mark.skipif(not psutil.LINUX, reason="other systems do not hold mapped memory to this limit")
async def test_a_worker_cannot_take_more_than_its_memory_limit():
    child = ChildProcess()
    try:
        with pytest.raises(WorkerDied, match="out of memory"):
            await child.call("builtins:bytes", (MEMORY_LIMIT,), 60)
    finally:
        await child.close()
