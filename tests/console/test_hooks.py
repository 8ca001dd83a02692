"""Webhooks, with payloads constructed in the shapes that each sender uses."""

import asyncio
import json
import uuid

import pytest

from tests.console.scenes import BEARER, TOKEN
from tests.rig import credits
from tests.standin import Dialect

HOOK_TOKEN = "only-for-hooks"
BASIC = ("anyone", HOOK_TOKEN)
CONSOLE = {"token": TOKEN, "webhook_token": HOOK_TOKEN}


@pytest.fixture
def woken(monkeypatch):
    """`woken(rig)` gives a list that fills with the names of the jobs that are woken."""

    def watch(rig):
        names = []
        for name, job in rig.pipeline.jobs.items():
            monkeypatch.setattr(job, "wake", lambda name=name: names.append(name))
        return names

    return watch


def jellyfin_event(rig, kind, item):
    event = {"ServerId": rig.library.server_id, "NotificationType": kind, "ItemId": str(uuid.UUID(item.id))}
    return {"content": json.dumps(event), "headers": {"Content-Type": "text/plain; charset=utf-8"}, "auth": BASIC}


async def test_a_playback_event_brings_the_poll_forward(rig, serve):
    (episode,) = rig.add_series(1)
    client = await serve(rig, CONSOLE, demand={"poll_seconds": 3600})
    rig.server.clear_requests()
    rig.pipeline.jobs["poll"].start()
    async with asyncio.timeout(30):
        while not rig.server.requests:
            await asyncio.sleep(0.01)
        rig.audience.connect("ann").play(episode)

        reply = await client.post("/api/hooks/jellyfin", **jellyfin_event(rig, "PlaybackStart", episode))

        assert reply.status_code == 204
        while not rig.pipeline.planner.settling():
            await asyncio.sleep(0.01)


async def test_progress_and_other_servers_events_ask_for_nothing(rig, serve, woken):
    (episode,) = rig.add_series(1)
    client = await serve(rig, CONSOLE)
    jobs = woken(rig)
    await client.post("/api/hooks/jellyfin", **jellyfin_event(rig, "PlaybackProgress", episode))
    await client.post("/api/hooks/emby", json={"Event": "playback.start", "Server": {"Id": "another"}}, auth=BASIC)
    assert (await client.post("/api/hooks/sonarr", json={"eventType": "Test"}, auth=BASIC)).status_code == 204
    assert jobs == []


async def test_a_deletion_is_checked_with_the_server(rig, serve, woken):
    gone, _ = rig.add_series(2)
    client = await serve(rig, CONSOLE)
    await rig.found(gone, credits(1700, 1800))
    rig.library.remove(gone)
    jobs = woken(rig)
    await client.post("/api/hooks/jellyfin", **jellyfin_event(rig, "ItemDeleted", gone))
    assert jobs == ["feed", "changes"]
    await rig.tick("changes")
    assert rig.store.files.get(rig.key(gone)).gone_at


async def test_an_id_of_the_wrong_form_does_not_block_other_changes(rig, serve):
    client = await serve(rig, CONSOLE)
    await client.post("/api/hooks/emby", json={"Event": "library.new", "Item": {"Id": "24"}}, auth=BASIC)
    assert await rig.tick("changes") == {"handled": 0}


async def test_emby_may_send_json_or_a_form(rigged, serve, woken):
    rig = rigged(Dialect.EMBY_4_9)
    client = await serve(rig, CONSOLE)
    jobs = woken(rig)
    event = {"Event": "playback.start", "Server": {"Id": rig.library.server_id}, "Item": {"Id": "24", "Name": "Été"}}
    text = json.dumps(event)
    forms = [{"data": {"data": text}}, {"files": {"data": (None, text)}}, {"files": {"data": ("event.json", text)}}]
    for body in [{"json": event}, {"content": text.encode("utf-8-sig")}, *forms]:
        assert (await client.post("/api/hooks/emby", auth=BASIC, **body)).status_code == 204
    assert jobs == ["poll"] * 5


@pytest.mark.parametrize("source", ["sonarr", "radarr"])
async def test_an_upgrade_withdraws_the_old_files_markers(rigged, serve, source):
    rig = rigged(Dialect.EMBY_4_9)
    item = rig.add_series(1)[0] if source == "sonarr" else rig.library.add_film("Harbour", runtime=1800)
    client = await serve(rig, CONSOLE)
    await rig.found(item, credits(1700, 1800))
    rig.library.replace_file(item, size=5, runtime=1800)
    event = {
        "eventType": "Download",
        "isUpgrade": True,
        "series" if source == "sonarr" else "movie": {"title": "Harbour"},
    }

    await client.post(f"/api/hooks/{source}", json=event, auth=BASIC)
    await rig.tick("changes")

    assert (rig.markers(item), rig.store.files.get(rig.key(item)).scan) == ([], None)


async def test_the_webhook_token_opens_nothing_else(rig, serve):
    client = await serve(rig, CONSOLE)
    lesser = {"Authorization": f"Bearer {HOOK_TOKEN}"}
    for options, status in [
        ({"headers": lesser}, 204),
        ({"headers": BEARER}, 204),
        ({"auth": ("", TOKEN)}, 204),
        ({"auth": (HOOK_TOKEN, "wrong")}, 401),
        ({"headers": {"Authorization": "Basic ???"}}, 401),
        ({}, 401),
    ]:
        assert (await client.post("/api/hooks/sonarr", json={}, **options)).status_code == status
    assert (await client.get("/api/queue", headers=lesser)).status_code == 401
    assert (await client.post("/sign-in", data={"token": HOOK_TOKEN})).status_code == 401


async def test_with_no_token_set_a_webhook_says_which_to_set(rig, serve):
    reply = await (await serve(rig)).post("/api/hooks/sonarr", json={})
    assert (reply.status_code, "console.webhook_token" in reply.text) == (403, True)


async def test_bad_webhooks_are_named(rig, serve):
    client = await serve(rig, CONSOLE)
    for body in (b"", b"Ann is watching", b"[1]", b"\xff\xfe\xfd", b"[" * 100_000):
        reply = await client.post("/api/hooks/jellyfin", content=body, auth=BASIC)
        assert (reply.status_code, "Send All Properties" in reply.text) == (400, True)
    assert (await client.post("/api/hooks/plex", json={}, auth=BASIC)).status_code == 404
