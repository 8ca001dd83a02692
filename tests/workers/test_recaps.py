"""Recaps, previews and subtitle files in the daemon, with the real detector."""

import pytest

from sidecar.admin.series import SeriesActions
from sidecar.demand.priority import BASE, learning_priority
from sidecar.model import Reason, SegmentType
from tests.detect.recaps.episodes import BLACK, TITLES, Bit, episode, lines_of, scene, subrip
from tests.rig import ThreadScanner
from tests.standin import PluginKind

RECAP, PREVIEW = SegmentType.RECAP, SegmentType.PREVIEW
BODY = lines_of("body", 32)
ONLY_RECAPS = {"off": ["intro", "credits", "preview"]}


class Recording(ThreadScanner):
    def __init__(self):
        self.wanted, self.learnt = [], []

    async def scan(self, request, meter, patience):
        self.wanted.append(request.wanted)
        return await super().scan(request, meter, patience)

    async def learn(self, request, meter, patience):
        self.learnt.append(request.type)
        return await super().learn(request, meter, patience)


@pytest.fixture
def quoting(tmp_path):
    """Two episodes with subtitle files beside them. The second opens with 20 s of the first one's lines."""
    (folder := tmp_path / "Harbour" / "Season 1").mkdir(parents=True)
    first = episode("S01E01", scene(10), TITLES, scene(80, lines=BODY))
    second = episode("S01E02", scene(20, lines=BODY[1::4]), BLACK, scene(10), TITLES, scene(15))
    return [one.with_file(folder) for one in (first, second)]


def list_subtitles(rig, items, episodes):
    for item, one in zip(items, episodes, strict=True):
        rig.library.add_subtitle_file(item, one.path.with_suffix(".en.srt"))


def recaps(rig, items):
    return [[round(end) for kind, _, end in rig.markers(item) if kind == "recap"] for item in items]


async def started(rigged, **settings):
    rig = await rigged(plugins=[PluginKind.BRIDGE]).start(Recording, **settings)
    rig.scanner = rig.daemon.pool.scanners[0]
    return rig


async def test_a_file_that_arrives_later_reopens_only_what_was_not_found_and_only_on_demand(rigged, quoting):
    rig = await started(rigged, types=ONLY_RECAPS)
    items = rig.add_series(quoting)
    rig.library.with_a_track.update(items)
    viewer = await rig.watch(items[0])
    await rig.work()
    assert recaps(rig, items) == [[], []]
    viewer.stop()
    await rig.tick("poll", after=3 * 3600)

    list_subtitles(rig, items, quoting)
    assert await rig.work() == 0
    await rig.watch(items[0])
    await rig.work()
    assert recaps(rig, items) == [[], [21]]

    quoting[1].path.with_suffix(".de.srt").write_text(subrip(quoting[1].cues))
    rig.library.add_subtitle_file(items[1], quoting[1].path.with_suffix(".de.srt"))
    await rig.watch(items[0], "bob")
    assert await rig.work() == 0
    assert not any(item.reads.transcodes for item in items)


@pytest.mark.parametrize("excluded", [[], ["*.srt"], ["/media/Shows/*/S01E01.*"]], ids=["none", "files", "episode"])
@pytest.mark.parametrize("mounted", [False, True], ids=["server", "local_path"])
async def test_exclusions_bind_subtitle_files_and_earlier_episodes(rigged, quoting, tmp_path, mounted, excluded):
    paths = [{"server_path": "/media/Shows", "local_path": tmp_path}] * mounted
    rig = await started(rigged, types=ONLY_RECAPS, paths=paths, exclude={"paths": excluded})
    items = rig.add_series(quoting)
    if not mounted:
        list_subtitles(rig, items, quoting)
    await rig.watch(items[1])
    await rig.work()
    assert recaps(rig, items)[1] == ([] if excluded else [21])


async def test_a_season_with_none_is_searched_once_and_again_only_where_it_is_reopened(rigged):
    rig = await started(rigged, types={"off": ["intro", "credits", "preview"]})
    items = rig.add_series([episode(f"e{seconds}", scene(seconds)) for seconds in range(5, 11)])
    for item, searches in ((items[0], 1), (items[3], 2), (items[5], 2)):  # the fifth episode reopens the season
        await rig.watch(item)
        await rig.work()
        assert rig.scanner.learnt == [RECAP] * searches
    assert all(rig.state(item).readiness.ready for item in items)


def test_they_are_learnt_after_every_scan_and_theme_that_viewers_wait_for():
    furthest = BASE[Reason.LOOKAHEAD] - 200
    assert learning_priority(BASE[Reason.NEXT_EPISODE], PREVIEW) < learning_priority(furthest, SegmentType.INTRO)


async def test_one_corrected_recap_puts_the_season_right(rigged):
    rig = await started(rigged, types=ONLY_RECAPS)
    rig.daemon.console_process = ThreadScanner()
    openings = ((scene(seconds, tune=5), Bit(2, tune=6), scene(10)) for seconds in (12, 17, 22))
    items = rig.add_series([episode(f"taught{n}", *opening) for n, opening in enumerate(openings)])
    item, file = await rig.admin.find("den", items[0].id)
    await rig.editor.edit(item, file, RECAP, [(0, 14)])
    await SeriesActions(rig.daemon).teach(item, file, RECAP)
    await rig.work()
    assert recaps(rig, items) == [[14], [19], [24]]
