"""Kodi's lists beside the videos."""

import re
import threading
from dataclasses import replace
from pathlib import Path

import pytest

from sidecar.model import SegmentType
from sidecar.publish.routes import disk
from tests.rig import credits, intro
from tests.standin import Dialect, Fault


@pytest.fixture
async def rig(rigged, tmp_path):
    rig = rigged(plugins=())
    rig.mount = tmp_path / "mount"
    rig.mount.mkdir()
    (rig.mount / "stays.mkv").touch()
    rig.library.add_film("Stays")
    rig.film = rig.library.add_film("Tide", path="/films/a.v2.mkv", runtime=1800)
    return await rig.start(publish={"edl": True}, paths=[{"server_path": "/films", "local_path": rig.mount}])


def lists(rig):
    """Their times are cut to the millisecond, as Kodi's are."""
    return {path.name: re.sub(r"(\.\d{3})\d+", r"\1", path.read_text()) for path in rig.mount.glob("*.edl*")}


async def test_lists_are_written_replaced_and_removed_only_when_ours(rig):
    theirs, removed = (rig.library.add_film(name, path=f"/films/{name}.v2.mkv", runtime=1800) for name in "bc")
    (rig.mount / "b.v2.edl").write_text("1 2 0\n")
    for film in (rig.film, theirs, removed):
        await rig.found(film, credits(1600, 1700))
    await rig.found(rig.film, intro(10, 40), credits(1700.25, 1800))
    assert lists(rig)["a.v2.edl"] == "10.000 40.000 3\n1700.250 1800.000 3\n"

    rig.library.replace_file(rig.film, size=5)
    rig.library.replace_file(theirs, size=6)
    rig.library.remove(removed)
    await rig.tick("reconcile")
    assert lists(rig) == {"b.v2.edl": "1 2 0\n"}


async def test_someone_elses_list_does_not_keep_the_disk_awake(rig, monkeypatch):
    (rig.mount / "a.v2.edl").write_text("1 2 0\n")
    await rig.found(rig.film, credits(1700, 1800))
    looks, stat = [], Path.stat
    monkeypatch.setattr(Path, "stat", lambda path, **options: looks.append(path) or stat(path, **options))
    rig.pipeline.changes.add(rig.film.id)
    await rig.tick("changes", "reconcile")
    assert [path for path in looks if rig.mount in path.parents] == []
    assert "Someone else's" in rig.why_lacking(rig.film)

    (rig.mount / "a.v2.edl").unlink()
    await rig.found(rig.film, credits(1700, 1800))
    assert list(lists(rig)) == ["a.v2.edl"]


async def test_a_removal_waits_for_a_missing_mount(rig):
    await rig.found(rig.film, credits(1700, 1800))
    away = rig.mount.rename(rig.mount.with_name("away"))
    rig.mount.mkdir()
    rig.library.replace_file(rig.film, size=5)
    await rig.tick("reconcile")
    rig.mount.rmdir()
    away.rename(rig.mount)
    await rig.tick("changes", after=60)
    assert lists(rig) == {}


async def test_an_upgrade_in_another_container_does_not_inherit_the_list(rig):
    await rig.found(rig.film, credits(1700, 1800))
    rig.library.remove(rig.film)
    upgrade = rig.library.add_film("Tide", path="/films/a.v2.mp4", runtime=2000, size=5)
    await rig.tick("feed", "changes", after=60)
    assert lists(rig) == {}
    await rig.found(upgrade, credits(1900, 2000))
    await rig.tick("reconcile")
    assert lists(rig) == {"a.v2.edl": "1900.000 2000.000 3\n"}


async def test_two_cuts_that_would_share_a_list_get_none(rig):
    rig.library.add_version(rig.film, path="/films/a.v2.mp4", runtime=2000)
    await rig.found(rig.film, credits(1700, 1800))
    assert lists(rig) == {}


async def test_a_list_outlives_its_files_old_id(rig):
    await rig.found(rig.film, credits(1700, 1800))
    rig.library.rebuild()
    await rig.found(rig.film, credits(1700, 1800))
    await rig.tick("reconcile", "reconcile")
    assert list(lists(rig)) == ["a.v2.edl"]


async def test_one_empty_reply_removes_no_list(rig):
    await rig.found(rig.film, credits(1700, 1800))
    rig.faults.add(Fault.EMPTY_LISTS, path="/Items", times=1)
    assert ((await rig.tick("reconcile"))["left"], list(lists(rig))) == (0, ["a.v2.edl"])


async def test_kodi_is_not_made_to_skip_a_recap(rig):
    await rig.found(rig.film, replace(intro(0, 30), type=SegmentType.RECAP), credits(1700, 1800))
    assert lists(rig) == {"a.v2.edl": "1700.000 1800.000 3\n"}


@pytest.fixture
def hanging(monkeypatch):
    """Writing a list whose name starts with "hung" lasts until `hanging()` is called."""
    released, threads, rename = threading.Event(), [], Path.replace

    def replace(draft, path):
        if path.name.startswith("hung"):
            threads.append(threading.current_thread())
            released.wait()
        return rename(draft, path)

    def release():
        released.set()
        for thread in threads:
            thread.join()
        return threads

    monkeypatch.setattr(Path, "replace", replace)
    monkeypatch.setattr(disk, "PATIENCE_SECONDS", 0.5)
    yield release
    release()


async def test_a_hung_write_holds_up_no_other_file_and_is_put_right_later(rig, hanging):
    film = rig.library.add_film("Hung", path="/films/hung.mkv", runtime=1800)
    await rig.found(film, credits(1600, 1800))
    await rig.found(film, credits(1650, 1800))
    await rig.found(rig.film, credits(1700, 1800))
    assert (list(lists(rig)), "does not answer" in rig.why_lacking(film)) == (["a.v2.edl"], True)
    assert len(hanging()) == 1
    await rig.tick("changes", after=60)
    assert (lists(rig)["hung.edl"], rig.state(film).due) == ("1650.000 1800.000 3\n", False)


async def test_a_hung_mount_takes_few_threads_and_none_that_shutdown_waits_for(rig, hanging):
    for number in range(5):
        await rig.found(rig.library.add_film("Hung", path=f"/films/hung{number}.mkv", runtime=1800), intro(5, 25))
    await rig.stop()
    assert [thread.daemon for thread in hanging()] == [True] * disk.MOST_STUCK


async def test_a_symlinks_list_goes_beside_the_link(rigged, tmp_path):
    rig = rigged(Dialect.JELLYFIN_10_11, plugins=())
    rig.mount = tmp_path
    film = rig.library.add_film("Tide", path="/films/link.mkv", link_target="/films/target.mkv", runtime=1800)
    await rig.start(publish={"edl": True}, paths=[{"server_path": "/films", "local_path": rig.mount}])
    await rig.found(film, credits(1700, 1800))
    assert list(lists(rig)) == ["link.edl"]
