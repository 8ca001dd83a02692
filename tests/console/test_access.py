"""Who may ask the console, from where, and how much."""

import asyncio
import socket
import stat

import httpx
import pytest

from sidecar.console.guard import LARGEST_BODY
from sidecar.console.keys import GUESS_WINDOW, MOST_WRONG_GUESSES, SESSION_SECONDS
from sidecar.console.serving import serve_console
from sidecar.runtime.errors import Problem
from tests.console.scenes import BEARER, PAGE, TOKEN, api, every_page
from tests.rig import credits


async def test_without_the_token_only_health_and_sign_in_answer(rig, serve, events):
    episode, _ = rig.add_series(2)
    client = await serve(rig, {"token": TOKEN})
    await rig.watch(episode, "annabel")
    paths = (await client.get("/api/openapi.json", headers=BEARER)).json()["paths"]
    routes = [(method, path) for path, methods in paths.items() for method in methods if path != "/healthz"]

    for method, path in [*routes, ("get", "/api/openapi.json"), ("get", "/static/console.js"), ("get", "/nowhere")]:
        assert (await client.request(method, path)).status_code == 401, path
    for path in [*every_page(episode), "/healthz", "/sign-in"]:
        reply = await client.get(path, headers=PAGE, follow_redirects=True)
        assert reply.url.path in ("/healthz", "/sign-in")
        assert "Harbour" not in reply.text and "annabel" not in reply.text
    assert (await client.get("/api/queue", params={"token": TOKEN})).status_code == 401
    assert (await client.get("/api/queue", auth=("admin", TOKEN))).status_code == 401
    for path in every_page(episode):
        reply = await client.get(path, headers=PAGE | BEARER)
        assert reply.status_code == 200
        assert TOKEN not in reply.text and rig.server.api_key not in reply.text
    assert TOKEN not in str(events())


async def test_signing_in_gives_a_safe_cookie_that_ends(rig, serve):
    client = await serve(rig, {"token": TOKEN})
    assert (await client.post("/sign-in", data={"token": "wrong ü"})).status_code == 401

    reply = await client.post("/sign-in", data={"token": f" {TOKEN} ", "next": "/library?q=a"})

    cookie = reply.headers["set-cookie"]
    assert reply.headers["location"] == "/library?q=a"
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie and "Secure" not in cookie and TOKEN not in cookie
    assert (await client.get("/api/queue")).status_code == 200
    await client.post("/sign-out")
    assert (await client.get("/api/queue", headers={"Cookie": cookie.partition(";")[0]})).status_code == 401
    await client.post("/sign-in", data={"token": TOKEN})
    rig.clock.advance(SESSION_SECONDS)
    assert (await client.get("/api/queue")).status_code == 401
    behind_tls = await client.post("/sign-in", data={"token": TOKEN}, headers={"X-Forwarded-Proto": "https"})
    assert "Secure" in behind_tls.headers["set-cookie"]


async def test_signing_in_never_leads_away_from_the_console(rig, serve):
    client = await serve(rig, {"token": TOKEN})
    for target in ("//other.example", "/\\other.example", "https://other.example", "/\t/other.example"):
        assert (await client.post("/sign-in", data={"token": TOKEN, "next": target})).headers["location"] == "/"


async def test_wrong_guesses_are_limited_but_one_stale_token_is_not(rig, serve):
    client = await serve(rig, {"token": TOKEN})
    for guess in ["stale"] * 2 * MOST_WRONG_GUESSES + [f"guess{n}" for n in range(MOST_WRONG_GUESSES - 1)]:
        headers = {"Authorization": f"Bearer {guess}", "X-Forwarded-For": guess}
        assert (await client.get("/metrics", headers=headers)).status_code == 401

    refused = await client.get("/metrics", headers=BEARER)

    assert (refused.status_code, refused.headers["retry-after"]) == (429, "300")
    assert (await client.post("/sign-in", data={"token": TOKEN})).status_code == 429
    assert (await client.get("/healthz")).status_code == 200
    rig.clock.advance(GUESS_WINDOW)
    assert (await client.get("/metrics", headers=BEARER)).status_code == 200


async def test_beyond_loopback_a_token_is_made_and_kept(rig, serve, events):
    client = await serve(rig, {"host": "0.0.0.0"})
    path = rig.settings.data_dir / "console.token"
    token = path.read_text().strip()

    assert events("console_token")[0]["file"] == str(path)
    assert events("console_listening")[0]["url"] == rig.url
    assert token not in str(events())
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert (await client.get("/api/queue")).status_code == 401
    restarted = await serve(rig, {"host": "0.0.0.0"})
    assert (await restarted.get("/api/queue", headers={"Authorization": f"Bearer {token}"})).status_code == 200


@pytest.mark.parametrize(
    ("console", "host", "status"),
    [
        ({}, "other.example", 403),
        ({}, "localhost:1", 200),
        ({}, "[::1]:1", 200),
        ({}, "192.0.2.7:8099", 200),
        ({"allowed_hosts": ["NAS.example:8099"]}, "nas.example", 200),
        ({"token": TOKEN}, "nas.example", 200),
        ({"token": TOKEN, "allowed_hosts": ["nas.example"]}, "other.example", 403),
    ],
)
async def test_foreign_host_names(rig, serve, console, host, status):
    reply = await (await serve(rig, console)).get("/api/queue", headers={"Host": host} | BEARER)
    assert reply.status_code == status
    assert ("console.allowed_hosts" in reply.text) == (status == 403)


async def test_another_site_may_only_link_to_a_page(rig, serve):
    (episode,) = rig.add_series(1)
    client = await serve(rig)
    await rig.found(episode, credits(1700, 1800))
    foreign = [{"Origin": origin} for origin in ("http://other.example", "null", "http://127.0.0.1:1")]
    for headers in [*foreign, {"Sec-Fetch-Site": "same-site"}, {"Sec-Fetch-Site": "cross-site"}]:
        assert (await client.delete(api(episode, "/segments/credits"), headers=headers)).status_code == 403
        assert (await client.post(api(episode, "/scan"), headers=headers)).status_code == 403
        assert (await client.get(api(episode, "/frames?around=1"), headers=headers)).status_code == 403
    assert (rig.rows("decisions"), rig.waiting()) == ([], [])

    page = await client.get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"})
    assert page.status_code == 200
    assert "default-src 'none'" in page.headers["content-security-policy"]
    assert "unsafe" not in page.headers["content-security-policy"]
    for headers in ({"Origin": rig.url}, {"Origin": "http://nas.example", "X-Forwarded-Host": "nas.example"}):
        assert (await client.post(api(episode, "/scan"), headers=headers)).status_code == 200


@pytest.mark.parametrize("prefix", ["", "/sidecar"], ids=["stripped", "kept"])
async def test_it_works_under_a_sub_path(rig, serve, prefix):
    client = await serve(rig, {"token": TOKEN, "base_path": "sidecar/"})
    root = rig.url.removesuffix("/sidecar") + prefix

    assert (await client.get(f"{root}/healthz")).status_code == 200
    sent_on = await client.get(f"{root}/library", headers=PAGE)
    assert sent_on.headers["location"] == "/sidecar/sign-in?next=%2Flibrary"
    signed_in = await client.post(f"{root}/sign-in", data={"token": TOKEN, "next": "/library"})
    assert signed_in.headers["location"] == "/sidecar/library"
    assert "Path=/sidecar;" in signed_in.headers["set-cookie"]
    page = (await client.get(root, headers=PAGE | BEARER)).text
    assert page.count('="/') == page.count('="/sidecar/') > 5
    assert (await client.get(f"{root}/static/console.css")).headers["content-type"].startswith("text/css")


async def test_a_large_body_is_refused(rig, serve):
    client = await serve(rig)

    async def chunks():
        yield b"x" * 5000

    reader, writer = await asyncio.open_connection("127.0.0.1", httpx.URL(rig.url).port)
    writer.write(b"PUT /api/queue HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n" % (LARGEST_BODY + 1))
    answer = await reader.read()
    writer.close()
    assert b" 413 " in answer and b"1,000,000 bytes" in answer
    assert (await client.post("/sign-in", content=chunks())).status_code == 413


async def test_a_port_in_use_is_one_line(rig):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        await rig.start(console={"port": taken.getsockname()[1]})
        with pytest.raises(Problem, match=r"in use.*console\.port"):
            async with serve_console(rig.daemon):
                pass


async def test_stopping_does_not_wait_for_open_requests(rig, caplog):
    (episode,) = rig.add_series(1)
    await rig.start(console={"port": 0})
    async with httpx.AsyncClient(trust_env=False, timeout=None) as client, asyncio.timeout(30):
        async with serve_console(rig.daemon) as url:
            never_answered = asyncio.create_task(client.post(url + api(episode, "/scan?wait=true")))
            while not rig.waiting():
                await asyncio.sleep(0.01)
        with pytest.raises(httpx.TransportError):
            await never_answered
    assert [record for record in caplog.records if record.levelname == "ERROR"] == []
