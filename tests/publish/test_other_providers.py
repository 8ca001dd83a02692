"""Living beside other providers, with each plugin's ways of losing or reviving their markers."""

import pytest

from sidecar.admin.actions import NotAllowed
from sidecar.admin.replacing import put_back, remove_in_series
from sidecar.admin.series import SeriesActions
from sidecar.admin.views.overview import checkup
from sidecar.model import SegmentType
from tests.publish.test_own_markers import start
from tests.publish.test_publishing import recheck, writes
from tests.rig import credits, intro
from tests.standin import Dialect, PluginKind
from tests.store.transfers import command

INTRO, RECAP = SegmentType.INTRO, SegmentType.RECAP
THEIRS, OURS, ENDING = ("intro", 10, 200), ("intro", 60, 90), ("credits", 1700, 1800)
CHAPTERS = PluginKind.CHAPTER_SEGMENTS


async def marked_by(rigged, dialect, *plugins, theirs=THEIRS, **options):
    """One episode, in which the last of the plugins has found something."""
    rig = await start(rigged(dialect, plugins), **options)
    (rig.episode,) = rig.add_series(1)
    rig.provider = rig.server.plugin(plugins[-1])
    rig.provider.analyse(rig.episode, *theirs)
    rig.version = await rig.admin.find("den", rig.episode.id)
    return rig


@pytest.mark.parametrize("plugin", [PluginKind.INTRO_SKIPPER_CD, PluginKind.INTRO_SKIPPER_D])
@pytest.mark.parametrize("by_command", [False, True])
async def test_intro_skippers_own_marker_comes_back_as_its_own_and_goes_with_the_file(rigged, plugin, by_command):
    rig = await marked_by(rigged, Dialect.JELLYFIN_12, plugin)
    await rig.found(rig.episode, intro(60, 90))
    await rig.editor.replace(*rig.version, INTRO)
    if by_command:
        await rig.stop()
        await command(rig, "unpublish", "--put-back")
    else:
        await rig.editor.undo_replace(*rig.version, INTRO)
    assert rig.markers(rig.episode) == [THEIRS]
    rig.library.replace_file(rig.episode, size=5)
    assert rig.markers(rig.episode) == []


async def test_a_build_that_lists_but_replaces_is_found_out_and_then_gets_one_block(rigged):
    rig = await start(rigged(plugins=[PluginKind.INTRO_SKIPPER_CD]))
    (rig.episode,) = rig.add_series(1)
    await rig.found(rig.episode, credits(1600, 1700), credits(1750, 1800))
    assert (rig.markers(rig.episode), rig.state(rig.episode).due) == ([("credits", 1600, 1700)], False)
    rig.server.clear_requests()
    await rig.tick("refresh")
    await recheck(rig)
    assert writes(rig) == []


async def test_ours_does_not_join_another_providers_marker_of_its_type(rigged):
    rig = await marked_by(rigged, Dialect.JELLYFIN_12, PluginKind.INTRO_SKIPPER_CD, theirs=("credits", 1500, 1550))
    await rig.found(rig.episode, intro(60, 90), credits(1700, 1800))
    assert (rig.markers(rig.episode), rig.state(rig.episode).due) == ([OURS, ("credits", 1500, 1550)], False)


@pytest.mark.parametrize("remover", [PluginKind.SEGMENTS_API, PluginKind.INTRO_SKIPPER_C])
async def test_a_replacement_holds_although_each_bridge_write_runs_the_provider(rigged, remover):
    rig = await marked_by(rigged, Dialect.JELLYFIN_10_11, PluginKind.BRIDGE, remover, CHAPTERS)
    await rig.found(rig.episode, intro(60, 90))
    assert ((await rig.editor.replace(*rig.version, INTRO)).delivered, rig.markers(rig.episode)) == (True, [OURS])
    assert (await rig.editor.edit(*rig.version, RECAP, [(0, 8)])).delivered
    assert rig.markers(rig.episode) == [("recap", 0, 8), OURS]
    rig.library.restore_markers(rig.episode)  # the server's own segment scan
    await recheck(rig)
    assert rig.markers(rig.episode) == [("recap", 0, 8), OURS]


async def test_the_reply_says_so_if_a_write_brings_a_replaced_marker_back_for_good(rigged):
    rig = await marked_by(rigged, Dialect.JELLYFIN_10_11, PluginKind.BRIDGE, PluginKind.SEGMENTS_API, CHAPTERS)
    await rig.found(rig.episode, intro(60, 90))
    await rig.editor.replace(*rig.version, INTRO)
    rig.server.plugin(PluginKind.SEGMENTS_API).active = False
    await rig.tick("refresh")
    saved = await rig.editor.edit(*rig.version, RECAP, [(0, 8)])
    assert (saved.delivered, "another tool's intro marker, from 0:10" in saved.message) == (False, True)


@pytest.mark.parametrize(
    ("dialect", "fix"),
    [(Dialect.JELLYFIN_10_11, "Uninstall its plugin"), (Dialect.JELLYFIN_12, "Turn its provider off")],
)
async def test_with_only_the_bridge_the_fix_for_that_server_comes_before_any_try(rigged, dialect, fix):
    rig = await marked_by(rigged, dialect, PluginKind.BRIDGE, CHAPTERS)
    state = await rig.editor.look(*rig.version)
    assert not any(one.can_replace or one.can_save_over for one in state.deliveries)
    assert fix in state.facts.reach.removal_advice


async def test_removing_theirs_on_10_11_does_not_cost_intro_skipper_its_copy_of_ours(rigged):
    rig = await marked_by(rigged, Dialect.JELLYFIN_10_11, PluginKind.INTRO_SKIPPER_C, CHAPTERS)
    await rig.found(rig.episode, intro(60, 90))
    await rig.editor.replace(*rig.version, INTRO)
    rig.provider.publish(rig.episode)
    await recheck(rig)
    rig.server.plugin(PluginKind.INTRO_SKIPPER_C).publish(rig.episode)
    assert rig.markers(rig.episode) == [OURS]


@pytest.mark.parametrize(("allowed", "marked"), [(False, [THEIRS]), (True, [THEIRS, ENDING])])
async def test_an_early_10_11_build_wipes_only_if_allowed_and_the_loss_is_mended(rigged, events, allowed, marked):
    plugins = (PluginKind.INTRO_SKIPPER_B, CHAPTERS)
    rig = await marked_by(rigged, Dialect.JELLYFIN_10_11, *plugins, publish={"allow_overwrite": allowed})
    await rig.found(rig.episode, intro(60, 90), credits(1700, 1800))
    assert (rig.markers(rig.episode), "allow_overwrite" in rig.why_lacking(rig.episode)) == (marked, not allowed)
    assert [line["markers"] for line in events("others_markers_lost")] == ["intro 10.0-200.0"] * allowed


async def test_a_wipe_that_nothing_foretold_is_mended(rigged):
    rig = await start(rigged(Dialect.JELLYFIN_10_11, [PluginKind.INTRO_SKIPPER_B]))
    episodes = rig.add_series(2)
    for episode in episodes:
        rig.library.add_marker(episode, *THEIRS)
        await rig.found(episode, credits(1700, 1800))
    assert [rig.markers(episode) for episode in episodes] == [[THEIRS, ENDING]] * 2


async def test_every_marker_that_a_replacement_removes_can_be_put_back(rigged):
    rig = await marked_by(rigged, Dialect.JELLYFIN_12, PluginKind.INTRO_SKIPPER_D)
    await rig.found(rig.episode, intro(60, 90))
    await rig.editor.replace(*rig.version, INTRO)
    for later in (("intro", 12, 190), ("intro", 400, 430)):
        rig.library.add_marker(rig.episode, *later)
        await recheck(rig)
    assert rig.markers(rig.episode) == [OURS]
    await rig.editor.undo_replace(*rig.version, INTRO)
    assert rig.markers(rig.episode) == [("intro", 12, 190), ("intro", 400, 430)]


@pytest.mark.parametrize(
    ("dialect", "plugin"), [(Dialect.JELLYFIN_12, PluginKind.INTRO_SKIPPER_D), (Dialect.EMBY_4_9, PluginKind.BRIDGE)]
)
async def test_times_are_saved_over_theirs_in_one_step(rigged, dialect, plugin):
    rig = await start(rigged(dialect, [plugin]))
    (episode,) = rig.add_series(1)
    rig.library.add_marker(episode, *THEIRS)
    version = await rig.admin.find("den", episode.id)
    assert (await rig.editor.edit(*version, INTRO, [(60, 90)], replace=True)).delivered
    assert rig.markers(episode) == [OURS]
    await rig.editor.undo_replace(*version, INTRO)
    assert rig.markers(episode) == [THEIRS]


async def test_theirs_go_for_a_series_whose_type_is_off_and_come_back(rigged):
    rig = await marked_by(rigged, Dialect.JELLYFIN_12, PluginKind.INTRO_SKIPPER_D)
    later = rig.library.add_episode(rig.episode.series, 2, 1, runtime=1800, size=5)
    rig.provider.analyse(later, *THEIRS)
    rig.provider.analyse(later, *ENDING)
    item = rig.version[0]
    episodes = await rig.pipeline.link.server.items([rig.episode.id, later.id])
    with pytest.raises(NotAllowed, match="First turn"):
        await remove_in_series(rig.daemon, episodes, INTRO)
    SeriesActions(rig.daemon).turn(item, INTRO, off=True)

    assert (await remove_in_series(rig.daemon, episodes, INTRO)).delivered
    assert (rig.markers(rig.episode), rig.markers(later)) == ([], [ENDING])
    assert (await put_back(rig.daemon, episodes, INTRO)).delivered
    assert (rig.markers(rig.episode), rig.markers(later)) == ([THEIRS], [THEIRS, ENDING])


@pytest.mark.parametrize(
    ("state", "seeks"),
    [("unscanned", [200]), ("ours yields", [200]), ("replaced", [90]), ("edited", [80]), ("off", [])],
)
async def test_auto_skip_uses_what_players_get_unless_an_admin_overruled_it(rigged, state, seeks):
    rig = await marked_by(rigged, Dialect.JELLYFIN_12, PluginKind.INTRO_SKIPPER_D, auto_skip=[{}])
    if state != "unscanned":
        await rig.found(rig.episode, intro(60, 90))
    if state == "replaced":
        await rig.editor.replace(*rig.version, INTRO)
    if state == "edited":
        await rig.editor.edit(*rig.version, INTRO, [(60, 80)])
    if state == "off":
        SeriesActions(rig.daemon).turn(rig.version[0], INTRO, off=True)
    assert (await rig.watch(rig.episode, at=65)).seeks == seeks


async def test_auto_skip_does_not_guess_the_end_of_embys_credits(rigged):
    rig = await start(rigged(Dialect.EMBY_4_9), auto_skip=[{}])
    unscanned, scanned = rig.add_series(2)
    for episode in (unscanned, scanned):
        rig.library.add_marker(episode, "credits", 1600, 1800)
    await rig.found(scanned, credits(1600, 1700))
    assert [(await rig.watch(episode, at=1610)).seeks for episode in (unscanned, scanned)] == [[], [1700]]


async def test_the_doctor_remembers_a_player_that_refused_remote_control(rigged):
    rig = await rigged().start(auto_skip=[{}])
    viewer = rig.audience.connect("ann", client="Roku", remote_control=False)
    viewer.play(*rig.add_series(1))
    await rig.tick("poll")
    viewer.stop()
    assert any("'Roku' refuses" in check.detail for check in (await checkup(rig.daemon)).checks)
