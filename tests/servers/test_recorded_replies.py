"""Real servers' replies, fed to the client."""

from contextlib import AsyncExitStack

import httpx
import pytest

from sidecar.config.settings import ServerSettings
from sidecar.model import FileKey, MediaFile, SegmentType, Signature, User
from sidecar.servers.link import connect
from sidecar.servers.replies import parse_items
from tests.standin.recordings import JELLYFINS, LINK_TARGET, exchanges, needs_recordings, recorded, rows

pytestmark = needs_recordings
V10_10, V10_11, V12 = JELLYFINS
every_version = pytest.mark.parametrize("dialect", JELLYFINS)


@pytest.fixture
async def replaying():
    """A client whose server gives `replies` by the end of the path, and recorded rows for a look-up by ids."""
    async with AsyncExitStack() as stack:

        async def start(dialect, **replies):
            replies["Public"] = recorded(dialect, "identity")["reply"]
            full = [one for one in exchanges(dialect) if "fields=" in one["request"] and "NextUp" not in one["request"]]
            by_id = {row["Id"]: row for one in full for row in one["reply"]["Items"]}

            def answer(request):
                if ids := request.url.params.get("ids"):
                    return httpx.Response(200, json={"Items": [by_id[one] for one in ids.split(",") if one in by_id]})
                return httpx.Response(200, json=replies[request.url.path.rpartition("/")[2]])

            client = await stack.enter_async_context(httpx.AsyncClient(transport=httpx.MockTransport(answer)))
            return await connect(client, ServerSettings(url="http://127.0.0.1", api_key="k"))

        yield start


@every_version
def test_every_listed_video_parses(dialect):
    listings = [
        one["reply"]["Items"] for one in exchanges(dialect) if one["status"] == 200 and "Items" in one.get("reply", ())
    ]
    for listing in listings:
        videos = [row["Id"] for row in listing if row["Type"] in ("Episode", "Movie")]
        assert [item.id for item in parse_items("den", listing)] == videos


@every_version
def test_only_the_strm_file_and_the_episode_in_parts_are_passed_over(dialect):
    odd = parse_items("den", rows(dialect, "a special"))
    assert [item.episode for item in odd if item.files[0].obstacle] == [6, 7]
    assert [(item.season, item.episode, item.last_episode) for item in odd[:4:3]] == [(0, 1, None), (1, 3, 4)]


@every_version
async def test_the_server_its_plugin_and_its_libraries(replaying, dialect):
    libraries = recorded(dialect, "libraries" if dialect is V10_10 else "the Bridge turned off")["reply"]
    server = await replaying(dialect, Plugins=recorded(dialect, "plugins")["reply"], VirtualFolders=libraries)
    assert (server.kind, server.identity.version, len(await server.plugins())) == ("Jellyfin", dialect.version, 1)
    shows, *_ = await server.libraries()
    turned_off = () if dialect is V10_10 else ("Media Preview Bridge",)
    assert (shows.folders, shows.disabled_providers) == (("/media/shows",), turned_off)


@every_version
async def test_a_symlink_has_both_its_paths_where_the_server_gives_them(replaying, dialect):
    (row,) = rows(dialect, "symlink: the item")
    server = await replaying(dialect)
    (file,) = (await server.item(row["Id"])).files
    assert file.paths == ((row["Path"], LINK_TARGET) if dialect is V10_11 else (row["Path"],))
    route = recorded(dialect, "symlink: the static stream" if dialect is V10_11 else "symlink: the file route")
    assert route["request"] == f"GET {server.location(file).target.removeprefix('http://127.0.0.1')}"


@every_version
async def test_next_up_leads_to_an_item_that_can_be_listed(replaying, dialect):
    reply = recorded(dialect, "versions: Next Up")["reply"]
    (row,) = reply["Items"]
    server = await replaying(dialect, NextUp=reply, **{row["Id"]: row})
    (item,) = await server.next_up(User("1" * 32, "ann"), 10)
    assert (item.episode, item.files[0].version_id, len(item.files)) == (2, row["Id"], 2)
    assert item.id == rows(dialect, "versions: the series as a viewer sees it")[1]["Id"]


@every_version
async def test_segments(replaying, dialect):
    reply = [one["reply"] for one in exchanges(dialect) if one["request"].startswith("GET /MediaSegments")]
    reply = max(reply, key=lambda one: len(one.get("Items", ())))
    server = await replaying(dialect, one=reply)
    markers = await server.markers(MediaFile(FileKey("den", "one"), "one", "", Signature(1, 1, "")))
    outro = next(marker for marker in markers if marker.type is SegmentType.CREDITS)
    assert (len(markers), outro.start) == ((2, 186) if dialect is V10_10 else (5, 184))


@pytest.mark.parametrize(("dialect", "upcoming"), [(V10_11, [5, 3, 5, 4]), (V12, [0, 0, 0, 0, 4])])
async def test_sessions_and_their_queues(replaying, dialect, upcoming):
    replies = [row for one in exchanges(dialect) if "session" in one["note"] for row in one["reply"]]
    sessions = await (await replaying(dialect, Sessions=replies)).sessions()
    assert [len(session.queue) for session in sessions] == upcoming
    assert all(session.seekable and session.position and not session.transcoding for session in sessions)
