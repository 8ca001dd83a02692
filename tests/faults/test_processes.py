"""Signals, and a second daemon, against real `sidecar run` processes."""

import signal
import sqlite3
import time
from contextlib import closing, suppress

import psutil
import pytest

from tests.faults.process import HURRIED, Run, has_ended, wait_until
from tests.standin import Dialect, Fault, PluginKind, StandIn

pytestmark = pytest.mark.slow
DOCKER_PATIENCE = 5  # seconds; `docker stop` itself waits ten


@pytest.fixture
def servers():
    bridge = [PluginKind.BRIDGE]
    with StandIn(Dialect.JELLYFIN_12, plugins=bridge) as jellyfin, StandIn(Dialect.EMBY_4_9, plugins=bridge) as emby:
        yield jellyfin, emby


def play(server, path):
    item = server.library.add_film(path.stem, path)
    viewer = server.audience.connect("ann")
    viewer.play(item)
    return item, viewer


def query(data_dir, sql):
    # Read-only, so that the next daemon finds the write-ahead log as the killed one left it.
    with closing(sqlite3.connect(f"{(data_dir / 'sidecar.db').as_uri()}?mode=ro", uri=True)) as database:
        return database.execute(sql).fetchall()


def wait_for_a_moment(rng, servers, run):
    """Evenly random times would nearly always fall in start-up or decoding, so most aim at a random request."""
    if rng.random() < 0.15:
        time.sleep(rng.uniform(0, 3))
        return
    run.logged("console_listening")
    # A scan makes some tens of requests, and its row and its markers are written among the last few.
    wanted, count = rng.choice([("", rng.randint(1, 60)), ("/MediaSegments", 1), ("/Markers", rng.randint(1, 2))])
    for server in servers:
        server.clear_requests()
    wait_until(lambda: sum(wanted in call.path for server in servers for call in server.requests) >= count)
    time.sleep(rng.choice([0, rng.uniform(0, 0.05)]))


def test_kills_at_random_moments_cost_nothing(tmp_path, servers, new_film, is_marked, rng, long_run):
    data, films, kills = tmp_path / "data", [], 0
    while kills < (200 if long_run else 3):
        for server in servers:
            while sum(home is server and not is_scanned(data, item) for home, item, _ in films) < 2:
                films.append((server, *play(server, new_film())))
        with Run(data, *servers, **HURRIED) as run:
            # One worker a run at most: a file that kills its worker twice is rightly recorded as unreadable.
            if kills % 3 == 0:
                worker = wait_until(run.workers)[0]
                time.sleep(rng.uniform(0, 2))
                worker.kill()
                kills += 1
                assert_claim_is_released(run)
                films += [(server, *play(server, new_film())) for server in servers]
            wait_for_a_moment(rng, servers, run)
            run.process.suspend()  # so that it starts no child between the listing and the kill
            children = run.process.children()
            run.process.kill()
            kills += 1
        wait_until(lambda: all(map(has_ended, children)), 10)  # noqa: B023
        assert [line for line in run.events() if line["level"] == "error"] == []
        if (data / "sidecar.db").exists():
            assert query(data, "PRAGMA integrity_check") == [("ok",)]

    with Run(data, *servers, **HURRIED) as run:
        wait_until(lambda: all(is_marked(server, item) for server, item, _ in films))
        wait_until(lambda: query(data, "SELECT * FROM files WHERE stale OR instr(state, '+due')") == [])
        wait_until(lambda: run.get("/api/queue").json()["in_flight"] == [])
    assert sorted(query(data, "SELECT source_id, outcome FROM scans")) == sorted(
        (item.source_id, "found") for _, item, _ in films
    )
    assert query(data, "PRAGMA foreign_key_check") == []
    print(f"{kills} kills, {len(films)} films")


def is_scanned(data_dir, item):
    with suppress(sqlite3.OperationalError):  # no database yet, or no tables
        return query(data_dir, f"SELECT 1 FROM scans WHERE source_id = '{item.source_id}'")


def assert_claim_is_released(run):
    def claims():
        return {entry["source_id"] for entry in run.get("/api/queue").json()["in_flight"]}

    held = claims()
    wait_until(lambda: not held & claims())


@pytest.mark.parametrize("stalled", ["media", "writes"])
def test_sigterm_ends_it_promptly_even_while_a_server_stalls(tmp_path, servers, film, stalled):
    server = servers[0]
    play(server, film.path)
    stall = server.faults.add(Fault.STALL, stalled)
    with Run(tmp_path / "data", server, **HURRIED) as run:
        wait_until(lambda: stall.hits)
        children = run.process.children()
        began = time.monotonic()

        run.process.send_signal(signal.SIGTERM)

        assert run.wait(DOCKER_PATIENCE) == 0
        print(f"stopped in {time.monotonic() - began:.2f} s")
    assert run.events()[-1]["event"] == "stopped"
    assert children and all(map(has_ended, children))


def test_a_second_daemon_is_turned_away_and_the_first_carries_on(tmp_path, servers):
    with Run(tmp_path / "data", servers[0], **HURRIED) as first:
        first.logged("server_connected")
        with Run(tmp_path / "data", servers[0]) as second:
            assert "Another sidecar is running" in second.refusal()
        assert first.get("/healthz").json()["servers"][0]["up"]


@pytest.mark.skipif(not psutil.LINUX, reason="changes another process's limits")
def test_a_log_on_a_full_disk_stops_nothing(tmp_path, servers):
    server = servers[0]
    with (tmp_path / "log").open("w") as log, Run(tmp_path / "data", server, stderr=log, **HURRIED) as run:
        wait_until(lambda: "server_connected" in (tmp_path / "log").read_text())
        usual = run.process.rlimit(psutil.RLIMIT_FSIZE)
        run.process.rlimit(psutil.RLIMIT_FSIZE, (0, usual[1]))

        outage = server.faults.add(Fault.SERVER_ERROR, path="/Sessions", times=3)

        wait_until(lambda: outage.hits == 3, 20)
        run.process.rlimit(psutil.RLIMIT_FSIZE, usual)
        run.process.terminate()
        assert run.wait() == 0
