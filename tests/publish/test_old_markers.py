"""Releases 0.1 and 0.2 stamped nothing. The markers that their databases record are written again, once."""

import json
import sqlite3
from contextlib import closing

import pytest

from sidecar.catalog.edl import is_stamped
from sidecar.model import Marker, SegmentType
from sidecar.publish.routes.discovery import discover
from sidecar.publish.routes.route import Change
from sidecar.store.database import DATABASE_NAME
from tests.publish.test_outcomes import OPTIONS, on, running
from tests.publish.test_own_markers import start
from tests.publish.test_publishing import CAN_DELETE, ROUTES, recheck, writes
from tests.standin import Dialect, PluginKind
from tests.store.transfers import FORMATS

# By database: an episode's number, and the intro that was published for it.
PUBLISHED = {1: (1, (10, 55)), 2: (2, (60, 90))}


async def as_released(rigged, dialect, plugin, number=1, edl=("", "")):
    """A stopped sidecar with a frozen database, in which one episode has this server's ids and an unstamped intro."""
    rig = await running(rigged, dialect, *filter(None, [plugin]), episodes=2)
    episode, span = PUBLISHED[number]
    rig.episode, rig.intro = rig.episodes[episode - 1], ("intro", *span)
    item, file = await rig.admin.find("den", rig.episode.id)
    server, name = rig.pipeline.link.server, ""
    for route in (await discover(server, [], allow_overwrite=True))[0]:
        await route.write(Change(item, file, [Marker(SegmentType.INTRO, *span)], [], [], [], None))
        name = route.ability.name
    rows = [{"type": one.type, "start": one.start, "end": one.end, "id": one.id} for one in await server.markers(file)]
    await rig.stop()
    for path in rig.settings.data_dir.glob(f"{DATABASE_NAME}*"):
        path.unlink()
    with closing(sqlite3.connect(rig.settings.data_dir / DATABASE_NAME)) as db, db:
        db.executescript((FORMATS / f"database-{number}.sql").read_text())
        (old,) = db.execute("SELECT source_id FROM files WHERE episode = ?", (episode,)).fetchone()
        for table, changes in {
            "files": {"item_id": item.id, "version_id": file.version_id, "tag": file.signature.tag},
            "scans": {"tag": file.signature.tag},
            "publications": {"route": name, "markers": json.dumps(rows), "edl_path": edl[0], "edl_text": edl[1]},
        }.items():
            for column, value in (changes | {"source_id": file.key.source_id}).items():
                db.execute(f"UPDATE {table} SET {column} = ? WHERE source_id = ?", (value, old))
        if number == 2:
            db.execute("UPDATE servers SET id = ?", (server.identity.id,))
    return rig


async def intros_after_the_upgrade(rig):
    """As the server has them: the times, and whether each is stamped."""
    await start(rig, **OPTIONS)
    await rig.tick("changes")
    _, file = await rig.admin.find("den", rig.episode.id)
    markers = await rig.pipeline.link.server.markers(file)
    return [((one.type, one.start, one.end), one.stamped) for one in markers if one.type == "intro"]


@on(ROUTES)
@pytest.mark.parametrize("number", PUBLISHED)
async def test_a_recorded_marker_is_stamped_once(rigged, dialect, plugin, number):
    rig = await as_released(rigged, dialect, plugin, number)
    assert await intros_after_the_upgrade(rig) == [(rig.intro, True)]
    rig.server.clear_requests()
    await start(rig, **OPTIONS)
    await recheck(rig)
    assert (writes(rig), rig.state(rig.episode).due) == ([], False)


@on(CAN_DELETE)
async def test_an_equal_marker_beside_it_stays_its_providers(rigged, dialect, plugin):
    rig = await as_released(rigged, dialect, plugin)
    rig.library.add_marker(rig.episode, *rig.intro)
    rig.episode.segments.reverse()
    assert await intros_after_the_upgrade(rig) == [(rig.intro, False)]
    if plugin is not PluginKind.INTRO_SKIPPER_B:  # which wipes the row as the credits are written, and puts it back
        assert not any(row.provider for row in rig.episode.segments if row.type == "Intro")


@on(CAN_DELETE)
async def test_an_equal_marker_in_its_place_is_not_taken(rigged, dialect, plugin):
    rig = await as_released(rigged, dialect, plugin)
    rig.library.wipe_markers(rig.episode)
    getattr(rig.plugin, "stored", {}).clear()
    rig.library.add_marker(rig.episode, *rig.intro)
    assert await intros_after_the_upgrade(rig) == [(rig.intro, False)]


@pytest.mark.parametrize("edited", [False, True])
async def test_a_recorded_edl_file_is_stamped_unless_someone_has_changed_it(rigged, tmp_path, edited):
    path, text = tmp_path / "S01E01.edl", "10.000 55.000 3\n1700.000 1800.000 3\n"
    path.write_text(text + "1 2 0\n" * edited)
    rig = await as_released(rigged, Dialect.JELLYFIN_12, None, edl=(str(path), text))
    paths = [{"server_path": "/media/Shows/Harbour/Season 1", "local_path": tmp_path}]
    await start(rig, publish={"edl": True}, paths=paths)
    await rig.tick("changes")
    assert (is_stamped(path.read_text()), "1 2 0" in path.read_text()) == (not edited, edited)
