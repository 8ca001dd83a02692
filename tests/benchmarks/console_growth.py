"""Whether any page or API list slows as the store grows.

    python -m tests.benchmarks.console_growth

Two daemons, with 1,000 and 100,000 stored scans, are asked in turn. Each figure is the median CPU time of the
daemon's thread. Requests go straight to the application, so that a socket's fixed cost hides no growth.
"""

import asyncio
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import httpx

from sidecar.catalog.state import Filter
from sidecar.config.settings import LogSettings
from sidecar.console.site import build_site
from sidecar.model import Status
from sidecar.runtime.logs import configure_logging
from sidecar.store.rows import result_row
from tests.console.scenes import take_down
from tests.rig import Rig, credits, intro, result_with

SIZES = (1000, 100_000)
ROUNDS = 15
ALLOWED_RATIO = 2.0
EPISODES = 20
EARLIER_HASH = "e" * 64


def copy_rows(rig, count):
    """Copies of the first stored file. One in ten is a film, and one in ten falls under each filter.

    One in a hundred was unsure and has since been fixed by hand, and the list of what needs attention must pass it.
    """
    file, scan, seen = (rig.rows(table)[0] for table in ("files", "scans", "seen"))
    result = result_with(status=Status.UNSURE)
    unsure = result_row(result)
    results = {2: unsure, 3: unsure | {"outcome": "unreadable", "unreadable": "It has no video."}}
    del file["file_name"]  # SQLite works it out
    files, scans, sightings, departures, shows = [], [], [], [], {}
    deletion = {"press": 1, "question": "times", "choice": "delete", "spans": "[]", "actor": "admin"}
    edits = [deletion | {"content_hash": EARLIER_HASH, "type": "intro"}]
    failed = {"record": '{"failure":"It failed.","recheck":true}'}
    for n in range(len(rig.rows("scans")) + 1, count + 1):
        key = {"source_id": f"{n:032x}"}
        series = {"series_id": f"{n // EPISODES:032x}", "series_name": f"Series {n // EPISODES}"}
        series["series"] = ours = n // EPISODES + 2
        shows[ours] = {"id": ours, "identity": ours, "server": "den", "series_id": series["series_id"]}
        shows[ours]["name"] = series["series_name"]
        place = {"kind": "movie", "series_id": "", "series_name": "", "series": 0} if n % 10 == 0 else series
        state = {"scan_id": n, "content_hash": f"{n:064x}", "stale": 1}
        earlier = {"content_hash": EARLIER_HASH, "series": ours, "name": f"Title {n}", "runtime": 1800}
        departures += [{"server": "den", **key, **earlier}] * (n % 10 == 1)
        files.append(file | key | place | state | {"item_id": key["source_id"], "name": f"Title {n}"})
        scans.append(scan | key | {"id": n} | results.get(n % 10, {}))
        fixed = deletion | {"content_hash": state["content_hash"]}
        edits += [fixed | {"type": kind} for kind in ("intro", "credits") if n % 100 == 2]
        sightings.append(seen | key | (failed if n % 10 == 4 else {}))
    tables = {"decisions": edits, "files": files, "scans": scans, "seen": sightings, "departures": departures}
    tables["series"] = list(shows.values())
    with rig.store.database.write() as db:
        db.execute("PRAGMA defer_foreign_keys = ON")
        for table, rows in tables.items():
            sql = f"INSERT INTO {table} ({', '.join(rows[0])}) VALUES ({', '.join('?' * len(rows[0]))})"
            db.conn.executemany(sql, [tuple(row.values()) for row in rows])
    assert rig.store.database.value("SELECT count(*) FROM scans") == count


async def stock(rig, count):
    """Gives a client, and the ids to put in the paths."""
    episodes = rig.add_series(EPISODES)
    await rig.start()
    for episode in episodes[: EPISODES // 2]:
        await rig.found(episode, intro(10, 60), credits(1700, 1800))
    await rig.tick("reconcile")
    rig.pipeline.comparison.note_departures = lambda *_: asyncio.sleep(0)  # the server lacks the copies
    rig.daemon.health.retry = lambda: asyncio.sleep(0)  # or the doctor would set about publishing the failed copies
    copy_rows(rig, count)
    await rig.daemon.sorting.tick(rig.clock.now())
    await rig.watch(episodes[EPISODES // 2 - 2])
    client = httpx.AsyncClient(transport=httpx.ASGITransport(build_site(rig.daemon, "")), base_url="http://localhost")
    return client, {"item": episodes[0].id, "series": episodes[0].series.id}


async def compare(consoles, path, label=""):
    times = [[] for _ in consoles]
    for _ in range(ROUNDS):
        for taken, (client, ids) in zip(times, consoles, strict=True):
            began = time.thread_time()
            (await client.get(path.format(**ids))).raise_for_status()
            taken.append(time.thread_time() - began)
    small, large = map(median, times)
    print(f"{path + label:<50}{small * 1000:8.2f} ms{large * 1000:8.2f} ms{large / small:7.2f}x")
    return large / small


async def main(folder):
    rigs = [Rig(folder / str(count)) for count in SIZES]
    try:
        consoles = [await stock(rig, count) for rig, count in zip(rigs, SIZES, strict=True)]
        by_server = ["/library?q=Series", "/library?q=Title", "/library?q=Harbour S01E02"]
        by_server += ["/series/den/{series}", "/items/den/{item}"]
        pages = [*by_server, "/library", *(f"/library?filter={name}" for name in Filter), "/discards", "/doctor"]
        others = [
            "/",
            "/healthz",
            "/metrics",
            "/api/status",
            "/api/queue",
            "/api/scans",
            "/api/items/den/{item}/segments",
        ]
        print(f"{'':<50}{SIZES[0]:>11,}{SIZES[1]:>11,}")
        ratios = [await compare(consoles, path) for path in [*others, *pages, *(f"/api{page}" for page in pages)]]
        for rig in rigs:
            await take_down(rig)
        ratios += [await compare(consoles, api + path, " (server down)") for api in ("", "/api") for path in by_server]
    finally:
        for rig in rigs:
            await rig.close()
    print(f"The largest of {len(ratios)} ratios is {max(ratios):.2f}; {ALLOWED_RATIO:g} is allowed.")
    return max(ratios) <= ALLOWED_RATIO


if __name__ == "__main__":
    configure_logging(LogSettings(level="error"))
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(0 if asyncio.run(main(Path(scratch))) else 1)
