"""Nobody waits behind slow work or behind files that are missing."""

import time

from sidecar.workers.process import ChildProcess
from tests.faults.slow_storage import SlowStorage
from tests.rig import until

PROMPTLY = 5.0


async def test_a_next_episode_and_scan_now_start_promptly_while_a_theme_is_learnt(rigged, videos, new_film, events):
    rig = rigged()
    learning = rig.add_series(videos[:2], "Slow")
    other = rig.library.add_series("Other")
    watched, following = (rig.library.add_episode(other, 1, n, new_film()) for n in (1, 2))
    asked_for = rig.library.add_film("Tide", new_film())
    for n in range(10):
        missing = rig.library.add_film(f"Missing {n}", path := new_film())
        rig.audience.set_resume("cy", missing, 30)
        path.unlink()

    async with SlowStorage(rig.server) as storage:

        class SlowOnceItLearns(ChildProcess):
            async def learn(self, *arguments):
                storage.slow = True
                return await super().learn(*arguments)

        async def wait_before_reading(item, ask):
            began = time.monotonic()
            await ask
            await until(lambda: storage.first_read(item, began), 60)
            return storage.first_read(item, began) - began

        async def scan_now():
            rig.admin.scan_now(*await rig.admin.find("den", asked_for.id))

        await rig.start(SlowOnceItLearns, servers=[{"name": "den", "url": storage.url, "api_key": rig.server.api_key}])
        await rig.tick("refresh")
        rig.daemon.pool.start()
        await until(lambda: len(events("scan_interrupted")) == 10, 60)
        await rig.watch(learning[0])
        await until(lambda: storage.slow, 60)
        assert [kind for kind, _, _ in rig.markers(learning[1])] == ["credits"]

        waits = [await wait_before_reading(following, rig.watch(watched, "bob"))]
        waits.append(await wait_before_reading(asked_for, scan_now()))
        print(f"The next episode began after {waits[0]:.1f} s, and Scan now after {waits[1]:.1f} s.")
        assert max(waits) < PROMPTLY and len(events("gave_way")) >= 1

        storage.slow, SlowOnceItLearns.learn = False, ChildProcess.learn
        await until(
            lambda: len(rig.markers(learning[1])) == 2 and rig.markers(following) and rig.markers(asked_for), 120
        )
        await rig.stop()
