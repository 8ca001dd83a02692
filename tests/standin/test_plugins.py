import pytest

from tests.standin import Dialect, Fault, PluginKind

SECOND = 10_000_000


@pytest.fixture
def episode_with(serve):
    def start(dialect, kind):
        server, client = serve(dialect, kind)
        return server, client, server.library.add_episode(server.library.add_series("Harbour"), 1, 1, runtime=100)

    return start


def outro(start):
    return {"Type": "Outro", "StartTicks": start * SECOND, "EndTicks": 100 * SECOND}


def test_the_bridge_drops_stale_markers_and_a_write_can_be_lost(episode_with):
    server, client, episode = episode_with(Dialect.JELLYFIN_12, PluginKind.BRIDGE)
    url, body = f"/MediaPreviewBridge/Markers/{episode.id}", {"segments": [outro(80)], "fileSize": episode.size}
    server.faults.add(Fault.LOST_WRITE, "writes", times=1)
    for shown in ([], [("credits", 80, 100)]):
        assert client.post(url, json=body).json()["stored"] == 1
        assert server.library.markers(episode) == shown
    server.library.replace_file(episode, size=5)
    assert client.get(url).json()["stale"]
    assert server.library.markers(episode) == []


def test_embys_bridge_refuses_with_200_and_yields_to_others(episode_with):
    server, client, episode = episode_with(Dialect.EMBY_4_9, PluginKind.BRIDGE)
    url = f"/MediaPreviewBridge/Markers/{episode.id}"
    assert "Error" in client.post(url, json={"IntroStartTicks": 0}).raise_for_status().json()
    server.library.add_marker(episode, "credits", 70, 100)
    for replace, stored, start in ((False, 0, 70), (True, 1, 80)):
        assert (
            client.post(url, json={"CreditsStartTicks": 80 * SECOND, "ReplaceOwn": replace}).json()["Stored"] == stored
        )
        assert server.library.markers(episode) == [("credits", start, None)]
    server.library.wipe_markers(episode)
    assert server.library.markers(episode) == []
    server.library.restore_markers(episode)
    assert server.library.markers(episode) == [("credits", 80, None)]


@pytest.mark.parametrize(
    ("dialect", "kind", "starts", "after_analysis"),
    [
        (Dialect.JELLYFIN_10_11, PluginKind.INTRO_SKIPPER_B, [90], [60]),
        (Dialect.JELLYFIN_10_11, PluginKind.INTRO_SKIPPER_C, [90], [90]),
        (Dialect.JELLYFIN_12, PluginKind.INTRO_SKIPPER_D, [80, 90], [80, 90]),
        (Dialect.JELLYFIN_10_10, PluginKind.SEGMENTS_API, [80, 80, 90], None),
    ],
)
def test_one_route_replaces_or_adds(episode_with, dialect, kind, starts, after_analysis):
    server, client, episode = episode_with(dialect, kind)
    for start in (80, 80, 90):
        assert client.post(f"/MediaSegmentsApi/{episode.id}?providerId=MediaSegments API", json=outro(start)).is_success
    assert [marker.start for marker in server.library.markers(episode)] == starts
    if after_analysis:
        server.plugin(kind).analyse(episode, "credits", 60, 100)
        assert [marker.start for marker in server.library.markers(episode)] == after_analysis
    for row in client.get(f"/MediaSegments/{episode.id}").json()["Items"]:
        assert client.delete(f"/MediaSegmentsApi/{row['Id']}?itemId={episode.id}&type=Outro").is_success
    assert server.library.markers(episode) == []


def test_the_adding_intro_skipper_defers_and_outlives_the_file(episode_with):
    server, client, episode = episode_with(Dialect.JELLYFIN_12, PluginKind.INTRO_SKIPPER_D)
    plugin = server.plugin(PluginKind.INTRO_SKIPPER_D)
    plugin.update_media_segments = False
    assert client.post(f"/MediaSegmentsApi/{episode.id}?providerId=x", json=outro(80)).status_code == 202
    assert server.library.markers(episode) == []
    plugin.update_media_segments = True
    server.library.replace_file(episode, size=5)
    assert server.library.markers(episode) == [("credits", 80, 100)]


def test_the_oldest_intro_skipper_trims_ends_and_deletes_other_rows(episode_with):
    server, client, episode = episode_with(Dialect.JELLYFIN_10_10, PluginKind.INTRO_SKIPPER_A)
    server.library.add_marker(episode, "recap", 0, 5)
    times = {"Introduction": {"Start": 10, "End": 30}, "Credits": {"Start": 80, "End": 100}}
    assert client.post(f"/Episode/{episode.id}/Timestamps", json=times).status_code == 204
    assert server.library.markers(episode) == [("intro", 10, 28), ("credits", 80, 100)]


def test_chapter_api_duplicates_and_removes_by_position(episode_with):
    server, client, episode = episode_with(Dialect.EMBY_4_8, PluginKind.CHAPTER_API)
    server.library.add_chapter(episode, 0, "Opening")
    url = f"/chapter_api/update_chapters?id={episode.id}"
    for time in ("00:01:20.250", "00:01:20.250", "80"):
        assert client.get(f"{url}&action=add&type=credits_start&time={time}").is_success
    assert server.library.markers(episode) == [("credits", 80.25, None)] * 2
    client.get(f"{url}&action=remove&index_list=0,1")
    (left,) = client.get(f"/chapter_api/get_chapters?id={episode.id}").json()["chapters"]
    assert (left["MarkerType"], left["StartTime"]) == ("CreditsStart", "00:01:20.250")
