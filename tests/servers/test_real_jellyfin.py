"""What real Jellyfin servers do and their specs do not say, against the stand-in that answers as they did."""

import pytest

from sidecar.demo.parts import credits_roll, story
from sidecar.demo.video import Encoding, write_video
from sidecar.model import Reason
from tests import clips
from tests.rig import credits
from tests.standin import Dialect, PluginKind, Tracearr
from tests.standin.recordings import JELLYFINS

V10_10, V10_11, V12 = JELLYFINS
ALWAYS = {"speculate": "always"}


@pytest.fixture
def on(rigged):
    """A rig with the plugin that its version usually has."""
    return lambda dialect: rigged(dialect, [PluginKind.SEGMENTS_API if dialect is V10_10 else PluginKind.BRIDGE])


@clips.once
def silent(folder, name):
    return write_video(folder / name, [story(70), credits_roll(25)], Encoding(audio_codec=None))


@pytest.fixture(scope="module")
def videos():
    """With no sound there is no theme to learn, which is most of a scan's time."""
    return [silent("one.mkv"), silent("two.mkv")]


def add_linked(rig, files, library="Shows"):
    series = rig.library.add_series("Linked", library=library)
    return [
        rig.library.add_episode(series, 1, n, file, link_target=f"/media/cloud/{n}.mkv", runtime=None if file else 1800)
        for n, file in enumerate(files, 1)
    ]


def add_twice(rig, count):
    episodes = rig.add_series(count, "Twice")
    return episodes, [rig.library.add_version(episode, runtime=1800) for episode in episodes]


def reasons(rig):
    return {entry.key.source_id: entry.reason for entry in rig.daemon.queue.waiting()}


def feed_requests(rig):
    return [sent for sent in rig.server.requests if "minDateLastSaved" in dict(sent.query)]


@pytest.mark.parametrize("dialect", JELLYFINS)
@pytest.mark.parametrize("files", ["plain", "symlinks", "merged"])
async def test_watching_an_episode_gets_the_next_ones_markers_served(on, videos, dialect, files):
    rig = on(dialect)
    paths = [video.path for video in videos[:2]]
    first, second = add_linked(rig, paths) if files == "symlinks" else rig.add_series(videos[:2])
    if files == "merged":
        first = rig.library.add_version(first, paths[0])
        rig.library.add_version(second, paths[1])
    await rig.start()
    await rig.watch(first)
    await rig.work()
    for version in second.versions:
        assert "credits" in [kind for kind, _, _ in rig.markers(version)]
    assert rig.server.reads.transcodes == 0
    assert [sent for sent in rig.server.requests if sent.status in (400, 500)] == []


@pytest.mark.parametrize("dialect", JELLYFINS)
async def test_the_feed_gives_only_what_changed_even_in_a_collection(on, dialect):
    rig = on(dialect)
    rig.add_series(3)
    film = rig.library.add_film("Tide")
    rig.library.add_collection("Sea", film)
    rig.clock.advance(3600)
    await rig.start()
    await rig.found(film, credits(1400, 1500))
    assert await rig.tick("feed", after=60) == {"marked": 0}
    rig.library.replace_file(film, runtime=1600, size=5)
    assert await rig.tick("feed", after=60) == {"marked": 1}
    await rig.tick("changes")
    assert rig.store.files.get(rig.key(film)).file.signature.size == 5


async def test_backfill_finds_a_series_in_a_collection(on):
    rig = on(V12)
    (pilot,) = rig.add_series(1)
    rig.library.add_collection("Sea", pilot.series)
    await rig.start(demand={"backfill": "pilots", **ALWAYS})
    await rig.tick("refresh", "backfill")
    assert rig.waiting() == [(pilot.id, Reason.BACKFILL)]


async def test_a_feed_that_repeats_itself_is_slowed_and_still_shows_changes(on, events):
    rig = on(V10_11)
    episodes = rig.add_series(600)
    rig.library.feed_ignores_dates = True
    await rig.start()
    await rig.tick("feed", "changes", "reconcile")
    rig.server.clear_requests()
    assert [(await rig.tick("feed", after=60))["marked"] for _ in range(30)] == [0] * 30
    assert (len(feed_requests(rig)), len(events("feed_slowed")), rig.pipeline.coverage.doubt) == (4, 1, "")

    rig.library.add_episode(episodes[0].series, 2, 1)
    assert await rig.tick("feed", after=900) == {"marked": 1}
    rig.library.feed_ignores_dates = False
    await rig.tick("feed", after=900)
    rig.library.touch(episodes[0])
    assert await rig.tick("feed", after=60) == {"marked": 1}


@pytest.mark.parametrize("dialect", [V10_11, V12, Dialect.EMBY_4_9])
async def test_the_size_is_left_out_only_for_a_symlink(on, videos, dialect):
    rig = on(dialect)
    plain = rig.library.add_film("Plain", videos[0].path)
    linked = rig.library.add_film("Linked", videos[1].path, link_target="/media/cloud/1.mkv")
    await rig.start()
    for film in (plain, linked):
        await rig.watch(film)
    await rig.work()
    assert rig.markers(plain) and rig.markers(linked)
    last_writes = {sent.path.rpartition("/")[2]: sent.body for sent in rig.server.requests if sent.method == "POST"}
    assert [b"filesize" in last_writes[film.id].lower() for film in (plain, linked)] == [True, False]


@pytest.mark.parametrize("dialect", [V10_11, V12, Dialect.EMBY_4_9])
@pytest.mark.parametrize("more", [b"", b"longer"], ids=["same size", "other size"])
async def test_a_symlink_whose_target_was_replaced_unseen_gets_no_markers(on, videos, tmp_path, dialect, more):
    rig = on(dialect)
    target = tmp_path / "target.mkv"
    target.write_bytes(content := videos[0].path.read_bytes())
    film = rig.library.add_film("Linked", target, link_target="/media/cloud/1.mkv")

    def replace_as_markers_arrive(call):
        if call.method == "POST":
            target.write_bytes(content[:-4] + b"else" + more)

    rig.server.before_request = replace_as_markers_arrive
    await rig.start()
    await rig.watch(film)
    await rig.daemon.pool.work_once(rig.daemon.pool.scanners[0])
    assert rig.markers(film) == []
    assert any(sent.method == "POST" for sent in rig.server.requests)
    # Or EDL files and auto-skip would go on using the old content's times.
    assert rig.store.files.get(rig.key(film)).scan is None


async def test_a_symlinked_disc_folder_is_never_streamed(on):
    rig = await on(V10_11).start()
    disc = rig.library.add_film("Tide", form="bluray", link_target="/media/cloud/Tide")
    await rig.watch(disc)
    await rig.work()
    (file,) = (await rig.pipeline.link.server.item(disc.id)).files
    assert rig.server.reads.requests == 0
    assert "stream" not in rig.pipeline.link.server.location(file).target


@pytest.mark.parametrize(
    "rule", [{"libraries": ["Private"]}, {"paths": ["/media/Private"]}, {"paths": ["/media/cloud"]}], ids=str
)
async def test_an_exclusion_holds_for_a_link_and_for_its_target(on, rule):
    rig = on(V10_11)
    first, second = add_linked(rig, [None, None], library="Private")
    rig.library.add_version(second, link_target="/media/cloud/other.mkv")
    await rig.start(exclude=rule)
    await rig.watch(first)
    assert rig.waiting() == []


@pytest.mark.parametrize("folder", ["/media/Shows", "/media/cloud"])
async def test_a_budget_holds_for_a_link_and_for_its_target(on, videos, folder):
    rig = on(V10_11)
    first, second = add_linked(rig, [video.path for video in videos[:2]])
    await rig.start(paths=[{"server_path": folder, "daily_budget_mb": 0.1}])
    await rig.watch(first)
    await rig.work()
    assert 0 < rig.server.reads.bytes <= 100_000
    assert rig.markers(second) == []


async def test_an_emptied_library_of_symlinks_counts_as_unmounted(on):
    rig = on(V10_11)
    rig.add_series(1)
    (episode,) = add_linked(rig, [None], library="Private")
    await rig.start()
    await rig.found(episode)
    rig.library.remove(episode)
    await rig.tick("reconcile")
    assert rig.store.files.get(rig.key(episode)).gone_at is None


@pytest.mark.parametrize("dialect", [V10_11, Dialect.EMBY_4_9])
async def test_routine_work_lists_no_unchanged_items_sources(on, dialect):
    rig = on(dialect)
    playing, _ = add_twice(rig, 4)
    begun, unseen, rewatched, followed = (rig.add_series(2, name) for name in "ABCD")
    resumed, favourite = rig.library.add_film("Tide"), rig.library.add_film("Reef")
    for episode in (begun[0], rewatched[1]):
        rig.audience.mark_played("ann", episode, when=rig.clock.now() - 60)
    rig.audience.mark_played("ann", rewatched[0])
    rig.audience.set_resume("ann", resumed, 600)
    for item in (favourite, unseen[0].series):
        rig.audience.set_favourite("ann", item)
    rig.clock.advance(3600)
    with Tracearr(clock=rig.clock.now) as tracearr:
        tracearr.add_play(rig.server, "bob", followed[0])
        await rig.start(tracearr={"url": tracearr.url, "api_key": tracearr.api_key})
        for item in (begun[1], resumed, *playing[1].versions):
            await rig.found(item, credits(1400, 1490))
        (await rig.watch(playing[0])).pause()

        async def sources_listed():
            before = rig.library.sources_listed
            rig.audience.user("ann").last_active = rig.clock.now() + 900
            await rig.tick("refresh", "poll", "feed", "changes", "reconcile", after=900)
            return rig.library.sources_listed - before

        assert await sources_listed() > 0
        assert await sources_listed() == 0
        rig.library.replace_file(playing[1].alternates[0], runtime=1800, size=5)
        assert await sources_listed() > 0
        assert rig.markers(playing[1].alternates[0]) == []
        assert await sources_listed() == 0


@pytest.mark.parametrize("dialect", JELLYFINS)
@pytest.mark.parametrize("version", [0, 1])
async def test_another_version_is_not_the_next_episode(on, dialect, version):
    rig = on(dialect)
    episodes, _ = add_twice(rig, 5)
    await rig.start(demand={"lookahead": 3, **ALWAYS})
    playing = episodes[0].versions[version]
    await rig.watch(playing)
    ahead = {episodes[1]: Reason.NEXT_EPISODE, episodes[2]: Reason.LOOKAHEAD, episodes[3]: Reason.LOOKAHEAD}
    expected = {one.id: reason for episode, reason in ahead.items() for one in episode.versions}
    assert reasons(rig) == {playing.id: Reason.PLAYING, **expected}
    assert {item_id for item_id, _ in rig.waiting()} == {episode.id for episode in episodes[:4]}


async def test_next_up_that_names_a_second_version_is_prepared(on, videos):
    rig = on(V12)
    first, second = rig.add_series(videos[:2])
    rig.audience.mark_played("ann", rig.library.add_version(first, videos[0].path))
    named = rig.library.add_version(second, videos[1].path)
    await rig.start(demand=ALWAYS)
    await rig.tick("refresh")
    assert next(iter(reasons(rig))) == named.id
    await rig.work()
    assert rig.markers(named)


async def test_a_session_that_names_a_second_version_is_prepared_and_skipped(on):
    rig = on(V12)
    film = rig.library.add_film("Tide")
    named = rig.library.add_version(film)
    await rig.start(auto_skip=[{}])
    viewer = rig.audience.connect("ann")
    viewer.claims = {"Id": named.id}
    viewer.play(named)
    await rig.tick("poll")
    await rig.tick("poll", after=60)
    assert rig.waiting() == [(film.id, Reason.PLAYING)]
    await rig.found(named, credits(1400, 1450), listed_as=film)
    viewer.seek(1401)
    await rig.tick("poll")
    assert viewer.seeks == [1450]


async def test_series_that_nobody_began_are_left_alone(on):
    rig = on(V10_10)
    (unseen,), (favourite,) = rig.add_series(1, "Unseen"), rig.add_series(1, "Liked")
    rig.clock.advance(3600)
    rig.audience.set_favourite("ann", favourite.series)
    await rig.start(demand=ALWAYS)
    await rig.tick("refresh")
    assert rig.waiting() == [(favourite.id, Reason.FAVOURITE)]
    new = rig.library.add_episode(unseen.series, 1, 2)
    await rig.tick("feed", "changes", after=60)
    assert new.id not in dict(rig.waiting())


async def test_a_stopped_sessions_queue_leaves_the_poll_and_a_paused_viewer_stays(on):
    rig = await on(V10_11).start()
    episodes = rig.add_series(100)
    (await rig.watch(episodes[0], queue=episodes)).stop()
    (await rig.watch(episodes[1], "bob")).pause()
    replies = []
    rig.server.after_request = lambda call, reply: call.path == "/Sessions" and replies.append(reply.body)
    assert (await rig.tick("poll", after=3600))["sessions"] == 1
    assert [session["UserName"] for session in replies[0]] == ["bob"]


@pytest.mark.parametrize(("has_users", "name"), [(True, "ann"), (False, "Annie")])
async def test_a_user_rule_holds_whatever_tracearr_calls_the_user(on, has_users, name):
    rig = on(V12)
    (hers, _), (his, after_his) = rig.add_series(2, "Hers"), rig.add_series(2, "His")
    with Tracearr(clock=rig.clock.now) as tracearr:
        tracearr.has_users = has_users
        tracearr.add_play(rig.server, "ann", hers)["user"]["username"] = "Annie"
        tracearr.add_play(rig.server, "bob", his)
        service = {"url": tracearr.url, "api_key": tracearr.api_key}
        await rig.start(tracearr=service, exclude={"users": [name]}, demand=ALWAYS)
        await rig.tick("refresh")
    assert rig.waiting() == [(after_his.id, Reason.HISTORY)]


async def test_the_main_version_is_held_back_when_it_is_met_under_a_merged_cut(on):
    """Android TV would use its markers for the longer cut."""
    rig = await on(V10_11).start()
    (episode,) = rig.add_series(1)
    longer = rig.library.add_version(episode, runtime=2000)
    await rig.found(episode, credits(1700, 1800), listed_as=longer)
    assert rig.markers(episode) == []
    assert "runtime" in rig.why_lacking(episode)
