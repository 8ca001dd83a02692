import pytest

from tests.standin import Dialect, LoggedRequest, PluginKind
from tests.standin.specs import load_sample, needs_reference, reply_problems, request_problems

pytestmark = needs_reference


def populate(server):
    library, audience = server.library, server.audience
    series = library.add_series("Harbour")
    forms = ("file", "file", "file", "bluray", "dvd", "iso", "strm", "placeholder", "missing")
    episodes = [library.add_episode(series, 1, number, form=form) for number, form in enumerate(forms, 1)]
    library.add_episode(series, 2, 1, number_end=2)
    library.add_chapter(episodes[0], 0, "Opening")
    library.add_marker(episodes[0], "intro", 10, 30)
    audience.mark_played("ana", episodes[0])
    audience.set_resume("ana", library.add_film("Tide"), 300)
    audience.set_favourite("ana", series)
    audience.connect("ana").play(library.add_version(episodes[1]), transcoding=True, queue=episodes)
    audience.connect("ana").play_music()
    audience.connect("ben", remote_control=False).play_live_tv()
    audience.connect(None)
    return series, episodes[0], audience.user("ana")


@pytest.mark.parametrize("dialect", Dialect)
def test_replies_fit_the_spec(serve, dialect):
    plugin = {Dialect.JELLYFIN_10_10: PluginKind.SEGMENTS_API, Dialect.EMBY_4_8: PluginKind.CHAPTER_API}
    server, client = serve(dialect, plugin.get(dialect, PluginKind.BRIDGE))
    series, episode, user = populate(server)
    fields = "fields=MediaSources,Chapters,Path,Etag,DateCreated,ParentId"
    if dialect.is_emby:
        fields += ",AlternateMediaSources,UserDataLastPlayedDate"
        own = [
            "/Users/Query",
            "/Library/VirtualFolders/Query",
            f"/Users/{user.id}/Items/Resume?{fields}",
            f"/Users/{user.id}/Items?Recursive=true&Filters=IsFavorite",
            f"/Users/{user.id}/Items/{episode.id}",
            f"/Shows/NextUp?UserId={user.id}&LegacyNextUp=true",
        ]
    else:
        own = [
            "/Users",
            "/Library/VirtualFolders",
            f"/UserItems/Resume?userId={user.id}&{fields}",
            f"/Items/{episode.id}?userId={user.id}",
            f"/Shows/NextUp?userId={user.id}",
            f"/MediaSegments/{episode.id}",
        ]
    shared = ["/System/Info/Public", "/System/Info", "/Sessions", "/Plugins", "/Items"]
    shared += [f"/Items?recursive=true&userId={user.id}&{fields}", f"/Shows/{series.id}/Episodes?{fields}"]

    for url in shared + own:
        body = client.get(url).raise_for_status().json()
        assert body.get("Items", body) if isinstance(body, dict) else body, url
        assert reply_problems(dialect, "GET", url.partition("?")[0], body) == []
    assert [problem for request in server.requests for problem in request_problems(dialect, request)] == []


@pytest.mark.parametrize(
    ("dialect", "method", "path", "query", "problem"),
    [
        (Dialect.EMBY_4_9, "GET", "/Users", {}, "no such route"),
        (Dialect.EMBY_4_8, "GET", "/Sessions", {"activeWithinSeconds": "1"}, "unknown parameter"),
        (Dialect.EMBY_4_8, "POST", "/Sessions/1/Message", {"Text": "a"}, "missing parameter header"),
        (Dialect.JELLYFIN_12, "POST", "/MediaSegments/1", {}, "no such route"),
        (Dialect.JELLYFIN_12, "GET", "/Items", {"fields": "Path,AlternateMediaSources"}, "is no value of fields"),
    ],
)
def test_a_request_outside_the_spec_is_named(dialect, method, path, query, problem):
    (found,) = request_problems(dialect, LoggedRequest(method, path, tuple(query.items()), b"", None, True, 200))
    assert problem in found


def test_a_reply_outside_the_spec_is_named():
    assert len(reply_problems(Dialect.EMBY_4_9, "GET", "/System/Info/Public", {"Id": 1, "ProductName": "x"})) == 2


@pytest.mark.parametrize(
    ("dialect", "sample", "recorded_id", "size"),
    [
        (Dialect.JELLYFIN_12, "jellyfin-bridge-exchanges.json", "2d6dff941c169f8d73e701c2b397b88d", 6421799),
        (Dialect.EMBY_4_9, "emby-bridge-exchanges.json", "51", 6441241),
    ],
)
def test_the_bridge_answers_as_recorded(serve, dialect, sample, recorded_id, size):
    server, client = serve(dialect, PluginKind.BRIDGE)
    film = server.library.add_film("Tide", size=size)

    for exchange in load_sample(sample):
        path = exchange["path"].replace(recorded_id, film.id)
        reply = client.request(exchange["method"], path, json=exchange.get("request"))
        expected = {
            key: film.id if value == recorded_id else value for key, value in (exchange["response"] or {}).items()
        }
        assert (reply.status_code, reply.json() if reply.content else {}) == (exchange["status"], expected)
