"""Recaps and previews, and the settings and series choices that shape each type."""

from dataclasses import replace

import pytest

from sidecar.admin.series import SeriesActions
from sidecar.catalog.delivery import Obstacle
from sidecar.model import Segment, SegmentType
from tests.publish.test_publishing import ROUTES
from tests.rig import credits, intro, result_with
from tests.standin import Dialect, PluginKind

RECAP = Segment(SegmentType.RECAP, 0, 50, "chapter", 0.9, "A chapter says so.")
PREVIEW = Segment(SegmentType.PREVIEW, 1770, 1799.8, "chapter", 0.9, "A chapter says so.")


@pytest.mark.parametrize(("dialect", "plugin"), ROUTES)
async def test_recaps_and_previews_go_out_as_themselves_or_not_at_all(rigged, dialect, plugin):
    rig = await rigged(dialect, [plugin]).start(publish={"allow_overwrite": True})
    (episode,) = rig.add_series(1)
    await rig.found(episode, RECAP, intro(60, 90), PREVIEW)
    if dialect.is_emby or plugin is PluginKind.INTRO_SKIPPER_A:
        assert rig.markers(episode) == [("intro", 60, 90)]
        assert rig.obstacles(episode) == dict.fromkeys(("recap", "preview"), Obstacle.NOT_CARRIED)
    else:
        assert rig.markers(episode) == [("recap", 0, 50), ("intro", 60, 90), ("preview", 1770, 1800)]
    assert (rig.why_lacking(episode), rig.state(episode).due) == ("", False)


async def test_another_providers_recap_stays_theirs(rigged):
    rig = await rigged(plugins=[PluginKind.INTRO_SKIPPER_D]).start()
    (episode,) = rig.add_series(1)
    rig.library.add_marker(episode, "recap", 0, 50)
    await rig.found(episode, RECAP, intro(60, 90))
    assert (rig.obstacles(episode), rig.why_lacking(episode)) == ({"recap": Obstacle.THEIRS}, "")
    await rig.found(episode)
    assert (rig.markers(episode), rig.obstacles(episode)) == ([("recap", 0, 50)], {})


async def test_auto_skip_plays_a_recap_unless_told_otherwise(rigged):
    rig = await rigged(plugins=()).start(auto_skip=[{"users": ["ann"]}, {"users": ["bob"], "types": ["recap"]}])
    (episode,) = rig.add_series(1)
    await rig.found(episode, RECAP)
    assert [(await rig.watch(episode, user)).seeks for user in ("ann", "bob")] == [[], [50]]


async def test_a_type_that_is_off_is_published_only_where_an_admin_set_it(rigged):
    rig = await rigged().start()
    detected, edited = rig.add_series(2)
    for episode in (detected, edited):
        await rig.found(episode, intro(60, 90), credits(1700, 1800))
    item, file = await rig.admin.find("den", edited.id)
    await rig.editor.edit(item, file, SegmentType.INTRO, [(5, 25)])
    SeriesActions(rig.daemon).turn(item, SegmentType.INTRO, off=True)
    await rig.tick("reconcile")
    assert (rig.markers(detected), rig.why_lacking(detected)) == ([("credits", 1700, 1800)], "")
    assert rig.markers(edited)[0] == ("intro", 5, 25)


@pytest.mark.parametrize(
    ("settings", "marked"),
    [
        ({"start_delay_seconds": 2}, [(62, 90), (1602, 1700), (1752, 1800)]),
        ({"start_delay_seconds": {"Outro": 5}, "end_advance_seconds": 1}, [(60, 89), (1605, 1699), (1755, 1800)]),
        ({"end_advance_seconds": {"intro": 30}}, [(1600, 1700), (1750, 1800)]),
    ],
)
async def test_starts_are_delayed_and_ends_advanced_by_type(rigged, settings, marked):
    rig = await rigged().start(publish=settings)
    (episode,) = rig.add_series(1)
    await rig.found(episode, intro(60, 90), credits(1600, 1700), credits(1750, 1800))
    assert [marker[1:] for marker in rig.markers(episode)] == marked


@pytest.mark.parametrize(
    ("themes", "marked"),
    [
        (["a", "a", "b", "b", "a"], [False, True, False, True, True]),
        (["", "", ""], [False, True, True]),
        ([None, "a", "a"], [False, False, True]),  # None stands for an episode that has no opening
        ([None, None, "", None, ""], [False, False, False, False, True]),
    ],
)
async def test_a_new_opening_plays_once(rigged, themes, marked):
    rig = await rigged().start(publish={"play_new_opening_once": True})
    episodes = rig.add_series(len(themes))
    for episode, theme in zip(episodes, themes, strict=True):
        result = result_with(*[intro(60, 90)] * (theme is not None), content_hash=episode.id, duration=1800)
        heard = replace(result, types=tuple(replace(part, theme=theme or "") for part in result.types))
        rig.store_result(*await rig.admin.find("den", episode.id), heard)
    await rig.tick("reconcile")
    assert [bool(rig.markers(episode)) for episode in episodes] == marked
    assert rig.why_lacking(episodes[0]) == ""


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [((0, 62), [(62, 90)]), ((87, 120), [(60, 87)]), ((0, 75), []), ((70, 72), [])],
)
async def test_a_small_overlap_trims_ours(rigged, theirs, ours):
    rig = await rigged().start()
    beside_theirs, beside_an_edit = episodes = rig.add_series(2)
    rig.library.add_marker(beside_theirs, "recap", *theirs)
    await rig.found(beside_an_edit)
    await rig.editor.edit(*await rig.admin.find("den", beside_an_edit.id), SegmentType.RECAP, [theirs])
    for episode in episodes:
        await rig.found(episode, intro(60, 90))
        assert [marker[1:] for marker in rig.markers(episode) if marker[0] == "intro"] == ours


async def test_credits_with_no_end_are_trimmed_at_their_start(rigged):
    rig = await rigged(Dialect.EMBY_4_9).start()
    (episode,) = rig.add_series(1)
    rig.library.add_marker(episode, "intro", 1650, 1703)
    await rig.found(episode, credits(1700, 1800))
    assert rig.markers(episode)[-1] == ("credits", 1703, None)


@pytest.mark.parametrize(
    ("chosen", "preview", "marked"),
    [
        (False, (1770, 1799.8), False),
        (True, (1770, 1799.8), True),
        (True, (1780, 1800), False),
        (True, (1770, 1790), False),
    ],
)
async def test_on_emby_credits_before_a_closing_preview_are_marked_only_by_choice(rigged, chosen, preview, marked):
    rig = await rigged(Dialect.EMBY_4_9).start(publish={"skip_previews_on_emby": chosen})
    (episode,) = rig.add_series(1)
    await rig.found(episode, credits(1700, 1770), replace(PREVIEW, start=preview[0], end=preview[1]))
    assert rig.markers(episode) == [("credits", 1700, None)] * marked
    assert ("skip_previews_on_emby" in rig.why_lacking(episode)) is not chosen
