"""The longest that any job holds the event loop when the store is large.

    python -m tests.benchmarks.event_loop [SCANS]

Each figure is the CPU time of the daemon's thread between two waits. One stored file in a hundred has publishing owed,
and one in a hundred has left the server. Every series has a viewer, who follows ten.
"""

import asyncio
import gc
import sys
import tempfile
import time
from pathlib import Path

from sidecar.config.settings import LogSettings
from sidecar.runtime.clock import DAY
from sidecar.runtime.logs import configure_logging
from sidecar.store.rows import file_row
from sidecar.upkeep.webhooks import Webhook
from tests.rig import Rig, ScriptedScanner, credits, intro
from tests.standin import Dialect

ALLOWED_SECONDS = 0.1
EPISODES = 50


class Stopwatch:
    """Times every callback that the loop runs in this thread."""

    def __init__(self):
        self.longest, loop, run = 0.0, asyncio.get_running_loop(), asyncio.Handle._run

        def timed(handle):
            began = time.thread_time()
            run(handle)
            if handle._loop is loop:
                self.longest = max(self.longest, time.thread_time() - began)

        asyncio.Handle._run = timed

    async def time(self, name, work):
        await asyncio.sleep(0)
        self.longest, began = 0.0, time.thread_time()
        await work
        await asyncio.sleep(0)
        print(f"{name:<24}{self.longest * 1000:8.0f} ms{time.thread_time() - began:10.1f} s", flush=True)
        return self.longest


async def stock(rig, count):
    """Copies one real scan and its served markers to every episode."""
    episodes = [episode for n in range(count // EPISODES) for episode in rig.add_series(EPISODES, f"Series {n}")]
    for n, episode in enumerate(episodes):
        episode.size = 10**9 + n
    rig.clock.advance(7 * DAY)
    await rig.start(ScriptedScanner)
    await rig.found(episodes[0], intro(10, 60), credits(1700, 1800))
    file, scan, seen = (rig.rows(table)[0] for table in ("files", "scans", "seen"))
    del file["file_name"]  # SQLite works it out
    tables, shows = {"files": [], "scans": [], "seen": []}, {file["series_id"]: file["series"]}
    for n, item in enumerate(await rig.pipeline.link.server.items([episode.id for episode in episodes[1:]]), 2):
        listed, content = item.files[0], {"content_hash": f"{n:064x}"}
        state = {"scan_id": n, "stale": 1, "series": shows.setdefault(item.series_id, len(shows) + 1)}
        tables["files"].append(file | file_row(item, listed) | content | state)
        tables["scans"].append(scan | listed.key._asdict() | vars(listed.signature) | content | {"id": n})
        tables["seen"].append(seen | listed.key._asdict() | ({"record": '{"recheck":true}'} if n % 100 == 3 else {}))
    tables["series"] = [
        {"id": ours, "identity": ours, "server": "den", "series_id": theirs, "name": f"Series {ours - 1}"}
        for theirs, ours in list(shows.items())[1:]
    ]
    with rig.store.database.write() as db:
        db.execute("PRAGMA defer_foreign_keys = ON")
        for table, rows in tables.items():
            sql = f"INSERT INTO {table} ({', '.join(rows[0])}) VALUES ({', '.join('?' * len(rows[0]))})"
            db.conn.executemany(sql, [tuple(row.values()) for row in rows])
    for episode in episodes[EPISODES - 1 :: 100]:
        rig.library.remove(episode)
    for n, episode in enumerate(episodes[::EPISODES]):
        rig.audience.mark_played(f"user{n // 10}", episode)
    return episodes


async def main(count):
    configure_logging(LogSettings(level="error"))
    with tempfile.TemporaryDirectory() as folder:
        rig = Rig(Path(folder), Dialect.JELLYFIN_10_11)
        episodes = await stock(rig, count)
        gc.collect()
        gc.freeze()  # as `sidecar run` does; and the stand-in's library is no part of a real daemon

        async def arrival():
            rig.library.add_episode(episodes[-1].series, 2, 1, runtime=1800)
            await rig.tick("feed", "changes", after=60)

        async def webhook():
            rig.pipeline.take_webhook(Webhook(title="Series 7"))

        watch = Stopwatch()
        print(f"{f'{count:,} scans':<24}{'longest':>11}{'in all':>12}")
        holds = [await watch.time("working out states", rig.daemon.sorting.tick(rig.clock.now()))]
        holds += [await watch.time(job, rig.tick(job)) for job in rig.pipeline.jobs]
        holds.append(await watch.time("a new episode", arrival()))
        holds.append(await watch.time("a Sonarr webhook", webhook()))
        holds.append(await watch.time("a viewer", rig.watch(episodes[-1].series.children[-1].children[0])))
        holds.append(await watch.time("scans and learning", rig.work()))
        holds.append(await watch.time("hygiene, 100 days on", rig.tick("hygiene", after=100 * DAY)))
        await rig.close()
    return max(holds) <= ALLOWED_SECONDS


if __name__ == "__main__":
    sys.exit(not asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 100_000)))
