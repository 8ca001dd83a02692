"""Taking over another provider's markers."""

import pytest

from sidecar.admin.adopting import adoptions, begin_adoption
from sidecar.catalog.state import Known, State
from sidecar.model import SegmentType
from sidecar.servers.server import IDS_PER_REQUEST
from tests.publish.test_publishing import writes
from tests.rig import ScriptedScanner, credits, intro, result_with
from tests.standin import Dialect, Fault, PluginKind
from tests.store.transfers import command, exported, import_text

SKIPPER = PluginKind.INTRO_SKIPPER_C
INTRO, CREDITS = SegmentType.INTRO, SegmentType.CREDITS


def video(rig, number, size=300_000):
    """Adopting decodes nothing, so any bytes will do."""
    rig.folder.mkdir(exist_ok=True)
    (path := rig.folder / f"{number}.mkv").write_bytes(f"{number:08}".encode() * (size // 8 + number))
    return path


def marked_library(rigged, count=3, dialect=Dialect.JELLYFIN_12, size=300_000, provider=SKIPPER):
    rig = rigged(dialect, (PluginKind.BRIDGE, provider))
    series, rig.provider = rig.library.add_series("Harbour"), rig.server.plugin(provider)
    rig.episodes = [rig.library.add_episode(series, 1, n + 1, video(rig, n, size), runtime=1800) for n in range(count)]
    for n, episode in enumerate(rig.episodes):
        rig.provider.analyse(episode, "intro", 10 + n, 70 + n)
        rig.provider.analyse(episode, "credits", 1700, 1800)
    return rig


async def adopt(rig):
    begin_adoption(rig.daemon)
    await rig.tick("adopt")
    return adoptions(rig.daemon).adoptions[0]


def copies(rig):
    return sorted((row["content_hash"], row["size"], row["type"], row["spans"]) for row in rig.rows("decisions"))


async def remove_provider(rig):
    rig.provider.active = False
    assert not any(map(rig.markers, rig.episodes))
    await rig.tick("refresh", "adopt", "changes")


def rescanned(rig, episode, *segments):
    """A scan of the content that was adopted."""
    record = rig.store.files.get(rig.key(episode))
    result = result_with(*segments, content_hash=record.content_hash, duration=1800)
    rig.store_result(record.listing, record.file, result)


@pytest.mark.parametrize("dialect", [Dialect.JELLYFIN_10_11, Dialect.JELLYFIN_12])
async def test_players_get_the_same_markers_once_the_provider_is_removed(rigged, dialect):
    rig = marked_library(rigged, dialect=dialect)
    unmarked = rig.library.add_film("Tide", video(rig, 9), runtime=5000)
    before = list(map(rig.markers, rig.episodes))

    done = await command(rig, "adopt")
    assert (done.exit_code, done.stdout) == (0, "den: adopted the markers of 3 files.\n")
    assert (max(episode.reads.bytes for episode in rig.episodes) < 200_000, unmarked.reads.requests) == (True, 0)
    await rig.start(publish={"start_delay_seconds": {"intro": 5}})
    await rig.tick("adopt", "changes", "reconcile")
    assert (writes(rig), rig.state(rig.episodes[0]).theirs) == ([], [INTRO, CREDITS])

    await remove_provider(rig)
    assert list(map(rig.markers, rig.episodes)) == before
    assert all(rig.state(episode).ours == [INTRO, CREDITS] for episode in rig.episodes)

    rig.provider.active = True
    await rig.watch(rig.episodes[0])  # markers are read back as a viewer nears them
    await rig.tick("changes")
    assert list(map(rig.markers, rig.episodes)) == before


async def test_on_emby_the_copies_outlast_a_refresh_that_wipes_its_markers(rigged):
    rig = await rigged(Dialect.EMBY_4_9).start()
    episode = rig.library.add_episode(rig.library.add_series("Harbour"), 1, 1, video(rig, 0), runtime=1800)
    rig.library.add_marker(episode, "intro", 10, 70)
    rig.library.add_marker(episode, "credits", 1700, 1800)
    await adopt(rig)
    rig.library.wipe_markers(episode)
    await rig.tick("feed", "changes")
    assert rig.markers(episode) == [("intro", 10, 70), ("credits", 1700, None)]


async def test_copies_outlast_scans_follow_a_rename_and_go_with_the_content(rigged):
    rig = await marked_library(rigged).start(ScriptedScanner)
    scanned, renamed, replaced = rig.episodes
    await adopt(rig)
    await remove_provider(rig)

    rescanned(rig, scanned, intro(300, 360))
    rig.library.replace_file(replaced, video(rig, 7), runtime=1790)
    await rig.tick("reconcile")
    assert rig.state(scanned).types[INTRO].known is Known.ADOPTED
    assert (rig.markers(scanned), rig.markers(replaced)) == ([("intro", 10, 70), ("credits", 1700, 1800)], [])

    rig.library.rename(renamed, "/media/Shows/Harbour/other.mkv")
    item, file = await rig.admin.find("den", renamed.id)
    assert rig.daemon.catalog.may_have_edits(file)
    rig.daemon.catalog.take_identity(item, file, await rig.pipeline.access.read_hash(item, file))
    await rig.tick("changes")
    assert rig.markers(renamed) == [("intro", 11, 71), ("credits", 1700, 1800)]


async def test_an_adopted_type_is_not_searched_for_and_an_admin_overrules_it(rigged):
    rig = await marked_library(rigged, 1).start(ScriptedScanner, demand={"check_others": False})
    await adopt(rig)
    await remove_provider(rig)
    await rig.watch(episode := rig.episodes[0])
    item, file = await rig.admin.find("den", episode.id)
    scanner = rig.daemon.pool.scanners[0]

    async def identify(location, meter):
        return await rig.pipeline.access.read_hash(item, file)

    scanner.identify = identify
    await rig.work()
    assert [request.wanted for request in scanner.scans] == [{SegmentType.RECAP, SegmentType.PREVIEW}]
    assert (rig.state(episode).word(), rig.state(episode).theirs) == (State.PUBLISHED, [])

    await rig.editor.edit(item, file, INTRO, [(20, 50)])
    await rig.editor.delete(item, file, CREDITS)
    assert rig.markers(episode) == [("intro", 20, 50)]
    await rig.editor.undo(item, file, CREDITS)
    assert rig.markers(episode) == [("intro", 20, 50), ("credits", 1700, 1800)]


async def test_our_own_markers_and_excluded_files_are_left_alone(rigged):
    rig = marked_library(rigged, 1)
    hidden = rig.library.add_film("Private", video(rig, 5), runtime=1800, library="Home")
    own = rig.library.add_film("Tide", video(rig, 6), runtime=1800)
    rig.provider.analyse(hidden, "credits", 1700, 1800)
    await rig.start(exclude={"libraries": ["Home"]})
    await rig.found(own, credits(1700, 1800))
    assert ((await adopt(rig)).files, hidden.reads.requests, len(copies(rig))) == (1, 0, 2)


async def test_it_goes_on_after_a_restart_and_names_what_it_could_not_copy(rigged):
    rig = await marked_library(rigged, IDS_PER_REQUEST + 3, size=800).start()
    begin_adoption(rig.daemon)
    assert await rig.pipeline.adoption.copy_page()
    (report,) = adoptions(rig.daemon).adoptions
    assert (report.passed, report.total, report.finished) == (IDS_PER_REQUEST, IDS_PER_REQUEST + 3, False)
    await rig.stop()

    lost, *_ = left = [episode for episode in rig.episodes if not episode.reads.requests]
    lost.file.rename(away := lost.file.with_suffix(".away"))
    failed = await command(rig, "adopt")
    assert (len(left), failed.exit_code) == (3, 1)
    assert f"2: Harbour S01E{lost.number:02}" in failed.stderr
    assert "Players would lose 2 markers" in failed.stderr

    away.rename(lost.file)
    reads = rig.server.reads.requests
    again = await command(rig, "adopt")
    assert (again.exit_code, again.stdout) == (0, f"den: adopted the markers of {len(rig.episodes)} files.\n")
    assert rig.server.reads.requests - reads <= 2


async def test_a_removal_during_the_walk_costs_no_other_file_its_copy(rigged):
    rig = await marked_library(rigged, IDS_PER_REQUEST + 3, size=800).start()
    begin_adoption(rig.daemon)
    await rig.pipeline.adoption.copy_page()
    rig.library.remove(next(episode for episode in rig.episodes if episode.reads.requests))
    await rig.tick("adopt")
    assert len(copies(rig)) == 2 * len(rig.episodes)


async def test_an_outage_only_delays_it(rigged):
    rig = await marked_library(rigged).start()
    rig.faults.add(Fault.UNAUTHORIZED, path="/MediaSegments")
    assert not (await adopt(rig)).finished
    rig.faults.clear()
    await rig.tick("poll", "adopt")
    assert [(one.files, one.would_lose, one.finished) for one in adoptions(rig.daemon).adoptions] == [(3, {}, True)]


async def test_an_export_holds_the_copies(rigged):
    source, target = await marked_library(rigged).start(), await rigged().start()
    await adopt(source)
    import_text(target.store, text := exported(source.store))
    assert copies(target) == copies(source) != []
    assert exported(target.store) == text
