"""The clients against every dialect of the stand-in, and against recorded replies."""

import socket
from dataclasses import replace

import httpx
import pytest

from sidecar.config.rules import library_of
from sidecar.config.settings import ServerSettings
from sidecar.model import FileKey, Marker, MediaFile, Reason, SegmentType, Signature
from sidecar.servers import http
from sidecar.servers.emby import parse_markers
from sidecar.servers.errors import Unavailable
from sidecar.servers.jellyfin import Jellyfin
from sidecar.servers.link import connect
from sidecar.servers.replies import parse_item, parse_items, parse_library, parse_session
from sidecar.servers.server import Identity
from sidecar.upkeep.webhooks import read_webhook
from tests.rig import BOTH_SERVERS, credits
from tests.standin import Dialect, Fault, PluginKind, Tracearr
from tests.standin.specs import load_sample, needs_reference, request_problems


@pytest.fixture(params=list(Dialect))
def rig(request, rigged):
    return rigged(request.param, plugins=())


async def test_following_crosses_seasons_and_passes_over_missing_episodes(rig):
    series = rig.library.add_series("Harbour")
    places = [(1, 1, "file"), (1, 2, "file"), (1, 3, "missing"), (2, 1, "file"), (2, 2, "file"), (2, 3, "file")]
    episodes = [rig.library.add_episode(series, season, number, form=form) for season, number, form in places]
    other_version = rig.library.add_version(episodes[1])
    await rig.start()
    server = rig.pipeline.link.server
    playing = await server.item(episodes[1].id)

    for item in (playing, replace(playing, id=other_version.id)):
        assert [(next_one.season, next_one.episode) for next_one in await server.following(item, 2)] == [(2, 1), (2, 2)]
    before = await server.following(await server.item(episodes[0].id), 2)
    assert [(next_one.season, next_one.episode) for next_one in before] == [(1, 2), (2, 1)]
    assert {file.version_id for file in playing.files} == {episodes[1].id, other_version.id}


async def test_a_special_follows_where_the_server_puts_it(rig):
    series = rig.library.add_series("Harbour")
    last, _ = (rig.library.add_episode(series, season, 1) for season in (1, 2))
    special = rig.library.add_episode(series, 0, 1, airs_before_season=2)
    server = (await rig.start()).pipeline.link.server
    assert [item.id for item in await server.following(await server.item(last.id), 1)] == [special.id]


async def test_disabled_users_are_left_out(rig):
    rig.audience.user("ann")
    rig.audience.user("bob").disabled = True
    assert [user.name for user in await (await rig.start()).pipeline.link.server.users()] == ["ann"]


async def test_only_episodes_and_films_count_as_sessions(rig):
    film = rig.library.add_film("Tide")
    rig.audience.connect("idle")
    rig.audience.connect("listener").play_music()
    rig.audience.connect("zapper").play_live_tv()
    rig.audience.connect("ann").play(film, at=12)
    await rig.start()
    (session,) = await rig.pipeline.link.server.sessions()
    assert (session.user.name, session.item.title, session.source_id) == ("ann", "Tide", film.source_id)
    assert session.position == 12


@pytest.mark.parametrize("dialect", BOTH_SERVERS)
@pytest.mark.parametrize(
    "claims",
    [
        {"Id": "a-download"},
        {"Id": "9" * 100_000},
        {"SeriesId": "unknown"},
        {"DateCreated": "yesterday"},
        {"RunTimeTicks": "long"},
        {"Type": ["Episode"]},
        {"Id": "1" * 32, "IndexNumber": "3", "Name": "\ud83d"},
    ],
    ids=lambda claims: str(claims)[:30],
)
async def test_one_odd_player_holds_up_no_other(rigged, events, dialect, claims):
    rig = await rigged(dialect).start()
    first, second = rig.add_series(2)
    odd = rig.audience.connect("bob")
    odd.play(rig.add_series(1, "Odd")[0])
    odd.claims = claims
    await rig.watch(first)
    assert (second.id, Reason.NEXT_EPISODE) in rig.waiting()
    assert all(playback.session.item.title.encode() for playback in rig.pipeline.planner.playbacks.all())
    assert events("waiting_for_server") == []


async def test_a_resume_row_for_an_alternate_version_leads_to_its_item(rigged):
    rig = rigged(Dialect.JELLYFIN_12)
    film = rig.library.add_film("Tide")
    longer = rig.library.add_version(film, runtime=2000)
    rig.audience.set_resume("ann", longer, 600)
    await rig.start()
    await rig.tick("refresh")
    head = rig.daemon.queue.waiting()[0]
    assert (head.item.id, head.key.source_id) == (film.id, longer.id)


@pytest.mark.parametrize("fault", [Fault.SERVER_ERROR, Fault.HTML, Fault.UNAUTHORIZED])
async def test_a_broken_plugin_stops_only_publishing(rigged, events, fault):
    rig = rigged(Dialect.EMBY_4_9)
    first, second = rig.add_series(2)
    rig.faults.add(fault, path="/Ping")
    await rig.start()
    await rig.watch(first)
    assert (await rig.tick("refresh"))["waiting"] == 2
    await rig.found(second, credits(1700, 1800))
    assert "plugin" in rig.why_lacking(second)
    rig.faults.clear()
    await rig.tick("probe", "changes", after=30)
    assert rig.markers(second) == [("credits", 1700, None)]


def test_a_library_holds_the_paths_of_its_network_share_too():
    share = {"Path": "/video", "NetworkPath": r"\\nas\Video"}
    library = parse_library({"Name": "Shows", "Locations": ["/video"], "LibraryOptions": {"PathInfos": [share]}})
    assert library_of(r"\\nas\Video\Harbour\one.mkv", [library]) == library


@pytest.mark.parametrize("dialect", BOTH_SERVERS)
async def test_tracearr_may_be_too_old_or_have_odd_rows(rigged, dialect):
    rig = rigged(dialect)
    first, second = rig.add_series(2)
    with Tracearr(clock=rig.clock.now) as tracearr:
        tracearr.add_play(rig.server, "ann", first)
        for name, odd in {"rating_key": "elsewhere", "stopped_at": "never", "show_title": 1899}.items():
            tracearr.add_play(rig.server, name, rig.add_series(1, name)[0])[name] = odd
        den = {"name": "den", "url": rig.server.url, "api_key": rig.server.api_key}
        await rig.start(
            servers=[den | {"tracearr_server_id": tracearr.server_id(rig.server)}],
            tracearr={"url": tracearr.url, "api_key": tracearr.api_key},
            demand={"speculate": "always"},
        )
        tracearr.has_v2 = False
        await rig.tick("refresh")
        assert "no API v2" in rig.pipeline.tracearr.problem
        tracearr.has_v2 = True
        await rig.tick("refresh")
    assert (rig.waiting(), rig.pipeline.tracearr.problem) == ([(second.id, Reason.HISTORY)], "")


@pytest.mark.parametrize("dialect", BOTH_SERVERS)
@pytest.mark.parametrize("form", ["bluray", "dvd", "iso", "strm", "placeholder"])
async def test_discs_and_remote_sources_are_passed_over_with_a_reason(rigged, events, dialect, form):
    rig = rigged(dialect)
    film = rig.library.add_film("Tide", form=form)
    await rig.start()
    await rig.watch(film)
    await rig.tick("poll", after=10)
    assert (await rig.work(), rig.server.reads.requests) == (0, 0)
    (line,) = events("candidate_discarded")
    assert (line["cause"], line["detail"][:3]) == ("unsupported_source", "It ")


async def test_a_starting_server_is_waited_for(rig, events):
    rig.server.starting = True
    await rig.start()
    await rig.tick("poll", "refresh", after=10)
    assert (rig.pipeline.link.up, len(events("waiting_for_server")), events("job_failed")) == (False, 1, [])
    rig.server.starting = False
    await rig.tick("poll", after=10)
    assert rig.pipeline.link.up


async def test_a_wrong_key_gives_one_line(rig, events):
    await rig.start(servers=[{"name": "den", "url": rig.server.url, "api_key": "wrong-key"}])
    await rig.tick("poll", "refresh", "feed", after=10)
    (line,) = events()[-1:]
    assert (line["event"], len(events("server_misconfigured"))) == ("server_misconfigured", 1)
    assert "api_key" in line["cause"]
    assert "wrong-key" not in repr(events())


async def test_a_missing_base_path_is_suggested(rigged):
    rig = rigged(base_url="/jellyfin")
    await rig.start(servers=[{"name": "den", "url": rig.server.url.removesuffix("/jellyfin"), "api_key": "k"}])
    assert f"perhaps {rig.server.url}." in rig.pipeline.link.problem
    assert (await rig.start()).pipeline.link.up


async def test_a_wrong_path_and_a_closed_port_each_name_the_address(rigged):
    rig = rigged()
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        for url in (f"{rig.server.url}/emby", f"http://127.0.0.1:{unused.getsockname()[1]}"):
            await rig.start(servers=[{"name": "den", "url": url, "api_key": "k"}])
            assert "its address" in rig.pipeline.link.problem


async def test_emby_may_want_the_key_to_say_what_it_is(rigged):
    rig = rigged(Dialect.EMBY_4_9)
    rig.server.public_info_needs_key = True
    assert (await rig.start()).pipeline.link.server.kind == "Emby"


async def test_two_servers_with_the_same_ids_are_kept_apart(rigged):
    rig, attic = rigged(Dialect.EMBY_4_9), rigged(Dialect.EMBY_4_9)
    films = [each.library.add_film("Tide") for each in (rig, attic)]
    assert films[0].source_id == films[1].source_id
    for each, film in zip((rig, attic), films, strict=True):
        each.audience.connect("ann").play(film)
    servers = [
        {"name": n, "url": r.server.url, "api_key": r.server.api_key} for n, r in (("den", rig), ("attic", attic))
    ]
    await rig.start(servers=servers, demand={"settle_seconds": 0})
    await rig.daemon.pipelines["attic"].jobs["poll"].tick(rig.clock.now())
    assert [entry.key.server for entry in rig.daemon.queue.waiting()] == ["attic", "den"]


async def test_a_reply_past_the_limit_is_refused(rigged, monkeypatch):
    rig = await rigged().start()
    monkeypatch.setattr(http, "LARGEST_REPLY", 1_000_000)
    rig.faults.add(Fault.OVERSIZED, path="/Sessions", size=2_000_000)
    with pytest.raises(Unavailable, match="over 1 MB"):
        await rig.pipeline.link.server.sessions()


@needs_reference
async def test_every_request_agrees_with_the_spec(rig, videos):
    emby = rig.server.dialect in (Dialect.EMBY_4_8, Dialect.EMBY_4_9)
    old = rig.server.dialect is Dialect.JELLYFIN_10_10
    rig.server.install(PluginKind.CHAPTER_API if emby else PluginKind.SEGMENTS_API if old else PluginKind.BRIDGE)
    first, second = rig.add_series(videos[:2])
    rig.audience.mark_played("ann", first)
    rig.audience.set_favourite("ann", rig.library.add_series("Unseen"))
    await rig.start(demand={"backfill": "pilots"}, auto_skip=[{}])
    viewer = await rig.watch(second)
    await rig.tick("refresh", "backfill")
    await rig.work()
    viewer.seek(second.runtime - 15)
    rig.library.remove(first)
    await rig.tick("poll", "feed", "changes", "reconcile")
    await rig.pipeline.link.server.search("Har", 5)

    assert viewer.seeks
    assert {problem for sent in rig.server.requests for problem in request_problems(rig.server.dialect, sent)} == set()
    assert not any(rig.server.api_key in f"{sent.path}{sent.query}" for sent in rig.server.requests)


@needs_reference
def test_recorded_replies_parse():
    (emby,) = parse_items("den", load_sample("emby-items-episode-two-versions.json")["Items"])
    assert [(f.key.source_id, f.version_id, f.obstacle) for f in emby.files] == [
        ("mediasource_53", "53", ""),
        ("mediasource_55", "55", ""),
    ]
    assert parse_markers(load_sample("emby-items-episode-two-versions.json")["Items"][0]["Chapters"]) == []

    jellyfin = parse_item("den", {"Id": "1", **load_sample("jellyfin-episode-item-excerpt.json")})
    (file,) = jellyfin.files
    assert (file.signature.size, round(file.signature.runtime), file.obstacle) == (521339433, 2454, "")
    assert (jellyfin.season, jellyfin.episode) == (2, 2)

    assert parse_items("den", load_sample("jellyfin-items-empty.json")["Items"]) == []
    assert parse_session("den", load_sample("jellyfin-10.9.11-sessions-audio-paused.json")[0]) is None
    assert parse_library(load_sample("emby-4.9.3-virtual-folders.json")[0]).folders == ("/em-media/Movies",)
    assert read_webhook("emby", load_sample("emby-4.7.13-webhook-playback-start.json")).poll
    assert not read_webhook("jellyfin", load_sample("jellyfin-10.8.10-webhook-playback-progress.json")).poll


@needs_reference
async def test_recorded_segments_parse():
    reply = httpx.Response(200, json=load_sample("jellyfin-media-segments.json"))
    async with httpx.AsyncClient(transport=httpx.MockTransport(lambda request: reply)) as client:
        server = Jellyfin("den", http.Api(client, "http://127.0.0.1", {}), Identity("", "", ""))
        markers = await server.markers(MediaFile(FileKey("den", "1"), "1", "", Signature(1, 1, "")))
    assert [replace(marker, id="") for marker in markers] == [
        Marker(SegmentType.INTRO, 10, 40),
        Marker(SegmentType.CREDITS, 100, 120),
    ]


@needs_reference
@pytest.mark.parametrize(("kind", "version"), [("Jellyfin", "10.9.11"), ("Emby", "4.9.3")])
async def test_recorded_servers_are_told_apart(kind, version):
    info = load_sample(f"{kind.lower()}-{version}-system-info.json")
    # The recordings are of /System/Info, where Jellyfin leaves out what its public route says.
    info |= {"ProductName": "Jellyfin Server"} if kind == "Jellyfin" else {}
    async with httpx.AsyncClient(transport=httpx.MockTransport(lambda _: httpx.Response(200, json=info))) as client:
        server = await connect(client, ServerSettings(url="http://127.0.0.1", api_key="k"))
    assert (server.kind, server.identity.version.startswith(version)) == (kind, True)
