"""The quirks that a client has to survive are really there."""

import httpx
import pytest

from tests.standin import Dialect, Fault, Tracearr

JELLYFIN, EMBY = Dialect.JELLYFIN_12, Dialect.EMBY_4_9
CONTENT = bytes(range(256)) * 1000


def ids(reply):
    return [row["Id"] for row in reply.raise_for_status().json()["Items"]]


def add_show(server):
    series = server.library.add_series("Harbour")
    layout = [(1, 1, "file"), (1, 2, "file"), (1, 3, "missing"), (2, 1, "file")]
    return series, [server.library.add_episode(series, season, number, form=form) for season, number, form in layout]


@pytest.fixture
def media(serve, tmp_path):
    server, client = serve(JELLYFIN)
    (tmp_path / "a.mkv").write_bytes(CONTENT)
    film = server.library.add_film("Tide", tmp_path / "a.mkv")
    return (
        server,
        film,
        lambda **options: client.get(f"/Items/{film.id}/File", headers={"Range": "bytes=10-109"}, **options),
    )


@pytest.mark.parametrize(
    ("dialect", "modern", "legacy", "prefixed"),
    [(Dialect.JELLYFIN_10_11, 200, 200, 200), (JELLYFIN, 200, 401, 404), (EMBY, 401, 200, 200)],
)
def test_each_dialect_takes_its_own_auth_forms(serve, dialect, modern, legacy, prefixed):
    server, client = serve(dialect)
    assert client.get("/emby/Sessions").status_code == prefixed
    client.headers = {"Accept": "application/json"}
    assert client.get("/Sessions", params={"ApiKey": server.api_key}).status_code == modern
    assert client.get("/Sessions", headers={"X-Emby-Token": server.api_key}).status_code == legacy
    assert client.get("/Sessions").status_code == 401
    assert server.api_key not in repr(server.requests)


def test_a_request_without_the_base_url_lands_on_the_web_client(serve):
    server, client = serve(JELLYFIN, base_url="/jellyfin")
    reply = client.get(f"http://127.0.0.1:{server.port}/System/Info/Public", follow_redirects=True)
    assert (reply.history[0].status_code, reply.headers["content-type"]) == (302, "text/html")
    assert client.get("/Sessions").json() == []


def test_it_restarts_on_its_port_and_looks_ready_too_soon(serve):
    server, client = serve(JELLYFIN)
    assert client.get("/Sessions").is_success
    server.stop()
    with pytest.raises(httpx.TransportError):
        client.get("/Sessions")
    server.starting = True
    server.start()
    assert client.get("/System/Info/Public").json()["startupWizardCompleted"] is False
    reply = client.get("/Sessions")
    assert (reply.status_code, reply.headers["retry-after"]) == (503, "005")


def test_episodes_start_inclusively_and_hold_missing_ones(serve):
    server, client = serve(JELLYFIN)
    series, (_, second, missing, later) = add_show(server)
    url = f"/Shows/{series.id}/Episodes?startItemId={second.id}&limit=2"
    assert ids(client.get(url)) == [second.id, missing.id]
    assert ids(client.get(f"{url}&isMissing=false")) == [second.id, later.id]
    assert ids(client.get(f"/Shows/{series.id}/Episodes?startItemId={'1' * 32}")) == []


def test_emby_keeps_next_episodes_in_its_resume_list(serve):
    now = [1000.0]
    server, client = serve(EMBY, clock=lambda: now[0])
    _, (first, second, *_) = add_show(server)
    viewer = server.audience.connect("ana")
    viewer.play(first)
    now[0] += first.runtime
    viewer.stop()
    assert ids(client.get(f"/Shows/NextUp?UserId={viewer.user.id}")) == []
    assert ids(client.get(f"/Users/{viewer.user.id}/Items/Resume")) == [second.id]
    assert ids(client.get(f"/Users/{viewer.user.id}/Items?Recursive=true&Filters=IsPlayed")) == [first.id]


def test_versions_hide_differently_on_each_server(serve):
    server, client = serve(JELLYFIN)
    version = server.library.add_version(server.library.add_film("Tide"))
    assert ids(client.get(f"/Items?ids={version.id}")) == []
    assert client.get(f"/MediaSegments/{version.id}").is_success

    server, client = serve(EMBY)
    film = server.library.add_film("Tide")
    version = server.library.add_version(film)
    for fields, expected in (("MediaSources", [film]), ("MediaSources,AlternateMediaSources", [film, version])):
        sources = client.get(f"/Items?Ids={film.id}&Fields={fields}").json()["Items"][0]["MediaSources"]
        assert [source["Id"] for source in sources] == [f"mediasource_{one.id}" for one in expected]


@pytest.mark.parametrize("dialect", [JELLYFIN, EMBY])
def test_library_changes_reach_the_change_feed(serve, dialect):
    now = [0.0]
    server, client = serve(dialect, clock=lambda: now[0])
    series, (replaced, renamed, _, removed) = add_show(server)
    before = [replaced.id, renamed.id, removed.id]
    now[0] = 120
    server.library.replace_file(replaced, size=5)
    server.library.rename(renamed, "/media/Shows/moved.mkv")
    server.library.remove(removed)
    assert ids(client.get("/Items?recursive=true&minDateLastSaved=1970-01-01T00:01:00Z")) == [replaced.id, renamed.id]
    assert ids(client.get(f"/Items?ids={','.join(before)}")) == before[:1]
    server.library.put_back(removed)
    server.library.rebuild()
    assert ids(client.get(f"/Items?ids={','.join(before)}")) == []
    assert len(ids(client.get(f"/Items?recursive=true&parentId={series.id}&includeItemTypes=Episode"))) == 4


@pytest.mark.parametrize("dialect", [JELLYFIN, EMBY])
def test_a_player_without_remote_control_ignores_an_accepted_seek(serve, dialect):
    server, client = serve(dialect, clock=lambda: 0)
    film = server.library.add_film("Tide")
    for remote_control, position in ((True, 9), (False, 0)):
        viewer = server.audience.connect("ana", remote_control=remote_control)
        viewer.play(film)
        seek = {"SeekPositionTicks": 90_000_000}
        assert client.post(f"/Sessions/{viewer.id}/Playing/Seek", params=seek, json=seek).status_code == 204
        assert (viewer.seeks, viewer.position) == ([9], position)


def test_ranges_are_counted_and_faults_run_out(media):
    server, film, read = media
    server.faults.add(Fault.SERVER_ERROR)
    server.faults.add(Fault.SHORT_RANGE, "media", times=1, after=1)
    server.faults.add(Fault.IGNORE_RANGE, "media", times=1, after=1)
    assert [read().content for _ in range(4)] == [CONTENT[10:110], CONTENT[10:60], CONTENT, CONTENT[10:110]]
    assert (film.reads.requests, film.reads.bytes) == (4, 250 + len(CONTENT))


@pytest.mark.parametrize(
    ("fault", "error"), [(Fault.STALL, httpx.ReadTimeout), (Fault.DISCONNECT, httpx.RemoteProtocolError)]
)
def test_a_body_can_stop_half_way(media, fault, error):
    server, _, read = media
    server.faults.add(fault, "media")
    with pytest.raises(error):
        read(timeout=0.3)
    server.faults.clear()
    assert read().content == CONTENT[10:110]


def test_lists_can_be_emptied_or_swollen(serve):
    server, client = serve(JELLYFIN)
    add_show(server)
    server.faults.add(Fault.EMPTY_LISTS, path="/Items")
    server.faults.add(Fault.OVERSIZED, path="/Sessions", size=1_000_000)
    assert ids(client.get("/Items?recursive=true")) == []
    assert len(client.get("/Sessions").content) > 1_000_000


def test_streaming_a_disc_folder_starts_a_transcode(serve):
    server, client = serve(JELLYFIN)
    disc = server.library.add_film("Tide", form="bluray")
    assert client.get(f"/Videos/{disc.id}/stream?static=true").headers["accept-ranges"] == "none"
    assert server.reads.transcodes == 1


def test_tracearr_pages_newest_first_within_its_budget(serve):
    server, client = serve(EMBY)
    _, episodes = add_show(server)
    with Tracearr(requests_per_minute=2, clock=lambda: 0) as tracearr:
        for when, episode in enumerate(episodes):
            tracearr.add_play(server, "ana", episode, when=when)
        url = f"{tracearr.url}/api/v2/public/history?pageSize=3"
        assert client.get(url).status_code == 401
        client.headers["Authorization"] = f"Bearer {tracearr.api_key}"
        first = client.get(url).json()
        last = client.get(f"{url}&cursor={first['meta']['nextCursor']}").json()
        refused = client.get(url)
    assert [row["rating_key"] for row in first["data"] + last["data"]] == [one.id for one in reversed(episodes)]
    assert last["meta"]["nextCursor"] is None
    assert (refused.status_code, refused.headers["retry-after"]) == (429, "60")
