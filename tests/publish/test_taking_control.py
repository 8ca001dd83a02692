"""An admin's actions, judged by what players get and by what the receipt says."""

import pytest

from sidecar.admin.actions import NotAllowed
from sidecar.catalog.delivery import Obstacle
from sidecar.model import SegmentType
from tests.rig import BOTH_SERVERS, ScriptedScanner, credits, intro
from tests.standin import Dialect, Fault, PluginKind
from tests.standin.jellyfin import FullJellyfin
from tests.store.transfers import command

INTRO, CREDITS = SegmentType.INTRO, SegmentType.CREDITS
THEIRS, OURS = ("intro", 10, 200), ("intro", 60, 90)


async def start(rigged, dialect=Dialect.JELLYFIN_12, plugins=(PluginKind.BRIDGE,), *, contested=False, **publish):
    """One episode with our intro and credits. If `contested`, another provider's intro was there first."""
    rig = await rigged(dialect, plugins).start(publish={"allow_overwrite": True, **publish})
    (rig.episode,) = rig.add_series(1)
    analysers = [rig.server.plugin(kind) for kind in plugins if kind.startswith("intro_skipper")]
    if contested and analysers:
        analysers[0].remaining_seconds_of_intro = 0
        analysers[0].analyse(rig.episode, *THEIRS)
    elif contested:
        rig.library.add_marker(rig.episode, *THEIRS)
    await rig.found(rig.episode, intro(60, 90), credits(1700, 1800))
    rig.version = await rig.admin.find("den", rig.episode.id)
    return rig


def intros(rig):
    return [marker for marker in rig.markers(rig.episode) if marker[0] == "intro"]


async def recheck(rig):
    rig.pipeline.changes.add(rig.episode.id)
    await rig.tick("changes", "reconcile", after=60)


@pytest.mark.parametrize(
    ("dialect", "plugins"),
    [
        (Dialect.JELLYFIN_12, [PluginKind.BRIDGE, PluginKind.INTRO_SKIPPER_D]),
        (Dialect.JELLYFIN_12, [PluginKind.INTRO_SKIPPER_D]),
        (Dialect.JELLYFIN_10_11, [PluginKind.INTRO_SKIPPER_B]),
        (Dialect.JELLYFIN_10_11, [PluginKind.INTRO_SKIPPER_C]),
        (Dialect.JELLYFIN_10_10, [PluginKind.SEGMENTS_API]),
        (Dialect.EMBY_4_8, [PluginKind.CHAPTER_API]),
        (Dialect.JELLYFIN_10_10, [PluginKind.INTRO_SKIPPER_A]),
        (Dialect.EMBY_4_9, [PluginKind.BRIDGE]),
    ],
)
async def test_another_providers_marker_is_shown_replaced_and_put_back(rigged, dialect, plugins):
    rig = await start(rigged, dialect, plugins, contested=True)
    state = await rig.editor.look(*rig.version)
    assert [(one.type, one.start, one.stamped) for one in state.served] == [
        ("intro", 10, False),
        ("credits", 1700, True),
    ]
    assert [kind for kind, one in state.types.items() if one.delivery.can_replace] == [INTRO]

    assert (await rig.editor.replace(*rig.version, INTRO)).delivered
    await recheck(rig)
    assert (intros(rig), rig.why_lacking(rig.episode)) == ([OURS], "")

    assert (await rig.editor.undo_replace(*rig.version, INTRO)).delivered
    await recheck(rig)
    state = await rig.editor.look(*rig.version)
    assert (intros(rig), state.facts.replaced, len(state.served)) == ([THEIRS], {}, 2)
    assert (state.theirs, state.facts.edits) == ([INTRO], {})


async def test_a_replaced_marker_that_comes_back_is_replaced_again_also_after_an_upgrade(rigged):
    rig = await start(rigged, plugins=[PluginKind.INTRO_SKIPPER_D], contested=True)
    await rig.editor.replace(*rig.version, INTRO)
    rig.library.add_marker(rig.episode, *THEIRS)
    await recheck(rig)
    assert intros(rig) == [OURS]
    rig.library.replace_file(rig.episode, runtime=1800, size=5)
    rig.library.add_marker(rig.episode, *THEIRS)
    await rig.tick("feed", "changes", after=60)
    assert intros(rig) == [THEIRS]
    await rig.found(rig.episode, intro(60, 90))
    assert intros(rig) == [OURS]
    await rig.editor.undo_replace(*await rig.admin.find("den", rig.episode.id), INTRO)
    assert intros(rig) == [THEIRS]


@pytest.mark.parametrize(
    ("dialect", "plugin", "new_file", "said", "marked"),
    [
        (Dialect.JELLYFIN_12, PluginKind.INTRO_SKIPPER_D, False, "copied, on 1 file", [THEIRS]),
        (Dialect.JELLYFIN_12, PluginKind.INTRO_SKIPPER_D, True, "off 0 files", []),
        (Dialect.EMBY_4_9, PluginKind.BRIDGE, False, "copied, on 1 file", [THEIRS]),
    ],
)
async def test_unpublish_puts_replaced_markers_back_if_asked(rigged, dialect, plugin, new_file, said, marked):
    rig = await start(rigged, dialect, [plugin], contested=True)
    await rig.editor.replace(*rig.version, INTRO)
    await rig.stop()
    assert ("--put-back restores" in (await command(rig, "unpublish")).output, intros(rig)) == (True, [])
    if new_file:
        rig.library.replace_file(rig.episode, runtime=1800, size=5)
    result = await command(rig, "unpublish", "--put-back")
    assert (said in result.output, rig.markers(rig.episode)) == (True, marked)
    assert result.exit_code == 0


async def test_an_undo_that_the_server_refuses_is_finished_later(rigged):
    rig = await start(rigged, plugins=[PluginKind.INTRO_SKIPPER_D], contested=True)
    await rig.editor.replace(*rig.version, INTRO)
    rig.faults.add(Fault.SERVER_ERROR, on="writes", after=1)
    assert not (await rig.editor.undo_replace(*rig.version, INTRO)).delivered
    rig.faults.clear()
    await rig.start()
    await rig.tick("changes", after=60)
    assert intros(rig) == [THEIRS]


async def test_replacing_in_another_programs_set_keeps_its_other_markers(rigged):
    rig = await rigged().start()
    (rig.episode,) = rig.add_series(1)
    rows = [("Recap", 0, 5), ("Intro", 10, 200)]
    body = {"segments": [{"type": kind, "startTicks": a * 10**7, "endTicks": b * 10**7} for kind, a, b in rows]}
    await rig.pipeline.link.server.api.send("POST", f"/MediaPreviewBridge/Markers/{rig.episode.id}", body=body)
    await rig.found(rig.episode, intro(60, 90))
    assert (await rig.editor.replace(*await rig.admin.find("den", rig.episode.id), INTRO)).delivered
    assert rig.markers(rig.episode) == [("recap", 0, 5), OURS]
    await rig.pipeline.publisher.publish(rig.key(rig.episode), withdrawing=True)
    assert rig.markers(rig.episode) == [("recap", 0, 5)]


async def test_where_no_plugin_can_replace_it_the_admin_is_told_where_to_go(rigged):
    rig = await start(rigged, contested=True)
    with pytest.raises(NotAllowed, match="Dashboard, Libraries"):
        await rig.editor.replace(*rig.version, INTRO)
    saved = await rig.editor.edit(*rig.version, INTRO, [(61, 91)])
    assert (saved.delivered, "0:10 to 3:20" in saved.message, intros(rig)) == (False, True, [THEIRS])
    assert rig.obstacles(rig.episode) == {INTRO: Obstacle.CONTESTED}


async def test_delete_does_not_claim_success_while_another_marker_skips(rigged):
    rig = await start(rigged, plugins=[PluginKind.INTRO_SKIPPER_D], contested=True)
    deleted = await rig.editor.delete(*rig.version, INTRO)
    assert (deleted.delivered, "Replace it with ours" in deleted.message) == (False, True)
    await rig.tick("reconcile")
    assert rig.state(rig.episode).concerns == ()
    assert ((await rig.editor.replace(*rig.version, INTRO)).delivered, intros(rig)) == (True, [])
    assert rig.why_lacking(rig.episode) == ""


@pytest.mark.parametrize("obstacle", ["refusal", "lost write", "dry run", "no plugin"])
async def test_no_action_claims_what_the_server_did_not_take(rigged, obstacle):
    plugins = [] if obstacle == "no plugin" else [PluginKind.BRIDGE]
    rig = await start(rigged, plugins=plugins, start_delay_seconds=2, dry_run=obstacle == "dry run")
    if fault := {"refusal": Fault.SERVER_ERROR, "lost write": Fault.LOST_WRITE}.get(obstacle):
        rig.faults.add(fault, on="writes")
    receipts = [await rig.editor.edit(*rig.version, INTRO, [(5, 25)]), await rig.editor.pin(*rig.version, CREDITS)]
    if plugins:
        receipts += [await rig.editor.delete(*rig.version, CREDITS), await rig.editor.revert(*rig.version, CREDITS)]
    assert [receipt for receipt in receipts if receipt.delivered] == []


async def test_a_typed_recap_on_emby_is_kept_and_said_not_to_reach_players(rigged):
    rig = await start(rigged, Dialect.EMBY_4_9)
    saved = await rig.editor.edit(*rig.version, SegmentType.RECAP, [(0, 30)])
    assert (saved.delivered, "no recap markers" in saved.message, intros(rig)) == (False, True, [OURS])


async def test_undoing_a_deletion_brings_the_earlier_edit_back(rigged):
    rig = await start(rigged)
    await rig.editor.edit(*rig.version, INTRO, [(5, 25)])
    for _ in range(2):
        assert (await rig.editor.delete(*rig.version, INTRO)).delivered
    undoing = rig.state(rig.episode).facts.decided.undoing
    assert (intros(rig), list(filter(undoing, SegmentType))) == (
        [],
        [INTRO],
    )
    assert ((await rig.editor.undo(*rig.version, INTRO)).delivered, intros(rig)) == (True, [("intro", 5, 25)])
    with pytest.raises(NotAllowed, match="to undo"):
        await rig.editor.undo(*rig.version, INTRO)


async def test_pin_and_undo_refuse_an_overlap_as_save_does(rigged):
    rig = await start(rigged)
    await rig.editor.edit(*rig.version, CREDITS, [(1710, 1800)])
    await rig.editor.delete(*rig.version, CREDITS)
    await rig.editor.edit(*rig.version, INTRO, [(1690, 1750)])
    for action in (rig.editor.pin, rig.editor.undo):
        with pytest.raises(NotAllowed, match=r"overlap.*28:10 to 29:10"):
            await action(*rig.version, CREDITS)


@pytest.mark.parametrize("has_copy", [False, True])
async def test_dismissing_one_held_edit_leaves_the_other_held(rigged, has_copy):
    rig = await start(rigged)
    rig.daemon.console_process = ScriptedScanner()
    await rig.editor.edit(*rig.version, INTRO, [(5, 25)])
    await rig.editor.edit(*rig.version, CREDITS, [(1750, 1800)])
    old_hash = rig.store.files.get(rig.key(rig.episode)).content_hash
    if has_copy:
        rig.daemon.catalog.take_identity(*await rig.admin.find("den", rig.library.add_film("Copy").id), old_hash)
    rig.library.replace_file(rig.episode, runtime=1800, size=5)
    item, file = await rig.admin.find("den", rig.episode.id)
    await rig.editor.revert(item, file, INTRO)
    assert list(rig.state(rig.episode).facts.to_review) == [CREDITS]
    await rig.editor.revert(item, file, CREDITS)
    assert (rig.state(rig.episode).facts.to_review, len(rig.store.decisions.of(old_hash).edits)) == ({}, 2)


@pytest.mark.parametrize(("end", "delivered"), [(139, True), (139.8, True), (140, True), (138, False)])
async def test_an_end_typed_as_the_displayed_runtime_means_the_end(rigged, end, delivered):
    rig = await rigged(Dialect.EMBY_4_9).start()
    film = rig.library.add_film("Tide", runtime=139.8)
    await rig.found(film)
    saved = await rig.editor.edit(*await rig.admin.find("den", film.id), CREDITS, [(100, end)])
    assert (saved.delivered, rig.markers(film)) == (delivered, [("credits", 100, None)] * delivered)


async def test_markers_held_back_for_another_version_can_be_published_anyway(rigged):
    rig = await start(rigged)
    rig.library.add_version(rig.episode, runtime=2000)
    version = await rig.admin.find("den", rig.episode.id)
    assert rig.state(rig.episode).types[INTRO].delivery.left_out[0] is Obstacle.OTHER_VERSION
    assert (await rig.editor.publish_anyway(*version, on=True)).delivered
    await recheck(rig)
    assert (intros(rig), rig.obstacles(rig.episode)) == ([OURS], {})
    assert ((await rig.editor.publish_anyway(*version, on=False)).delivered, intros(rig)) == (True, [])


@pytest.mark.parametrize("dialect", BOTH_SERVERS)
async def test_a_stream_takes_typed_times_and_keeps_them_once_it_is_measured(rigged, dialect):
    rig = await rigged(dialect).start()
    film = rig.library.add_film("Tide", form="strm", runtime=0)
    assert (await rig.editor.edit(*await rig.admin.find("den", film.id), INTRO, [(5, 25)])).delivered
    for runtime, marked in ((1800, [("intro", 5, 25)]), (1900, [])):
        rig.library.replace_file(film, runtime=runtime)
        await rig.tick("feed", "changes", "reconcile", after=60)
        assert (rig.markers(film), rig.server.reads.requests) == (marked, 0)


async def test_ours_move_to_the_bridge_when_intro_skipper_is_removed(rigged):
    rig = await start(rigged, plugins=[PluginKind.INTRO_SKIPPER_D], contested=True)
    rig.server.install(PluginKind.BRIDGE)
    rig.server.plugin(PluginKind.INTRO_SKIPPER_D).active = False
    await rig.tick("refresh", "reconcile")
    assert rig.markers(rig.episode) == [OURS, ("credits", 1700, 1800)]


async def test_a_films_main_version_is_held_back_when_it_is_met_under_another_cuts_id(rigged, monkeypatch):
    # Unlike versions that share a folder, those merged by hand are each still a film that lists all the others.
    monkeypatch.delattr(FullJellyfin, "item_json")
    rig = await rigged(Dialect.JELLYFIN_10_11).start()
    film = rig.library.add_film("Tide", runtime=1800)
    longer = rig.library.add_version(film, runtime=2000)
    await rig.found(film, credits(1700, 1800), listed_as=longer)
    assert rig.markers(film) == []
    version = await rig.admin.find("den", longer.id, film.source_id)
    assert rig.obstacles(film) == {CREDITS: Obstacle.OTHER_VERSION}
    assert ((await rig.editor.publish_anyway(*version, on=True)).delivered, len(rig.markers(film))) == (True, 1)


async def test_an_intro_that_had_no_end_does_not_come_back_as_a_skip_to_the_end(rigged):
    rig = await start(rigged, Dialect.EMBY_4_9, contested=True)
    rig.episode.chapters = [row for row in rig.episode.chapters if row.type != "IntroEnd"]
    await rig.editor.replace(*rig.version, INTRO)
    assert intros(rig) == [OURS]
    await rig.editor.undo_replace(*rig.version, INTRO)
    assert intros(rig) == [OURS]
