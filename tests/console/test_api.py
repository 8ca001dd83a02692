"""The overview's routes, edits, frames and the segments that other tools ask for."""

import asyncio
import base64
import re
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families

from sidecar.admin.views.overview import MOST_VIEWERS
from sidecar.admin.views.shapes import State
from sidecar.admin.words import parse_time, share, timecode
from sidecar.runtime.activity import Cause
from tests.console.scenes import PAGE, api, every_page, take_down
from tests.rig import BOTH_SERVERS, credits, intro
from tests.standin import Fault


async def test_the_queue_is_in_worker_order_with_its_public_fields(rig, serve):
    first, second, third = rig.add_series(3)
    film = rig.library.add_film("Paper Boats")
    client = await serve(rig)
    await rig.watch(first)
    rig.audience.connect("bob").play(film)
    await rig.tick("poll")

    with rig.daemon.queue.claim():
        queue = (await client.get("/api/queue")).json()

    ids = {stage: [entry["item_id"] for entry in entries] for stage, entries in queue.items() if stage != "limit"}
    assert (queue["limit"], ids) == (
        20,
        {"waiting": [first.id, third.id], "in_flight": [second.id], "settling": [film.id]},
    )
    assert queue["in_flight"][0] == {
        "server": "den",
        "item_id": second.id,
        "source_id": second.source_id,
        "title": "Harbour S01E02 - Episode 2",
        "priority": 940,
        "reason": "next_episode",
        "user_count": 1,
        "last_viewed": rig.clock.now(),
        "version": "",
        "learning": False,
    }


async def test_status_and_metrics_tell_of_viewers_discards_and_figures(rig, serve):
    episodes = rig.add_series(5)
    client = await serve(rig, queue={"limit": 1})
    for episode in episodes[:2]:
        await rig.found(episode, credits(1700, 1800))
    await rig.watch(episodes[0])

    status = (await client.get("/api/status")).json()
    families = text_string_to_metric_families((await client.get("/metrics")).text)

    (viewer,) = status["viewers"]
    assert (viewer["user"], viewer["ready_before_play"], viewer["next"]["state"]) == ("ann", True, "published")
    assert [(one["entry"]["item_id"], one["cause"]) for one in status["discards"]] == [(episodes[3].id, "queue_full")]
    assert (status["playbacks"], status["ready_before_play"], len(status["recent_reads"])) == (1, 1, 2)
    assert status["servers"][0]["route"] == "Media Preview Bridge"
    values = {(one.name, *one.labels.values()): one.value for family in families for one in family.samples}
    assert values["sidecar_queue_depth",] == values["sidecar_discards_total", "queue_full"] == 1
    assert values["sidecar_playbacks_total", "true"] == values["sidecar_server_up", "den"] == 1


async def test_a_crowd_is_counted_and_not_all_listed(rig, serve):
    (episode,) = rig.add_series(1)
    client = await serve(rig)
    for n in range(MOST_VIEWERS + 7):
        rig.audience.connect(f"viewer{n}").play(episode)
    await rig.tick("poll")
    status = (await client.get("/api/status")).json()
    assert (status["viewer_count"], len(status["viewers"])) == (MOST_VIEWERS + 7, MOST_VIEWERS)
    assert "and 7 more are not" in (await client.get("/")).text


async def test_health_reports_trouble_and_stays_200(rig, serve):
    client = await serve(rig)
    assert "not running" in (await client.get("/healthz")).json()["servers"][0]["coverage_doubt"]
    await rig.tick("reconcile")
    assert (await client.get("/healthz")).json()["status"] == "ok"
    await take_down(rig)
    rig.store.database.problem = "The disk of /home/ann/data is full. Free some space."

    reply = await client.get("/healthz")

    server = {"name": "den", "up": False, "coverage_doubt": ""}
    assert reply.status_code == (await client.head("/healthz")).status_code == 200
    assert reply.json() == {
        "status": "degraded",
        "servers": [server],
        "problems": [
            {"kind": "cannot_save", "server": "", "since": rig.clock.now()},
            {"kind": "server_down", "server": "den", "since": rig.clock.now()},
        ],
    }
    overview = (await client.get("/")).text
    assert "Cannot save" in overview and "Nobody is watching" not in overview


async def test_a_failed_publish_shows_on_the_overview(rig, serve):
    (episode,) = rig.add_series(1)
    client = await serve(rig)
    rig.faults.add(Fault.SERVER_ERROR, "writes")
    await rig.found(episode, credits(1700, 1800))
    assert "500" in (await client.get("/api/status")).json()["problems"][0]["cause"]
    assert "Publishing fails" in (await client.get("/")).text
    assert 'sidecar_publish_failures_total{server="den"} 1.0' in (await client.get("/metrics")).text


async def test_the_headline_names_what_keeps_markers_from_the_server(rigged, serve):
    no_plugin, dry_run = await serve(rigged(plugins=())), await serve(rigged(), publish={"dry_run": True})
    assert 'bad">No marker plugin</span>' in (await no_plugin.get("/")).text
    assert 'warn">Dry run</span>' in (await dry_run.get("/")).text


async def test_scans_come_newest_first_in_pages(rig, serve):
    episodes = rig.add_series(3)
    client = await serve(rig)
    for episode in episodes:
        await rig.found(episode, credits(1700, 1800))
    newest = (await client.get("/api/scans?limit=2")).json()["scans"]
    older = (await client.get("/api/scans", params={"before": newest[-1]["id"]})).json()["scans"]
    assert [scan["item_id"] for scan in newest + older] == [episode.id for episode in reversed(episodes)]


async def test_watching_writes_nothing_and_reads_no_video(rig, serve, videos):
    first, second = rig.add_series(videos[:2])
    client = await serve(rig)
    await rig.found(first, credits(80, 100))
    await rig.found(second, credits(80, 100))
    await rig.watch(first)
    rig.library.replace_file(second, videos[2].path)
    await client.get(api(second))  # the first page to see the change tells the catalog
    changes = rig.database_changes

    pages = [path for path in every_page(second) if path != "/doctor"]
    for path in [*pages, "/metrics", "/api/status", "/api/scans", api(first), api(first, "/segments")]:
        assert (await client.get(path, headers=PAGE)).status_code == 200, path

    assert (rig.database_changes, rig.server.reads.requests) == (changes, 0)


@pytest.mark.parametrize("dialect", BOTH_SERVERS)
async def test_edits_reach_the_server_at_once(rigged, serve, dialect):
    rig = rigged(dialect)
    (episode,) = rig.add_series(1)
    client = await serve(rig)
    await rig.found(episode, credits(1700, 1800))
    path = api(episode, "/segments/credits")

    async def after(request):
        assert (await request).status_code == 200
        return [start for _, start, _ in rig.markers(episode)], (await client.get(api(episode))).json()["types"][1][
            "edit"
        ]

    assert await after(client.put(path, json={"spans": [{"start": "0:27:30.5", "end": 1800}]})) == ([1650.5], "edit")
    assert await after(client.delete(path)) == ([], "delete")
    assert (await client.get(api(episode))).json()["file"]["state"] == "deleted"
    assert await after(client.post(f"{path}/revert")) == ([1700], None)
    assert await after(client.post(f"{path}/pin")) == ([1700], "pin")


async def test_a_bad_edit_names_its_fault_and_changes_nothing(rig, serve):
    (episode,) = rig.add_series(1)
    client = await serve(rig)
    await rig.found(episode, intro(10, 60), credits(1700, 1800))
    faults = {
        '{"spans": [{"start": "soon", "end": 1800}]}': "'soon' is not a time",
        '{"spans": [{"start": 1750, "end": 1700}]}': "after it starts",
        '{"spans": [{"start": 1700, "end": "31:00"}]}': "after the video does",
        '{"spans": [{"start": 30, "end": 1800}]}': "overlap",
        '{"spans": [{"start": NaN, "end": 1800}]}': "spans.0.start",
        '{"spans": [{"start": true, "end": 1800}]}': "spans.0.start",
        '{"spans": [{"start": 1700}]}': "spans.0.end",
        '{"spans": [{"start": "", "end": 1800}]}': "A time is missing",
        '{"spans": []}': "delete the marker",
        "{": "must be a JSON object",
    }
    for body, words in faults.items():
        reply = await client.put(
            api(episode, "/segments/credits"), content=body, headers={"Content-Type": "application/json"}
        )
        assert (reply.status_code, words in reply.json()["detail"]) == (422, True), (body, reply.text)
    assert rig.rows("decisions") == []


@pytest.mark.parametrize("dialect", BOTH_SERVERS)
async def test_unknown_things_are_404(rigged, serve, dialect):
    rig = rigged(dialect)
    (episode,) = rig.add_series(1)
    client = await serve(rig)
    ids = ("nonsense", "9" * 32, "999", episode.series.id)
    paths = [f"/api/items/den/{one}{tail}" for one in ids for tail in ("", "/segments", "/frames?around=1")]
    for path in [*paths, f"/api/items/attic/{episode.id}", api(episode, "?source_id=x"), "/api/series/den/nonsense"]:
        assert (await client.get(path)).status_code == 404, path
    assert "Cannot show this page" in (await client.get("/items/den/nonsense", headers=PAGE)).text


@pytest.mark.parametrize(
    ("text", "seconds"), {"41:07": 2467, "0:41:07.5": 2467.5, "2467": 2467, " 95:00 ": 5700, "1:02,25": 62.25}.items()
)
def test_typed_times(text, seconds):
    assert parse_time(text) == seconds
    assert parse_time(timecode(seconds)) == pytest.approx(seconds, abs=0.051)


@pytest.mark.parametrize("text", ["", "-5", "41:60", "1:60:00", "1:2:3:4", "1e3", "nan", "41:", "1.5:00"])
def test_what_is_not_a_time(text):
    with pytest.raises(ValueError, match="41:07"):
        parse_time(text)


def test_shares_read_plainly():
    shares = [share(0, 0), share(1, 10**7), share(85, 10**4), share(0.57, 1), share(999, 1000)]
    assert shares == ["0%", "under 0.01%", "0.85%", "57%", "99%"]


async def test_frames_are_read_on_request_and_within_the_rules(rig, serve, videos):
    (episode,) = rig.add_series(videos[:1])
    (private,) = rig.add_series(videos[:1], "Private")
    client = await serve(rig, exclude={"series": "Private"})

    frames = (await client.get(api(episode, "/frames?around=0:03"))).json()["frames"]
    refused = await client.get(api(private, "/frames?around=3"))

    assert [frame["at"] for frame in frames] == [1, 2.5, 3, 5, 7]
    assert all(base64.b64decode(frame["jpeg"]).startswith(b"\xff\xd8") for frame in frames)
    assert rig.daemon.activity.bytes_read == episode.reads.bytes > 0
    assert (refused.status_code, private.reads.requests) == (422, 0)
    assert "exclude.series" in refused.text
    assert (await client.get(api(episode, "/frames?around=99:00"))).status_code == 422


async def test_frames_come_at_any_step(rig, serve, videos):
    (episode,) = rig.add_series(videos[:1])
    client = await serve(rig)

    async def times(query):
        return [frame["at"] for frame in (await client.get(api(episode, f"/frames?{query}"))).json()["frames"]]

    assert await times("around=20&step=0.1") == [19.7, 19.8, 19.9, 20, 20.1, 20.2]
    assert await times("around=20&step=60") == [20, 80]
    assert (await client.get(api(episode, "/frames?around=20&step=0"))).status_code == 422


async def test_a_read_that_may_work_later_is_503(rig, serve, videos):
    (episode,) = rig.add_series(videos[:1])
    client = await serve(rig)
    rig.faults.add(Fault.SERVER_ERROR, "media")
    frames = await client.get(api(episode, "/frames?around=3"))
    edit = await client.put(api(episode, "/segments/intro"), json={"spans": [{"start": 5, "end": 20}]})
    assert (frames.status_code, edit.status_code, rig.rows("decisions")) == (503, 503, [])


async def test_all_who_wait_for_a_scan_share_it(rig, serve, tmp_path):
    (tmp_path / "junk.mkv").write_bytes(b"not a video" * 5000)
    film = rig.library.add_film("Broken", tmp_path / "junk.mkv", runtime=100)
    client = await serve(rig)
    rig.server.clear_requests()
    waits = asyncio.gather(*(client.post(api(film, "/scan?wait=true")) for _ in range(2)))
    while len(rig.server.requests) < 2 or not rig.waiting():
        await asyncio.sleep(0.01)

    assert await rig.work() == 1

    scans = [reply.json()["scan"] for reply in await waits]
    assert [(scan["id"], scan["outcome"]) for scan in scans] == [(1, "unreadable")] * 2
    metrics = (await client.get("/metrics")).text
    assert 'sidecar_scans_total{outcome="unreadable"} 1.0' in metrics
    assert "sidecar_scan_duration_seconds_count 1.0" in metrics


async def test_a_season_request_passes_over_what_is_current(rig, serve):
    first, *rest = rig.add_series(3)
    rig.library.add_episode(first.series, 2, 1)
    client = await serve(rig)
    await rig.found(first)
    requested = (await client.post(api(first, "/scan-season"))).json()["requested"]
    assert {entry["item_id"] for entry in requested} == {one for one, _ in rig.waiting()} == {one.id for one in rest}


async def test_episodes_with_no_season_are_scanned_with_the_specials(rig, serve):
    series = rig.library.add_series("Harbour")
    special, loose = rig.library.add_episode(series, 0, 1), rig.library.add_episode(series, None, None, name="Extra")
    client = await serve(rig)
    requested = (await client.post(api(special, "/scan-season"))).json()["requested"]
    assert {entry["item_id"] for entry in requested} == {special.id, loose.id}


async def test_a_season_that_may_not_be_read_says_why(rig, serve):
    first, _ = rig.add_series(2, "Private")
    client = await serve(rig, exclude={"series": "Private"})
    refused = await client.post(api(first, "/scan-season"))
    assert (refused.status_code, "exclude.series" in refused.text) == (422, True)


async def test_segments_are_checked_while_coverage_is_in_doubt(rig, serve):
    kept, replaced, unscanned = rig.add_series(3)
    client = await serve(rig)
    for episode in (kept, replaced):
        await rig.found(episode, credits(1700, 1800))
    await client.put(api(kept, "/segments/intro"), json={"spans": [{"start": 5, "end": 50}]})
    rig.library.replace_file(replaced, size=5)

    async def served(episode):
        versions = (await client.get(api(episode, "/segments"))).json()["versions"]
        return [(part["type"], part["start"], part["end"]) for version in versions for part in version["segments"]]

    assert rig.pipeline.coverage.doubt
    assert await served(replaced) == await served(unscanned) == []
    await rig.tick("reconcile")
    await take_down(rig)
    assert await served(kept) == [("intro", 5, 50), ("credits", 1700, 1800)]
    rig.pipeline.coverage.raise_doubt("Something was missed.")
    refused = await client.get(api(kept, "/segments"))
    assert (refused.status_code, "cannot be checked" in refused.text) == (503, True)


async def test_the_manual_names_every_route_metric_cause_and_state(rig, serve):
    client = await serve(rig)
    docs = Path(__file__).parents[2] / "docs"
    manual = (docs / "api.md").read_text() + (docs / "console.md").read_text()
    paths = (await client.get("/api/openapi.json")).json()["paths"]
    routes = [f"{verb.upper()} {re.sub('(item|series)_id', 'id', path)}" for path in paths for verb in paths[path]]
    routes = [route.replace("/api/items/{server}/{id}", "ITEM") for route in routes]
    routes = [route.replace("/api/series/{server}/{id}", "SERIES") for route in routes]
    manual += " ".join(f"`DELETE {path}`" for path in re.findall(r"`\w+ (\S+)` .*`DELETE` undoes it", manual))
    metrics = re.findall(r"# TYPE (\w+)", (await client.get("/metrics")).text)
    assert [name for name in (*routes, *metrics, *Cause, *State) if f"`{name}`" not in manual] == []
