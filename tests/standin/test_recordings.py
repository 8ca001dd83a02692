"""The stand-in answers each recorded request as the real server did."""

import json
import re

import httpx
import pytest

from tests.standin import Dialect, PluginKind
from tests.standin.recordings import ID, JELLYFINS, RecordedLibrary, exchanges, needs_recordings

pytestmark = needs_recordings

# What the sidecar reads. A recorded field that is not named here is not compared.
READ = {
    *("Items", "TotalRecordCount", "Id", "Type", "Name", "SeriesId", "SeriesName", "LocationType", "PartCount", "Path"),
    *(
        "IndexNumber",
        "IndexNumberEnd",
        "ParentIndexNumber",
        "MediaSources",
        "Protocol",
        "IsRemote",
        "Container",
        "Size",
    ),
    *("VideoType", "RunTimeTicks", "StartTicks", "EndTicks", "ItemId", "Version", "ProductName", "Status", "Locations"),
    *("StartupWizardCompleted", "LibraryOptions", "DisabledMediaSegmentProviders"),
    *("segments", "type", "startTicks", "endTicks", "stale", "fileSize"),
}
RANGE_HEADERS = ("content-range", "content-length", "accept-ranges")


class Replay:
    def __init__(self, server, client, folder):
        self.server, self.client = server, client
        self.items = RecordedLibrary(server, folder).items
        self.viewer = server.audience.connect("kids")

    def ours(self, value):
        """With each recorded id turned into the stand-in's."""

        def translate(found):
            return self.items[found[0]].id if found[0] in self.items else found[0]

        text = re.sub(f"userId={ID.pattern}", f"userId={self.viewer.user.id}", json.dumps(value))
        return json.loads(ID.sub(translate, text))

    def set_scene(self, exchange):
        """What was done to the real server between two requests."""
        note, server = exchange["note"], self.server
        if "second version was watched" in note:
            series = self.items[re.search(f"seriesId=({ID.pattern})", exchange["request"])[1]]
            server.audience.mark_played("kids", series.episodes()[0].alternates[0])
        if "turned off for Shows" in note:
            server.library.disabled_providers["Shows"] = ["Media Preview Bridge"]
        if note.startswith("MediaSegments API") and server.library.plugins[-1].kind is not PluginKind.SEGMENTS_API:
            server.install(PluginKind.SEGMENTS_API)
        if note.startswith("Intro Skipper"):
            server.plugin(PluginKind.INTRO_SKIPPER_A).remaining_seconds_of_intro = 0

    def send(self, exchange):
        method, url = self.ours(exchange["request"]).split(" ")
        headers = {"Range": exchange["range"]} if "range" in exchange else {}
        headers |= {"Authorization": 'MediaBrowser Token="wrong"'} if exchange["note"] == "a wrong key" else {}
        with self.client.stream(method, url, headers=headers, json=self.ours(exchange.get("sent"))) as reply:
            try:
                return reply, reply.read()
            except httpx.RemoteProtocolError:
                return reply, None


def what_we_read(value):
    if isinstance(value, list):
        return [what_we_read(entry) for entry in value]
    if not isinstance(value, dict):
        return value
    unread = set()
    if "StartTicks" in value or "ServerName" in value:  # a segment's id and a server's are random
        unread = {"Id"}
    elif "Status" in value:  # the plugins were built without their version numbers
        unread = {"Version"}
    elif "Protocol" in value:
        unread = {"Name"}
    elif "Type" in value:  # an item's file is judged by its sources
        unread = {"Container", "RunTimeTicks"}
    return {name: what_we_read(entry) for name, entry in value.items() if name in READ - unread}


@pytest.fixture(params=JELLYFINS)
def replay(request, serve, tmp_path):
    plugin = PluginKind.INTRO_SKIPPER_A if request.param is Dialect.JELLYFIN_10_10 else PluginKind.BRIDGE
    return Replay(*serve(request.param, plugin, clock=lambda: 1_790_000_000), tmp_path)


def test_every_request_is_answered_as_recorded(replay):
    for exchange in exchanges(replay.server.dialect):
        if "session" in exchange["note"]:
            continue
        where = f"{exchange['note']}: {exchange['request']}"
        replay.set_scene(exchange)
        reply, body = replay.send(exchange)
        assert reply.status_code == exchange["status"], where
        assert (body is None) == exchange.get("connection_dropped", False), where
        if reply.status_code == 206:
            assert len(body) == exchange["bytes_received"], where
            assert all(reply.headers[name] == exchange["headers"][name] for name in RANGE_HEADERS), where
        elif reply.is_success and "reply" in exchange:
            ours, theirs = what_we_read(json.loads(body)), what_we_read(replay.ours(exchange["reply"]))
            if re.match(r"GET /(Items\?(?!.*sortBy)|Shows/NextUp)", exchange["request"]):  # no order was asked for
                for listing in (ours, theirs):
                    listing["Items"].sort(key=lambda row: row["Id"])
            assert ours == theirs, where


@pytest.mark.parametrize("replay", [Dialect.JELLYFIN_10_11, Dialect.JELLYFIN_12], indirect=True)
def test_sessions_show_their_queues_as_recorded(replay):
    """Playbacks went on between the recorded ones, so a queue is compared as current, stale or empty."""

    def summary(session):
        pairs = [(entry["PlaylistItemId"], entry["Id"]) for entry in session["NowPlayingQueue"]]
        current = (session["PlaylistItemId"], session["NowPlayingItem"]["Id"]) in pairs
        state = [session["PlayState"][name] for name in ("MediaSourceId", "IsPaused", "CanSeek", "PlayMethod")]
        queue = [item_id for _, item_id in pairs if item_id in replay.server.library.items] if current else bool(pairs)
        item = what_we_read(session["NowPlayingItem"])
        item.pop("Path")  # not recorded for every item that was played
        return item, state, queue, "NowPlayingQueueFullItems" in session

    sessions = [one["reply"][0] for one in exchanges(replay.server.dialect) if "session" in one["note"]]
    for session in sessions:
        version = replay.items[session["PlayState"]["MediaSourceId"]]
        # The player's real queue is whichever recorded one holds this entry.
        queues = [one["NowPlayingQueue"] for one in sessions]
        entry = {"Id": session["NowPlayingItem"]["Id"], "PlaylistItemId": session["PlaylistItemId"]}
        queue = next((queue for queue in queues if entry in queue), [entry])
        queued = [replay.items[one["Id"]] for one in queue if one["Id"] in replay.items]
        replay.viewer.play(version, transcoding="TranscodingInfo" in session, queue=queued)
        (ours,) = replay.client.get("/Sessions").json()
        assert summary(ours) == summary(replay.ours(session))
