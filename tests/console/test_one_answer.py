"""The real daemon under random admin actions, library changes, faults and restarts. Every answer must be the same one.

`SIDECAR_TEST_SEEDS=200` makes it a long run.
"""

import asyncio
import os
import random
import re
from dataclasses import dataclass, field

import pytest

from sidecar.admin.adopting import begin_adoption
from sidecar.media.identity import identify
from sidecar.runtime.clock import HOUR
from tests.console.scenes import api, spans
from tests.rig import BOTH_SERVERS, ScriptedScanner
from tests.standin import Fault, PluginKind

SEEDS = int(os.environ.get("SIDECAR_TEST_SEEDS", 4))
ROUNDS, STEPS = 6, 5
TYPED = {"intro": (20, 55), "credits": (1650, 1800)}
THEIRS = {"intro": (10, 70), "credits": (1690, 1800)}
BADGES = {
    "published": "Ready",
    "covered": "Marked by another tool",
    "held": "Edit needs review",
    "unpublished": "Unpublished",
}


class Hashing(ScriptedScanner):
    """It reads each file's real hash, so renames, upgrades and a missing disk are met as they are."""

    async def identify(self, location, meter):
        return (await asyncio.to_thread(identify, location, meter))[0]


@dataclass
class Episode:
    """What must never be lost, for one episode under whichever file and id."""

    item: object
    edits: dict = field(default_factory=dict)  # a span, or None for a deletion, by type
    theirs: set = field(default_factory=set)


class World:
    def __init__(self, rig, serve, seed):
        self.rig, self.serve, self.random, self.library = rig, serve, random.Random(seed), rig.library
        self.disk, self.files, self.off, self.broken, self.log = rig.folder / "disk", 0, set(), None, []
        self.disk.mkdir(parents=True)
        self.series, namesake = self.library.add_series("Harbour"), self.library.add_series("Harbour", library="Other")
        self.episodes = [Episode(self.add(self.series, number)) for number in (1, 2, 3)]
        self.namesake = self.add(namesake, 1)
        self.viewer = rig.audience.connect("ann")

    def new_file(self):
        self.files += 1
        (path := self.disk / f"{self.files}.mkv").write_bytes(self.random.randbytes(1000 + self.files))
        return path

    def add(self, series, number):
        file = self.new_file()
        return self.library.add_episode(series, 1, number, file, runtime=1800, path=f"{series.path}/{file.name}")

    async def step(self):
        actions = [name for name in dir(self) if name.startswith("do_")]
        action = self.random.choice([*actions, *["do_watch", "do_edit"] * 2])
        episode, kind = self.random.choice(self.episodes), self.random.choice(list(TYPED))
        self.log.append((action, episode.item.number, kind, self.broken))
        await getattr(self, action)(episode, kind)

    async def do_watch(self, episode, kind):
        self.viewer.play(self.random.choice([episode.item, episode.item, self.namesake]))
        await self.rig.tick("poll")
        await self.rig.tick("poll", after=30)
        await self.rig.work()
        self.viewer.stop()

    async def do_edit(self, episode, kind):
        if (await self.client.put(api(episode.item, f"/segments/{kind}"), json=spans(*TYPED[kind]))).is_success:
            episode.edits[kind] = TYPED[kind]

    async def do_delete(self, episode, kind):
        if (await self.client.delete(api(episode.item, f"/segments/{kind}"))).is_success:
            episode.edits[kind] = None

    async def do_revert(self, episode, kind):
        if (await self.client.post(api(episode.item, f"/segments/{kind}/revert"))).is_success:
            episode.edits.pop(kind, None)

    async def do_replace(self, episode, kind):
        await self.client.request(
            self.random.choice(["POST", "DELETE"]), api(episode.item, f"/segments/{kind}/replace")
        )

    async def do_switch(self, episode, kind):
        address = f"/api/series/den/{self.series.id}/off/{kind}"
        if (await self.client.request("DELETE" if kind in self.off else "PUT", address)).is_success:
            self.off ^= {kind}

    async def do_forget(self, episode, kind):
        await self.client.delete(f"/api/series/den/{self.series.id}/themes/intro")

    async def do_scan(self, episode, kind):
        await self.client.post(api(episode.item, self.random.choice(["/scan", "/scan-season"])))

    async def do_mark_as_another_provider(self, episode, kind):
        if kind not in [marker[0] for marker in self.rig.markers(episode.item)]:
            self.library.add_marker(episode.item, kind, *THEIRS[kind])
            self.library.touch(episode.item)
            episode.theirs.add(kind)

    async def do_settle_a_disagreement(self, episode, kind):
        await self.client.post(api(episode.item, f"/segments/{kind}/keep/{self.random.choice(['ours', 'theirs'])}"))

    async def do_adopt(self, *_):
        begin_adoption(self.rig.daemon)
        await self.rig.tick("adopt")

    async def do_wipe(self, episode, kind):
        self.library.wipe_markers(episode.item)
        episode.theirs.clear()

    async def do_rename(self, episode, kind):
        self.library.rename(episode.item, f"{episode.item.path}.{len(self.log)}.mkv")
        episode.theirs.clear()

    async def do_upgrade(self, episode, kind):
        if self.broken != "disk":
            self.library.replace_file(episode.item, self.new_file(), runtime=1800)
            self.library.wipe_markers(episode.item)
            episode.theirs.clear()

    async def do_upgrade_under_a_new_name(self, episode, kind):
        if self.broken != "disk":
            self.library.remove(episode.item)
            episode.item = self.add(self.series, episode.item.number)
            episode.theirs.clear()

    async def do_rename_the_folder(self, episode, kind):
        """A series is known by its files, so none of them changes in the same breath."""
        if not self.broken:
            await self.settle(check=False)
            await self.client.post(api(episode.item, "/scan-season"))
            await self.settle(check=False)
            self.library.rename(self.series, f"{self.series.path}+")
            for one in self.episodes:
                await self.do_rename(one, kind)
            await self.settle(check=False)

    async def do_restart(self, *_):
        self.client = await self.serve(self.rig, scanner=Hashing, demand={"lookahead": 1})
        self.rig.daemon.console_process = Hashing()

    async def do_break_or_mend(self, episode, kind):
        bridge, emby = self.rig.server.plugin(PluginKind.BRIDGE), self.library.is_emby
        self.rig.faults.clear()
        self.library.disabled_providers.clear()
        self.rig.server.starting, bridge.active = False, True
        if self.broken == "disk":
            self.disk.with_name("away").rename(self.disk)
        faults = ["server", "key", "writes", "plugin", "disk", *["provider"] * (not emby)]
        self.broken = None if self.broken else self.random.choice(faults)
        self.rig.server.starting, bridge.active = self.broken == "server", self.broken != "plugin"
        if self.broken in ("key", "writes"):
            self.rig.faults.add(*{"key": [Fault.UNAUTHORIZED], "writes": [Fault.SERVER_ERROR, "writes"]}[self.broken])
        if self.broken == "provider":
            self.library.disabled_providers["Shows"] = [bridge.name]
        if self.broken == "disk":
            self.disk.rename(self.disk.with_name("away"))

    async def settle(self, check=True):
        if self.broken == "disk":  # a disk that nobody reads is not known to be missing
            await self.rig.tick("poll")
            await self.client.post(api(self.namesake, "/scan"))
        for pause in (60, 2 * HOUR, 60):
            await self.rig.tick("poll", "probe", "feed", "changes", "reconcile", after=pause)
            await self.rig.work()
            await self.rig.tick("changes", "probe")
        if check:
            await self.check()

    async def get(self, path, **query):
        return (await self.client.get(path, params=query)).raise_for_status().json()

    async def check(self):
        health, stored = await self.get("/healthz"), (await self.get("/api/library"))["files"]
        attention = (await self.get("/api/library", filter="attention"))["files"]
        failing = any(file["publish_pending"] for file in [*stored, *attention])
        assert (health["status"] == "ok") == (not self.broken or (self.broken == "writes" and not failing)), health
        assert (await self.get("/api/status"))["attention_count"] == len(attention)
        if self.broken in ("server", "key"):
            return
        season = await self.get(f"/api/series/den/{self.series.id}")
        files = {one["file"]["item_id"]: one["file"] for one in season["episodes"]}
        assert {one["type"] for one in season["types"] if one["off"]} == self.off
        assert not any(one["off"] for one in (await self.get(f"/api/series/den/{self.namesake.series.id}"))["types"])
        page = (await self.client.get(f"/series/den/{self.series.id}")).text
        assert f"{sum(file['ready'] for file in files.values())} of 3 ready" in page
        assert {file["item_id"] for file in [*stored, *attention]} <= {*files, self.namesake.id}
        for episode in self.episodes:
            report = await self.get(api(episode.item))
            file = report["file"]
            for other in [files[file["item_id"]], *(one for one in stored if one["item_id"] == file["item_id"])]:
                assert answer(other) == answer(file)
            assert [answer(one) for one in attention if one["item_id"] == file["item_id"]] == [answer(file)] * bool(
                file["attention"]
            )
            badge = re.search(
                r'class="badge [^"]*">([^<]+)', (await self.client.get(f"/items/den/{file['item_id']}")).text
            )
            disputed = file["disagreements"] and file["ready"]
            assert badge[1] == ("Disagreement" if disputed else BADGES.get(file["state"], badge[1]))
            assert badge[1] != "Ready" or file["ready"]
            self.check_markers(episode, report)

    def check_markers(self, episode, report):
        file, types = report["file"], {one["type"]: one for one in report["types"]}
        served = {(kind, start) for kind, start, _ in self.rig.markers(episode.item)}
        for part in file["segments"] if file["ready"] else ():
            assert (part["type"], part["start"]) in served or part["type"] in file["left_to_others"]
        assert all(part["source"] == "edit" for part in file["segments"] if part["type"] in self.off)
        for kind, span in episode.edits.items():
            kept = types[kind]["edited"] if types[kind]["edit"] else types[kind]["to_review"]
            unread = self.broken == "disk" and not file["segments"]  # a renamed file has yet to be recognised
            assert unread or kept == ([{"start": span[0], "end": span[1]}] if span else [])
        for kind in episode.theirs:
            assert (kind, THEIRS[kind][0]) in served or types[kind]["replaced"] or types[kind]["edit"]


def answer(file):
    return file["state"], file["ready"], file["segments"], file["attention"]


@pytest.mark.parametrize("seed", range(SEEDS))
async def test_every_answer_is_the_same_and_true_once_things_have_settled(rigged, serve, seed):
    world = World(rigged(BOTH_SERVERS[seed % 2]), serve, seed)
    await world.do_restart()
    for _ in range(ROUNDS):
        for _ in range(STEPS):
            await world.step()
        try:
            await world.settle()
        except AssertionError as error:
            error.add_note("\n".join(map(str, world.log)))
            raise
