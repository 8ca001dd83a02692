"""An admin's decisions follow a series and an episode, whatever happens to their ids, names and files."""

import json
from dataclasses import replace

import pytest

from sidecar.admin.series import SeriesActions
from sidecar.admin.views.season import season_of
from sidecar.detect.request import LearnResult
from sidecar.model import Learning, SegmentType, Status, Theme
from sidecar.runtime.clock import DAY
from tests.rig import BOTH_SERVERS, ScriptedScanner, credits, intro
from tests.standin import PluginKind, StandIn
from tests.store.transfers import import_text

INTRO, CREDITS = SegmentType.INTRO, SegmentType.CREDITS
BOTH = ["intro", "credits"]


async def start(rig, scanner=ScriptedScanner, **settings):
    await rig.start(scanner, demand={"lookahead": 0, "arrivals_per_day": 0}, **settings)
    rig.daemon.console_process, rig.scanner = scanner(), rig.daemon.pool.scanners[0]
    rig.series = SeriesActions(rig.daemon)
    return rig


async def play(rig, *items):
    for item in items:
        viewer = await rig.watch(item)
        await rig.work()
        viewer.stop()
        await rig.tick("poll", "changes")


async def listed(rig, item):
    return await rig.admin.find("den", item.id)


@pytest.mark.parametrize("dialect", BOTH_SERVERS)
@pytest.mark.parametrize("event", ["folder renamed", "series renamed too", "server rebuilt"])
async def test_turn_off_holds_under_a_new_id_for_an_episode_that_was_never_scanned(rigged, dialect, event):
    rig = await start(rigged(dialect))
    *scanned, last = episodes = rig.add_series(3)
    await play(rig, *scanned)
    rig.series.turn((await listed(rig, last))[0], INTRO, off=True)
    await rig.stop()
    if event == "server rebuilt":
        rig.library.rebuild()
    else:
        last.series.name += " (2020)" * (event == "series renamed too")
        for item in (last.series, *episodes):
            rig.library.rename(item, item.path.replace("Harbour", "Harbour (2020)"))
    await start(rig)
    await play(rig, last, *scanned)
    assert [rig.types(episode) for episode in episodes] == [["credits"]] * 3


async def test_a_rebuilt_embys_reused_id_does_not_bind_another_series(rigged):
    rig = await start(rigged(BOTH_SERVERS[1]))
    (episode,), other = rig.add_series(1), rig.library.add_series("Lighthouse")
    item, _ = await listed(rig, episode)
    rig.series.turn(item, INTRO, off=True)
    rig.library.rebuild()
    await start(rig)
    assert rig.daemon.catalog.series.types_off(item) == {INTRO}
    assert not rig.daemon.catalog.series.types_off(replace(item, series_name=other.name))


async def test_one_shared_file_does_not_make_two_shows_one(rigged):
    rig = await start(rigged())
    harbour, other = rig.add_series(2), rig.library.add_series("Crossover")
    own = [rig.library.add_episode(other, 1, n, runtime=1800, size=size) for n, size in ((1, 10**9), (2, 7))]
    await play(rig, *harbour, own[1], own[0])
    rig.series.turn((await listed(rig, harbour[0]))[0], INTRO, off=True)
    await rig.tick("changes")
    assert (rig.types(harbour[0]), rig.types(own[1])) == (["credits"], BOTH)


async def test_forgetting_a_theme_spares_a_namesake_on_another_server(rigged):
    rig = rigged()
    with StandIn(plugins=[PluginKind.BRIDGE], clock=rig.clock.now) as attic:
        servers = [{"name": n, "url": s.url, "api_key": s.api_key} for n, s in (("den", rig.server), ("attic", attic))]
        await start(rig, servers=servers)
        await rig.daemon.pipelines["attic"].jobs["poll"].tick(rig.clock.now())
        first, _ = rig.add_series(2)
        series = attic.library.add_series("Harbour")
        namesake, _ = (attic.library.add_episode(series, 1, n, runtime=1800, size=n) for n in (1, 2))
        await play(rig, first)
        there = await rig.admin.find("attic", namesake.id)
        rig.admin.scan_now(*there)
        await rig.work()
        rig.series.forget_theme((await listed(rig, first))[0], INTRO)
        assert (rig.series.theme_count(there[0], INTRO), rig.daemon.catalog.states.of(*there).ours) == (1, BOTH)
        await rig.stop()


async def test_forgetting_a_theme_keeps_other_evidence_and_searches_again(rigged):
    rig = await start(rigged())
    by_theme, by_chapter, by_both = rig.add_series(3)
    await play(rig, by_theme)
    await rig.found(by_chapter, replace(intro(5, 35), source="chapter"), credits(1700, 1800))
    await rig.found(by_both, replace(intro(5, 35), source="chapter+theme"), credits(1700, 1800))
    rig.series.forget_theme((await listed(rig, by_theme))[0], INTRO)
    await rig.tick("changes")
    assert [rig.types(episode) for episode in (by_theme, by_chapter, by_both)] == [["credits"], BOTH, BOTH]
    assert {item_id for item_id, _ in rig.waiting()} == {by_theme.id, by_both.id}


async def test_teaching_what_other_episodes_lack_keeps_their_intros_and_other_seasons_themes(rigged):
    taught = Theme(INTRO, b"taught")

    class Deaf(ScriptedScanner):
        async def learn(self, request, meter, patience):
            return LearnResult(Learning.LEARNT, (taught if request.taught else self.THEME,))

        async def scan(self, request, meter, patience):
            themes = tuple(theme for theme in request.themes if theme != taught)
            return await super().scan(replace(request, themes=themes), meter, patience)

    rig = await start(rigged(), Deaf)
    first, second, third = rig.add_series(3)
    later = rig.library.add_episode(first.series, 2, 1, runtime=1800, size=7)
    await play(rig, first, second)
    await rig.editor.edit(*await listed(rig, first), INTRO, [(300, 330)])
    await rig.series.teach(*await listed(rig, first))
    await rig.work()
    await play(rig, later)
    assert [rig.markers(episode)[0] for episode in (second, third, later)] == [("intro", 60, 100)] * 3
    (report,) = (await season_of(rig.daemon, "den", first.series.id, 1)).taught
    assert (report.found, report.searched, report.waiting) == (0, 2, 0)
    assert [row["status"] for row in rig.rows("theme_searches")] == ["found"]


async def test_an_import_that_turns_a_type_off_binds_files_that_are_already_wanted(rigged):
    rig = await start(rigged())
    (episode,) = rig.add_series(1)
    await rig.watch(episode)
    series = [{"name": "Harbour", "types_off": ["intro"]}]
    with rig.other_store() as other:
        import_text(other, json.dumps({"format": "sidecar-markers", "version": 2, "files": [], "series": series}))
    await rig.daemon.watch.tick(rig.clock.now())
    await rig.work()
    assert [INTRO in scan.wanted for scan in rig.scanner.scans] == [False]


@pytest.mark.parametrize("noticed_by", [("feed", "changes"), ("reconcile",)])
@pytest.mark.parametrize("is_film", [False, True])
async def test_an_edit_is_held_when_the_file_is_upgraded_under_a_new_name(rigged, is_film, noticed_by):
    rig = await start(rigged())
    old = rig.library.add_film("Tide", runtime=1800) if is_film else rig.add_series(2)[0]
    rig.library.add_film("Other")
    await rig.found(old, credits(1700, 1800))
    await rig.editor.edit(*await listed(rig, old), CREDITS, [(1720, 1800)])
    rig.library.remove(old)
    source = {"runtime": 1790, "size": 5, "path": f"{old.path}.2160p.mkv"}
    new = rig.library.add_film("Tide", **source) if is_film else rig.library.add_episode(old.series, 1, 1, **source)
    await rig.tick(*noticed_by, after=60)
    assert [record.item.id for record in rig.daemon.catalog.browse.listed("held", 9)] == [new.id]
    assert rig.state(new).facts.to_review[CREDITS].spans == ((1720, 1800),)


@pytest.mark.parametrize(
    ("runtime", "start_", "kept"), [(1800, 1700.4, True), (1800, 1690, False), (1803, 1700, False)]
)
async def test_a_remux_keeps_its_edit_only_if_its_runtime_and_detected_times_are_the_same(
    rigged, runtime, start_, kept
):
    rig = await start(rigged())
    (episode,) = rig.add_series(1)
    await rig.found(episode, credits(1700, 1800))
    await rig.editor.edit(*await listed(rig, episode), INTRO, [(5, 25)])
    rig.library.replace_file(episode, runtime=runtime, size=5)
    await rig.found(episode, credits(start_, 1800))
    assert ("intro" in rig.types(episode), bool(rig.state(episode).facts.to_review)) == (kept, not kept)


async def test_a_replacement_follows_a_rename(rigged):
    rig = await start(rigged(plugins=[PluginKind.INTRO_SKIPPER_D]))
    episode, _ = rig.add_series(2)
    await play(rig, episode)
    rig.library.add_marker(episode, "intro", 10, 200)
    await rig.editor.replace(*await listed(rig, episode), INTRO)
    rig.library.rename(episode, "/media/Shows/Harbour/moved.mkv")
    rig.library.add_marker(episode, "intro", 10, 200)
    await rig.tick("feed", "changes", after=60)
    await rig.work()
    assert rig.markers(episode)[0] == ("intro", 60, 100)


@pytest.mark.parametrize("renamed", [False, True])
async def test_a_file_that_was_written_to_after_a_scan_met_damage_is_not_recognised_by_its_hash(rigged, renamed):
    class MeetsDamage(ScriptedScanner):
        async def scan(self, *arguments):
            found = await super().scan(*arguments)
            return replace(found, types=tuple(replace(part, met_damage=True) for part in found.types))

    rig = await start(rigged(), MeetsDamage)
    film = rig.library.add_film("Tide", runtime=1800, size=5)
    await play(rig, film)
    rig.library.replace_file(film, runtime=1800, size=5)
    if renamed:
        rig.library.rename(film, "/media/Films/done.mkv")
    await rig.tick("feed", "changes", after=60)
    await play(rig, film)
    assert [row["method"] for row in rig.rows("scans")] == ["full", "full"]


async def test_a_growing_recording_is_not_read_again_until_it_settles(rigged):
    rig = await start(rigged())
    film = rig.library.add_film("Live", runtime=1800, size=1)
    await rig.watch(film)
    for size in range(2, 16):
        await rig.work()
        rig.library.replace_file(film, runtime=1800, size=size)
        await rig.tick("feed", "changes", "poll", after=60)
    assert (len(rig.scanner.scans), rig.waiting()) == (2, [])
    await rig.tick("poll", after=300)
    await rig.work()
    assert (len(rig.scanner.scans), rig.types(film)) == (3, ["credits"])


async def test_a_type_that_is_off_in_a_library_or_everywhere_costs_no_read(rigged):
    rig = rigged()
    kids, grown = (rig.library.add_film(name, library=name, runtime=1800, size=len(name)) for name in ("Kids", "Films"))
    episode, _ = rig.add_series(2)
    await start(rig)
    await rig.found(kids, credits(1700, 1800))
    await start(rig, types={"off": ["Intro", "recap"], "off_in": {"credits": "kids"}})
    await rig.tick("changes")
    await play(rig, kids, grown, episode)
    assert [rig.types(item) for item in (kids, grown, episode)] == [[], ["credits"], ["credits"]]
    assert [scan.wanted for scan in rig.scanner.scans] == [{"credits"}, {"credits", "preview"}]


async def test_learning_stops_at_the_cap_however_often_it_gives_way_and_goes_on_once_that_is_raised(rigged):
    class Harried(ScriptedScanner):
        async def learn(self, request, meter, patience):
            if len(request.progress) == 6:
                return await super().learn(request, meter, patience)
            self.learning.append(request)
            meter.bytes_read += self.BYTES
            meter.stop.set()
            return LearnResult(Learning.GAVE_WAY, progress=request.progress + b"+")

    rig = await start(rigged(), Harried, scan={"budget_mb": 4})
    episode, _ = rig.add_series(2)
    await play(rig, episode)
    rig.clock.advance(DAY)
    await play(rig, episode)
    assert (len(rig.scanner.learning), rig.state(episode).result.of(INTRO).status) == (4, Status.UNSURE)
    await start(rig, Harried, scan={"budget_mb": 10})
    await play(rig, episode)
    assert (len(rig.scanner.learning), rig.types(episode)) == (3, BOTH)
