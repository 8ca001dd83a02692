"""Markers that were rejected stay away, and moving from another tool loses none unannounced."""

import io
import json

import pytest

from sidecar.admin.series import SeriesActions
from sidecar.demo.standin.records import Segment, ticks
from sidecar.model import SegmentType
from sidecar.store.importing import import_markers
from tests.rig import credits, intro
from tests.standin import Dialect, PluginKind
from tests.store.transfers import command, exported, import_text
from tests.upkeep.test_adoption import CREDITS, INTRO, SKIPPER, adopt, marked_library, remove_provider, rescanned, video

THEIRS = [("intro", 10, 70), ("credits", 1700, 1800)]
OURS = [("intro", 300, 360), ("credits", 1700, 1800)]


async def version(rig, episode):
    return await rig.admin.find("den", episode.id)


async def identified(rig, episode):
    """As when a viewer nears a file whose size is that of some decided content."""
    item, file = await version(rig, episode)
    assert rig.daemon.catalog.may_have_edits(file)
    rig.daemon.catalog.take_identity(item, file, await rig.pipeline.access.read_hash(item, file))
    rescanned(rig, episode, intro(300, 360))
    await rig.tick("changes")


def delete_in_provider(rig, episode):
    rig.provider._drop(episode, list(rig.provider.stored[episode.id]))
    rig.provider.publish(episode)


async def copied(rigged):
    """One episode whose two markers are copied, and whose intro we detected elsewhere."""
    rig = await marked_library(rigged, 1).start()
    await adopt(rig)
    rescanned(rig, rig.episodes[0], intro(300, 360))
    return rig, rig.episodes[0]


async def overruled(rigged):
    rig, episode = await copied(rigged)
    await remove_provider(rig)
    rig.older_export = exported(rig.store)
    await rig.editor.replace(*await version(rig, episode), INTRO)
    assert rig.markers(episode) == OURS
    return rig, episode


async def test_an_overruled_copy_stays_away_after_an_import(rigged):
    rig, episode = await overruled(rigged)
    import_text(rig.store, rig.older_export)
    await rig.tick("changes", "reconcile")
    assert rig.markers(episode) == OURS

    other = await rigged().start()
    same = other.library.add_episode(other.library.add_series("Harbour"), 1, 1, episode.file, runtime=1800)
    import_text(other.store, exported(rig.store))
    await identified(other, same)
    assert other.markers(same) == OURS


async def test_an_overruled_copy_stays_away_in_a_second_library(rigged):
    rig, episode = await overruled(rigged)
    twin = rig.library.add_episode(rig.library.add_series("Harbour", library="Kids"), 1, 1, episode.file, runtime=1800)
    await identified(rig, twin)
    assert rig.markers(twin) == OURS


async def test_an_overruled_copy_stays_away_after_a_rename(rigged):
    rig, episode = await overruled(rigged)
    rig.library.rename(episode, "/media/Shows/Harbour/other.mkv")
    await identified(rig, episode)
    assert rig.markers(episode) == OURS


@pytest.mark.parametrize("plugin", [PluginKind.INTRO_SKIPPER_B, SKIPPER, PluginKind.INTRO_SKIPPER_D])
@pytest.mark.parametrize("noticed_by", ["the daily check", "a viewer", "copying again"])
async def test_a_copy_follows_a_deletion_and_a_correction_in_its_provider(rigged, plugin, noticed_by):
    rig = await marked_library(rigged, 1, provider=plugin).start()
    await adopt(rig)
    await rig.tick("changes", "reconcile")
    (episode,) = rig.episodes
    delete_in_provider(rig, episode)
    rig.provider.analyse(episode, "credits", 1720, 1790)
    assert rig.markers(episode) == [("credits", 1720, 1790)]

    if noticed_by == "a viewer":
        await rig.watch(episode)
    elif noticed_by == "copying again":
        await adopt(rig)
    else:
        await rig.tick("reconcile", "adopt", "probe", after=24 * 3600)
    await rig.tick("changes")
    assert rig.markers(episode) == [("credits", 1720, 1790)]
    await remove_provider(rig)
    assert rig.markers(episode) == [("credits", 1720, 1790)]


async def test_an_older_export_does_not_revive_a_copy_that_its_provider_deleted(rigged):
    rig, episode = await copied(rigged)
    older = exported(rig.store)
    delete_in_provider(rig, episode)
    await adopt(rig)
    import_text(rig.store, older)
    assert rig.state(episode).facts.copies == {}


async def test_an_export_from_before_keep_theirs_leaves_it_standing(rigged):
    rig, episode = await copied(rigged)
    older = exported(rig.store)
    delete_in_provider(rig, episode)
    rig.provider.analyse(episode, "intro", 15, 75)
    await rig.editor.keep_theirs(*await version(rig, episode), INTRO)
    import_text(rig.store, older)
    await remove_provider(rig)
    assert (rig.markers(episode), rig.state(episode).disagreements) == ([("intro", 15, 75)], [])


@pytest.mark.parametrize("press", ["replace", "delete"])
async def test_an_import_that_contradicts_keep_theirs_says_so_and_can_be_undone(rigged, tmp_path, press):
    rig, episode = await copied(rigged)
    await remove_provider(rig)
    await getattr(rig.editor, press)(*await version(rig, episode), INTRO)
    await command(rig, "export", tmp_path / "older.json")
    await rig.editor.undo(*await version(rig, episode), INTRO)
    await rig.editor.keep_theirs(*await version(rig, episode), INTRO)

    kept = await command(rig, "import", "--keep-edits", tmp_path / "older.json")
    await rig.tick("changes")
    assert ("kept Keep theirs" in kept.output, rig.markers(episode)) == (True, THEIRS)
    replaced = await command(rig, "import", tmp_path / "older.json")
    await rig.tick("changes")
    assert ("replaced Keep theirs" in replaced.output, THEIRS[0] in rig.markers(episode)) == (True, False)
    await rig.editor.undo(*await version(rig, episode), INTRO)
    assert rig.markers(episode) == THEIRS


async def namesakes(rigged):
    rig = await rigged().start()
    rig.episodes = [
        rig.library.add_episode(rig.library.add_series("Harbour", library=library), 1, 1, runtime=1800, size=size)
        for library, size in (("Shows", 10**9), ("Kids", 10**8))
    ]
    return rig


async def turned_off(rig):
    return [list(rig.daemon.catalog.states.types_off(*await version(rig, one))) for one in rig.episodes]


@pytest.mark.parametrize("since", ["never scanned", "scanned", "upgraded"])
async def test_importing_ones_own_export_turns_nothing_off_for_a_namesake(rigged, since):
    rig = await namesakes(rigged)
    for episode in rig.episodes if since != "never scanned" else ():
        await rig.found(episode, credits(1700, 1800))
    SeriesActions(rig.daemon).turn((await version(rig, rig.episodes[0]))[0], CREDITS, off=True)
    text = exported(rig.store)
    if since == "upgraded":
        rig.library.replace_file(rig.episodes[0], size=10**7)
        await rig.found(rig.episodes[0], credits(1700, 1800))
    import_text(rig.store, text)
    assert await turned_off(rig) == [[CREDITS], []]


async def test_imported_switches_of_two_namesakes_each_find_their_series(rigged):
    rig = await namesakes(rigged)
    series = [
        {"name": "Harbour", "types_off": ["credits"], "episodes": ["a" * 64]},
        {"name": "Harbour", "types_off": ["credits", "recap"], "episodes": ["b" * 64]},
    ]
    import_text(rig.store, json.dumps({"format": "sidecar-markers", "version": 4, "files": [], "series": series}))
    for episode, letter in zip(rig.episodes, "ab", strict=True):
        rig.daemon.catalog.take_identity(*await version(rig, episode), letter * 64)
    assert list(map(set, await turned_off(rig))) == [{CREDITS}, {CREDITS, SegmentType.RECAP}]


@pytest.mark.parametrize(
    ("settings", "lost", "cause"),
    [
        ({}, 0, ""),
        ({"exclude": {"libraries": ["Shows"]}}, 4, "exclude.libraries"),
        ({"types": {"off": ["intro"]}}, 2, "off"),
        ({"publish": {"dry_run": True}}, 4, "dry run"),
    ],
)
async def test_copying_counts_what_players_then_lose(rigged, settings, lost, cause):
    rig = await marked_library(rigged, 2).start(**settings)
    report = await adopt(rig)
    assert (sum(report.would_lose.values()), cause in "".join(report.would_lose)) == (lost, True)
    await remove_provider(rig)
    assert sum(len(rig.markers(episode)) for episode in rig.episodes) == 4 - lost


async def test_the_command_fails_if_a_commercial_would_be_lost(rigged):
    rig = marked_library(rigged, 1)
    rig.episodes[0].segments.append(Segment("Commercial", ticks(600), ticks(700)))
    done = await command(rig, "adopt")
    assert (done.exit_code, "1: They are commercials" in done.stderr, "lose 1 marker " in done.stderr) == (
        1,
        True,
        True,
    )


async def test_copying_warns_if_the_provider_is_the_only_plugin(rigged):
    rig = await rigged(plugins=[SKIPPER]).start()
    episode = rig.library.add_episode(rig.library.add_series("Harbour"), 1, 1, video(rig, 0), runtime=1800)
    rig.server.plugin(SKIPPER).analyse(episode, *THEIRS[0])
    ((cause, count),) = (await adopt(rig)).would_lose.items()
    assert (count, "only plugin" in cause) == (1, True)


@pytest.mark.parametrize("dialect", [Dialect.JELLYFIN_10_11, Dialect.JELLYFIN_12])
@pytest.mark.parametrize("removed", [True, False])
async def test_put_back_leaves_the_markers_that_the_owner_arrived_with(rigged, dialect, removed):
    rig = await marked_library(rigged, 3, dialect).start()
    arrived_with = list(map(rig.markers, rig.episodes))
    await adopt(rig)
    if removed:
        await remove_provider(rig)
        rescanned(rig, rig.episodes[1], intro(300, 360))
        await rig.editor.replace(*await version(rig, rig.episodes[1]), INTRO)
        await rig.editor.edit(*await version(rig, rig.episodes[2]), INTRO, [(20, 50)])
    await rig.stop()
    for arguments in (["--put-back"], ["--put-back"], []):
        done = await command(rig, "unpublish", *arguments)
        assert (done.exit_code, list(map(rig.markers, rig.episodes))) == (0, arrived_with)


async def test_put_back_restores_the_copies_after_a_plain_unpublish(rigged):
    rig, episode = await copied(rigged)
    await remove_provider(rig)
    await rig.stop()
    assert ("--put-back restores them" in (await command(rig, "unpublish")).output, rig.markers(episode)) == (True, [])
    assert ((await command(rig, "unpublish", "--put-back")).exit_code, rig.markers(episode)) == (0, THEIRS)


async def test_a_copy_outlasts_the_erasing_of_a_library_where_its_provider_is_turned_off(rigged):
    rig = await marked_library(rigged, 1, provider=PluginKind.INTRO_SKIPPER_D).start()
    await adopt(rig)
    await rig.tick("changes", "reconcile")
    (episode,) = rig.episodes
    rig.library.disabled_providers["Shows"] = ["Intro Skipper"]
    delete_in_provider(rig, episode)
    await rig.tick("refresh", "changes")
    assert rig.markers(episode) == THEIRS


async def test_an_older_export_says_so_when_it_brings_back_an_edit_that_was_undone(rigged):
    rig, episode = await copied(rigged)
    await rig.editor.edit(*await version(rig, episode), INTRO, [(100, 160)])
    older = exported(rig.store)
    await rig.editor.undo(*await version(rig, episode), INTRO)
    clashes = []
    import_markers(rig.store, io.BytesIO(older.encode()), clashes.append, keep_edits=True)
    assert (len(clashes), rig.state(episode).facts.edits) == (1, {})
