"""`sidecar queue`, `status` and `scan`, against a running console."""

import asyncio
import json
import socket

import httpx
import pytest
from click.testing import CliRunner

from sidecar.cli import main
from tests.console.scenes import TOKEN
from tests.standin import Fault


@pytest.fixture
def sidecar(rig, tmp_path):
    """Runs a command with a config file that has these [console] settings, and the daemon's port by default."""

    async def run(*arguments, **console):
        console = {"port": httpx.URL(rig.url).port} | console
        lines = [f"data_dir = {json.dumps(str(rig.settings.data_dir))}", "[console]"]
        lines += [f"{name} = {json.dumps(value)}" for name, value in console.items()]
        (tmp_path / "config.toml").write_text("\n".join(lines))
        return await asyncio.to_thread(
            CliRunner().invoke, main, [*arguments, "--config", str(tmp_path / "config.toml")]
        )

    return run


async def test_queue_and_status_print_tables_or_json(rig, serve, sidecar):
    first, second = rig.add_series(2, "Har\x1b[2J\nbour")
    client = await serve(rig)
    await rig.watch(first)

    lines = (await sidecar("queue")).output.splitlines()
    status = (await sidecar("status")).output

    assert lines[1].split()[:6] == ["waiting", "940", "next_episode", "1", "den", second.id]
    assert (len(lines), lines[-1]) == (4, "2 of at most 20 waiting.")
    assert "Media Preview Bridge" in status and "ann     queued" in status and "0 of 1 playback." in status
    assert "Har [2J bour" in status
    for name in ("queue", "status"):
        assert json.loads((await sidecar(name, "--json")).output) == (await client.get(f"/api/{name}")).json()


async def test_status_tells_a_refused_key_from_an_outage(rig, serve, sidecar):
    await serve(rig)
    rig.faults.add(Fault.UNAUTHORIZED)
    await rig.tick("poll")
    assert "den     key refused" in (await sidecar("status")).output


async def test_commands_find_a_generated_token_and_the_sub_path(rig, serve, sidecar):
    console = {"host": "0.0.0.0", "base_path": "/sidecar"}
    await serve(rig, console)
    assert (await sidecar("queue", **console)).exit_code == 0


async def test_scan_asks_for_an_item_or_its_season(rig, serve, sidecar):
    first, second = rig.add_series(2)
    await serve(rig, {"token": TOKEN})
    assert "Asked for 1 scan." in (await sidecar("scan", second.id, token=TOKEN)).output
    assert "Asked for 2 scans." in (await sidecar("scan", "--season", second.id, token=TOKEN)).output
    assert rig.waiting() == [(second.id, "admin"), (first.id, "season")]


async def test_scan_can_wait_for_the_outcome(rig, serve, sidecar, tmp_path):
    (tmp_path / "junk.mkv").write_bytes(b"not a video" * 5000)
    junk, missing = rig.library.add_film("Junk", tmp_path / "junk.mkv", runtime=100), rig.library.add_film("Missing")
    await serve(rig)
    rig.daemon.pool.start()

    done, failed = await sidecar("scan", "--wait", junk.id), await sidecar("scan", "--wait", missing.id)

    assert (done.exit_code, done.output.startswith("Junk: unreadable, ")) == (0, True)
    assert (failed.exit_code, "did not complete" in failed.output, "404" in failed.output) == (1, True, True)


async def test_each_failure_is_one_line_with_its_fix(rig, serve, sidecar):
    await serve(rig, {"token": TOKEN})
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        results = {
            "console.token": await sidecar("queue"),
            "sidecar run": await sidecar("queue", port=closed.getsockname()[1]),
            "console.port": await sidecar("status", port=rig.server.port),
            "SIDECAR_CONSOLE__PORT": await sidecar("status", port=0),
            "the id alone": await sidecar("scan", f"{rig.url}/items/den/1", token=TOKEN),
            "The names are: den": await sidecar("scan", "--server", "attic", "1", token=TOKEN),
        }
    for words, result in results.items():
        assert (result.exit_code, result.output.count("\n"), words in result.output) == (1, 1, True), result.output
