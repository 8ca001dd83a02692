"""The real daemon under random decisions, imports, restores, saves and changes of plugin, beside a small model.

After every step, players must get exactly the model's markers: ours that are wanted, and other providers' that no
decision has removed. `SIDECAR_TEST_SEEDS=200` makes it a long run.
"""

import asyncio
import os
import random
from copy import deepcopy
from dataclasses import dataclass, field

import pytest

from sidecar.admin.adopting import begin_adoption
from sidecar.admin.series import SeriesActions
from sidecar.config.settings import Settings
from sidecar.demo.standin.library import MARKER_TYPES
from sidecar.detect.request import Detection
from sidecar.media.identity import identify
from sidecar.model import SegmentType
from sidecar.runtime.clock import HOUR
from sidecar.servers.stamps import read_marker
from sidecar.store import backups
from tests.rig import ScriptedScanner, credits, intro, result_with
from tests.standin import Dialect, Fault, PluginKind
from tests.store.transfers import exported, import_text

SEEDS = int(os.environ.get("SIDECAR_TEST_SEEDS", 4))
SERVERS = [(Dialect.JELLYFIN_12, PluginKind.INTRO_SKIPPER_D), (Dialect.JELLYFIN_10_11, PluginKind.INTRO_SKIPPER_C)]
KINDS = INTRO, CREDITS = SegmentType.INTRO, SegmentType.CREDITS
DELETED, ENDED = "deleted", "ended"


@dataclass(frozen=True)
class Answers:
    """What has been decided about one type of one content."""

    times: object = None  # a span, or DELETED
    owner: str | None = None
    removed: frozenset = frozenset()  # their spans, while the owner is "ours"
    copy: object = None  # their spans, or ENDED

    def but(self, **changes):
        return Answers(**vars(self) | changes)

    @property
    def copied(self):
        return self.copy not in (None, ENDED) and self.owner != "ours"


@dataclass
class Stored:
    """What a backup would hold."""

    answers: dict = field(default_factory=dict)  # by file and type, as is the next
    undoing: dict = field(default_factory=dict)
    scanned: dict = field(default_factory=dict)  # the file, its found spans and the types that were off, by item id
    seen: dict = field(default_factory=dict)  # their spans, by item id and type
    off: set = field(default_factory=set)


class World:
    def __init__(self, rig, provider, seed):
        self.rig, self.library, self.random, self.log = rig, rig.library, random.Random(seed), []
        self.bridge, self.provider = rig.server.plugin(PluginKind.BRIDGE), rig.server.plugin(provider)
        self.stored, self.found, self.delay, self.off = Stored(), {}, 0, []
        rig.folder.mkdir()
        series = self.library.add_series("Harbour")
        self.episodes = [self.library.add_episode(series, 1, n, self.new_file(), runtime=1800) for n in (1, 2)]
        self.theirs = {(episode.number, kind): frozenset() for episode in self.episodes for kind in KINDS}

    # The model

    def answers(self, episode, kind):
        return self.stored.answers.get((episode.file, kind), Answers())

    def decide(self, episode, kind, **changes):
        self.stored.answers[episode.file, kind] = self.answers(episode, kind).but(**changes)

    def press(self, episode, kind, **changes):
        before = self.answers(episode, kind)
        self.stored.undoing[episode.file, kind] = {name: vars(before)[name] for name in changes}
        self.decide(episode, kind, **changes)
        if before.owner == "ours" != self.answers(episode, kind).owner:
            self.theirs[episode.number, kind] = before.removed

    def wanted(self, episode, kind):
        answers, found = self.answers(episode, kind), self.found[episode.file][kind]
        if self.theirs[episode.number, kind] or answers.times == DELETED:
            return set()
        if answers.times:
            return {answers.times}
        if kind in {*self.off, *self.stored.off}:
            return set()
        if answers.copied:
            return answers.copy
        return {(found[0] + self.delay * (kind is INTRO), found[1])} if found else set()

    def follow_providers(self):
        for episode, kind in self.places():
            answers, theirs = self.answers(episode, kind), self.theirs[episode.number, kind]
            if theirs and answers.owner == "ours":
                self.decide(episode, kind, removed=theirs)
                self.theirs[episode.number, kind] = frozenset()
            elif theirs and answers.copied:
                self.decide(episode, kind, copy=theirs)
            self.stored.seen[episode.id, kind] = self.theirs[episode.number, kind]

    def check(self):
        for episode, kind in self.places():
            where = f"episode {episode.number}, {kind}: {self.answers(episode, kind)}"
            assert self.served(episode, kind, ours=True) == sorted(self.wanted(episode, kind)), f"Ours of {where}"
            theirs = sorted(self.theirs[episode.number, kind])
            assert self.served(episode, kind, ours=False) == theirs, f"Theirs of {where}"
            kept = self.rig.state(episode).facts.decided.replaced.get(kind, ())
            assert set(kept) >= self.answers(episode, kind).removed, f"No decision holds theirs of {where}"

    # The admin

    async def do_edit(self, episode, kind):
        span = self.span(kind, 20)
        await self.rig.editor.edit(*await self.listed(episode), kind, [span])
        self.press(episode, kind, times=span)

    async def do_save_and_replace(self, episode, kind):
        if self.can_replace(episode, kind) and self.theirs[episode.number, kind]:
            span = self.span(kind, 20)
            await self.rig.editor.edit(*await self.listed(episode), kind, [span], replace=True)
            self.press(episode, kind, times=span, owner="ours", removed=frozenset())

    async def do_delete(self, episode, kind):
        await self.rig.editor.delete(*await self.listed(episode), kind)
        self.press(episode, kind, times=DELETED)

    async def do_revert(self, episode, kind):
        if self.answers(episode, kind).times:
            await self.rig.editor.revert(*await self.listed(episode), kind)
            self.press(episode, kind, times=None)

    async def do_keep_ours(self, episode, kind):
        answers, off = self.answers(episode, kind), kind in {*self.off, *self.stored.off}
        contested = self.theirs[episode.number, kind] or (answers.copied and not (answers.times or off))
        if contested and self.can_replace(episode, kind):
            await self.rig.editor.replace(*await self.listed(episode), kind)
            self.press(episode, kind, owner="ours", removed=frozenset())

    async def do_stop_replacing(self, episode, kind):
        if self.answers(episode, kind).owner == "ours":
            await self.rig.editor.undo_replace(*await self.listed(episode), kind)
            self.press(episode, kind, owner=None, removed=frozenset())

    async def do_keep_theirs(self, episode, kind):
        if (theirs := self.theirs[episode.number, kind]) and not self.answers(episode, kind).times:
            await self.rig.editor.keep_theirs(*await self.listed(episode), kind)
            self.press(episode, kind, owner="theirs", copy=theirs)

    async def do_undo(self, episode, kind):
        if before := self.stored.undoing.get((episode.file, kind)):
            await self.rig.editor.undo(*await self.listed(episode), kind)
            self.press(episode, kind, **before)
            del self.stored.undoing[episode.file, kind]

    async def do_adopt(self, *_):
        begin_adoption(self.rig.daemon)
        await self.rig.tick("adopt")
        for episode, kind in self.places():
            if theirs := self.theirs[episode.number, kind]:
                self.decide(episode, kind, copy=theirs)

    async def do_switch_the_series(self, episode, kind):
        turn_off = not self.stored.off and self.random.random() < 0.5
        for one in KINDS:
            SeriesActions(self.rig.daemon).turn((await self.listed(episode))[0], one, off=turn_off and one is kind)
        self.stored.off = {kind} if turn_off else set()

    async def do_save_settings(self, episode, kind):
        self.delay, self.off = self.random.choice([0, 3, 5]), self.random.choice([[], [], [], [kind]])
        base = {"data_dir": self.rig.settings.data_dir, "servers": self.rig.settings.servers}
        await self.rig.daemon.configure(Settings.model_validate(base | self.settings()))

    async def do_export(self, *_):
        self.export = exported(self.rig.store), deepcopy(self.stored)

    async def do_import(self, *_):
        """The file's choices win. A copy that is known here is never older than the file's."""
        text, then = self.export
        with self.rig.other_store() as other:
            import_text(other, text)
        await self.rig.daemon.watch.tick(self.rig.clock.now())
        self.stored.off |= then.off
        self.stored.undoing.clear()
        for episode, kind in self.places():
            old, now = then.answers.get((episode.file, kind), Answers()), self.answers(episode, kind)
            self.decide(episode, kind, times=old.times or now.times)
            if old.owner not in (None, now.owner):
                self.decide(episode, kind, owner=old.owner, removed=old.removed)
            if old.copy != ENDED and not now.copy:
                self.decide(episode, kind, copy=old.copy)

    async def do_back_up(self, *_):
        (path := self.rig.folder / "backup.db").unlink(missing_ok=True)
        backups.back_up(self.rig.settings.data_dir, path)
        self.backup = path, deepcopy(self.stored)

    async def do_restore(self, *_):
        await self.rig.stop()
        backups.restore(self.rig.settings.data_dir, self.backup[0], self.rig.clock.now())
        self.stored = deepcopy(self.backup[1])
        for episode, kind in self.places():
            if self.stored.seen.get((episode.id, kind)) and not self.theirs[episode.number, kind]:
                self.end_copy(episode, kind)
        await self.do_restart()

    async def do_restart(self, *_):
        await self.rig.start(lambda: Detector(self), **self.settings())
        self.rig.daemon.console_process = Detector(self)

    # The server, its plugins and its files

    async def do_provide(self, episode, kind):
        """The other provider finds a marker, or corrects its own."""
        if self.provider.active and self.only_the_provider_marks(episode, kind):
            self.forget(episode, kind)
            self.provider.analyse(episode, kind, *self.span(kind, 10))
            self.note_theirs(episode)

    async def do_retract(self, episode, kind):
        if self.provider.active and self.theirs[episode.number, kind] and self.only_the_provider_marks(episode, kind):
            self.forget(episode, kind)
            self.note_theirs(episode)
            self.end_copy(episode, kind)

    async def do_move_over(self, episode, kind):
        """As the manual says: copy the provider's markers, and then remove the provider."""
        await self.do_change_plugins(change="both")
        await self.finish()
        for one in KINDS:
            await self.do_provide(episode, one)
        await self.finish()
        await self.do_adopt()
        await self.do_change_plugins(change="no provider")

    async def do_change_plugins(self, *_, change=""):
        """At least one of the two takes markers."""
        choices = ["both", "both", "no provider", "no bridge", *["bridge off"] * (not self.is_old)]
        self.log.append(change := change or self.random.choice(choices))
        self.provider.active, self.bridge.active = change != "no provider", change != "no bridge"
        self.library.disabled_providers["Shows"] = [self.bridge.name] * (change == "bridge off")
        for episode in self.episodes:
            self.library.restore_markers(episode)
            self.note_theirs(episode, saved=False)

    async def do_refresh_metadata(self, episode, kind):
        """Every marker is hidden until the plugins have run again."""
        self.library.wipe_markers(episode)
        await self.settle()
        self.library.restore_markers(episode)
        self.library.touch(episode)

    async def do_rename(self, episode, kind):
        self.library.rename(episode, f"{episode.series.path}/{len(self.log)}.mkv")
        self.note_theirs(episode)

    async def do_detect_otherwise(self, episode, kind):
        self.found[episode.file] = self.found[episode.file] | {kind: self.random.choice([None, self.span(kind, 30)])}

    async def do_upgrade(self, episode, kind):
        """Another cut, which no decision fits. Only a replacement would follow it."""
        if all(self.answers(episode, one).owner != "ours" for one in KINDS):
            self.library.replace_file(episode, self.new_file(), runtime=episode.runtime + 2)
            self.note_theirs(episode)
            await self.rig.tick("poll", "feed", "changes", after=60)  # with no worker, which would scan the new file
            assert not any(self.served(episode, one, ours=True) for one in KINDS)
            await self.finish()
            await self.do_back_up()
            await self.do_export()

    # Running

    async def run(self):
        await self.do_restart()
        await self.finish()
        await self.do_back_up()
        await self.do_export()
        actions = [name for name in dir(self) if name.startswith("do_")]
        actions += ["do_provide"] * 3 + ["do_change_plugins", "do_restore", "do_keep_ours", "do_undo"] * 2
        actions += ["do_delete", "do_edit", "do_import", "do_move_over"]
        for action in self.random.sample(actions, len(actions)):  # so that every run has every action
            episode, kind = self.random.choice(self.places())
            failing = self.random.random() < 0.15 and action not in ("do_upgrade", "do_move_over")
            self.log.append(f"{action} {episode.number} {kind}{' while writes fail' * failing}")
            if failing:
                self.rig.faults.add(Fault.SERVER_ERROR, on="writes")
            await getattr(self, action)(episode, kind)
            if failing:
                await self.settle()
                self.rig.faults.clear()
            await self.finish()

    async def finish(self):
        """Only what has never been scanned as it is now is scanned, since a scan publishes too."""
        await self.settle()
        for episode in self.episodes:
            now = episode.file, self.found[episode.file], {*self.off, *self.stored.off}
            file, found, off = self.stored.scanned.get(episode.id, (None, None, None))
            if (file, found) != now[:2] or off - now[2]:
                self.rig.admin.scan_now(*await self.listed(episode))
                await self.settle()
                self.stored.scanned[episode.id] = now
        self.follow_providers()
        self.check()

    async def settle(self):
        await self.rig.tick("poll", "refresh", "feed", "changes", after=2 * HOUR)
        await self.rig.work()

    def settings(self):
        publish, demand = {"start_delay_seconds": {"intro": self.delay}}, {"lookahead": 0, "arrivals_per_day": 0}
        return {"publish": publish, "demand": demand, "types": {"off": self.off}}

    def places(self):
        return [(episode, kind) for episode in self.episodes for kind in KINDS]

    def span(self, kind, earliest):
        start = earliest + self.random.randrange(5) + 1600 * (kind is CREDITS)
        return start, start + 60

    def new_file(self):
        (path := self.rig.folder / f"{len(self.found)}.mkv").write_bytes(self.random.randbytes(1000 + len(self.found)))
        self.found[path] = {kind: self.span(kind, 30) for kind in KINDS}
        return path

    async def listed(self, episode):
        return await self.rig.admin.find("den", episode.id)

    @property
    def is_old(self):
        return self.library.dialect is Dialect.JELLYFIN_10_11

    def served(self, episode, kind, ours):
        rows = (row for row in self.library.served_segments(episode) if MARKER_TYPES[row.type] == kind)
        return sorted((round(row.start / 1e7), round(row.end / 1e7)) for row in rows if is_ours(row) == ours)

    def note_theirs(self, episode, saved=True):
        """What the world has just done, before the daemon can answer it."""
        if saved:
            self.library.touch(episode)
        for kind in KINDS:
            self.theirs[episode.number, kind] = frozenset(self.served(episode, kind, ours=False))

    def end_copy(self, episode, kind):
        if self.provider.active and self.answers(episode, kind).copied:
            self.decide(episode, kind, copy=ENDED)

    def forget(self, episode, kind):
        rows = self.provider.stored.get(episode.id, [])
        rows[:] = [row for row in rows if MARKER_TYPES[row.type] != kind or is_ours(row)]
        self.provider.publish(episode)

    def can_replace(self, episode, kind):
        return self.provider.active or not self.theirs[episode.number, kind]

    def only_the_provider_marks(self, episode, kind):
        rows = (row for row in self.library.served_segments(episode) if MARKER_TYPES[row.type] == kind)
        return all(row.provider == self.provider.name or is_ours(row) for row in rows)


def is_ours(row):
    return read_marker(INTRO, row.start, row.end, 0).stamped


class Detector(ScriptedScanner):
    def __init__(self, world):
        super().__init__()
        self.world = world

    async def identify(self, location, meter):
        return (await asyncio.to_thread(identify, location, meter))[0]

    async def scan(self, request, meter, patience):
        episode = next(one for one in self.world.episodes if one.size == request.location.size)
        found = self.world.found[episode.file]
        segments = (make(*found[kind]) for kind, make in ((INTRO, intro), (CREDITS, credits)) if found[kind])
        types = tuple(part for part in result_with(*segments).types if part.type in request.wanted)
        return Detection(await self.identify(request.location, meter), episode.runtime, types)


@pytest.mark.parametrize("seed", range(SEEDS))
async def test_players_get_what_is_wanted_and_nothing_else(rigged, seed):
    dialect, provider = SERVERS[seed % 2]
    world = World(rigged(dialect, (PluginKind.BRIDGE, provider)), provider, seed)
    try:
        await world.run()
    except Exception as error:
        error.add_note("\n".join(world.log))
        raise
