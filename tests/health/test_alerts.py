"""Alerts, sent by the real Apprise to receivers on loopback."""

import asyncio
import json
import threading
from contextlib import contextmanager

import pytest

from sidecar.config.loading import Sources
from sidecar.config.settings import Settings
from sidecar.health import alerts, delivery
from sidecar.health.alerts import Alerts
from sidecar.health.problems import HealthProblem, Kind
from sidecar.health.reads import read_sample
from sidecar.health.week import WEEK, WeekCounter
from sidecar.host import Host
from sidecar.runtime.activity import Activity
from sidecar.runtime.clock import DAY
from tests.faults.test_data_folder import read_only
from tests.health.receiver import Receiver
from tests.rig import FakeClock, ScriptedScanner, until
from tests.standin import Fault, PluginKind

ROUND = ("poll", "probe", "changes", "reconcile")


@pytest.fixture
def receiver():
    with Receiver() as receiver:
        yield receiver


async def start(rig, *receivers, **notify):
    await rig.start(ScriptedScanner, notify={"urls": [one.address for one in receivers], **notify})
    rig.host = Host(rig.daemon, Sources.of(rig.settings))
    return rig


async def run_for(rig, seconds, step=120):
    for _ in range(seconds // step):
        await rig.tick(*ROUND, after=step)
        await rig.work()
        for job in (rig.daemon.watch, rig.host.alerting):
            await job.tick(rig.clock.now())


@pytest.fixture
def in_a_thread(monkeypatch):
    """Saves starting a process for each message."""

    async def deliver(messages):
        causes = {to: await asyncio.to_thread(delivery.send, to, message) for to, message in messages.items()}
        return {to: cause for to, cause in causes.items() if cause}

    monkeypatch.setattr(alerts, "deliver", deliver)


@pytest.fixture
def real_reads(monkeypatch):
    scan = ScriptedScanner.scan

    async def scan_after_a_real_read(self, request, meter, patience):
        await asyncio.to_thread(read_sample, request.location)
        return await scan(self, request, meter, patience)

    monkeypatch.setattr(ScriptedScanner, "scan", scan_after_a_real_read)


async def test_each_breakage_gives_one_alert_and_one_recovery(rigged, receiver, in_a_thread, real_reads, events):
    rig = await start(rigged(), receiver)

    @contextmanager
    def no_plugin():
        rig.server.plugin(PluginKind.BRIDGE).active = False
        yield
        rig.server.plugin(PluginKind.BRIDGE).active = True

    @contextmanager
    def fault(*arguments):
        rig.faults.add(*arguments)
        yield
        rig.faults.clear()

    breakages = [
        (no_plugin(), "No marker plugin (den)", "Enable it"),
        (fault(Fault.UNAUTHORIZED), "Key refused (den)", "Create a new key"),
        (fault(Fault.SERVER_ERROR, "media"), "Reads are failing (den)", "mounted"),
        (read_only(rig.store), "Cannot save", "writable"),
    ]
    await run_for(rig, 840)
    for size, (breakage, title, fix) in enumerate(breakages, 1):
        (video := rig.folder / f"{size}.mkv").write_bytes(b"v" * 1000 * size)
        viewer = rig.audience.connect("ann")
        viewer.play(rig.library.add_film(f"Film {size}", video, runtime=1800))
        with breakage:
            await run_for(rig, 480)
            assert receiver.titles == []
            await run_for(rig, 1440)
            assert receiver.titles == [title] and fix in receiver.messages[0]["message"].partition("Fix:")[2]
        viewer.stop()
        await run_for(rig, 1440)
        assert receiver.titles == [title, f"resolved: {title}"]
        receiver.messages.clear()
    assert "s3cret" not in str(events())


async def test_a_restart_repeats_no_alert_and_loses_no_recovery(rigged, receiver):
    rig = await start(rigged(plugins=()), receiver)
    await run_for(rig, 840)
    await run_for(await start(rig, receiver), 840)
    rig.server.install(PluginKind.BRIDGE)
    await run_for(await start(rig, receiver), 360)
    assert receiver.titles == ["No marker plugin (den)", "resolved: No marker plugin (den)"]


async def test_a_slow_or_failing_receiver_holds_up_no_other_and_is_tried_again(rigged, receiver, events):
    with Receiver() as bad:
        rig = await start(rigged(plugins=()), bad, receiver, after_seconds=1)
        await run_for(rig, 120)
        bad.status = 500
        bad.may_answer.clear()
        rig.clock.advance(5)
        sending = asyncio.create_task(rig.host.alerting.tick(rig.clock.now()))
        await until(lambda: bad.asked.is_set() and receiver.messages)
        assert await rig.tick("poll") != {"failed": 1} and not sending.done()
        bad.may_answer.set()
        await sending
        bad.status = 200
        await run_for(rig, 240)
        assert bad.titles == receiver.titles == ["No marker plugin (den)"]
    assert [(line["to"], line["cause"]) for line in events("alert_failed")] == [
        ("Address 1 (json)", "it answered with HTTP status 500")
    ]


async def test_a_restart_while_a_disk_is_missing_does_not_end_the_problem(rigged, receiver, in_a_thread, real_reads):
    rig = await start(rigged(), receiver)
    (video := rig.folder / "film.mkv").write_bytes(b"v" * 1000)
    viewer = rig.audience.connect("ann")
    viewer.play(rig.library.add_film("Film", video, runtime=1800))
    rig.faults.add(Fault.SERVER_ERROR, "media")
    await run_for(rig, 1200)
    viewer.stop()

    await start(rig, receiver)
    rig.daemon.activity.bytes_read += 1  # another disk can be read
    for _ in range(10):  # nothing is scanned, so nothing meets the failure anew
        await rig.tick(*ROUND, after=120)
        for job in (rig.daemon.watch, rig.host.alerting):
            await job.tick(rig.clock.now())
    assert receiver.titles == ["Reads are failing (den)"]

    rig.faults.clear()
    await run_for(rig, 1440)
    assert receiver.titles[1:] == ["resolved: Reads are failing (den)"]


def test_a_receiver_that_answers_after_five_seconds_has_taken_the_message(receiver):
    receiver.may_answer.clear()
    threading.Timer(5, receiver.may_answer.set).start()
    assert delivery.send(receiver.address, delivery.Message("Title", "Body")) == ""


def test_a_failure_is_named_without_the_address(receiver):
    message = delivery.Message("Title", "Exception: error=404")
    receiver.may_answer.clear()
    assert delivery.send(f"{receiver.address}?rto=0.1", message) == "it did not answer in time"
    with Receiver() as gone:
        pass
    assert delivery.send(gone.address, message) == "it refused the connection"


class Deciding:
    """Alerts on a health list that the test writes."""

    def __init__(self, folder):
        self.folder, self.clock, self.arrived, self.away, self.starts = folder, FakeClock(), [], False, {}
        self.restart()

    def restart(self, server="den"):
        self.server, self.activity, self.starts = server, Activity(self.clock), {}
        self.settings = Settings(
            servers=[{"name": server, "url": "http://127.0.0.1/never-asked", "api_key": "k"}],
            notify={"urls": ["json://127.0.0.1/s3cret"], "weekly_summary": True},
        )
        self.alerts = Alerts(self.folder, self.clock, WeekCounter(self.activity, lambda: "3"))

    async def deliver(self, messages):
        self.arrived += [] if self.away else messages.values()
        return dict.fromkeys(messages if self.away else [], "it is away")

    async def run(self, minutes, *kinds, step=60):
        for _ in range(minutes):
            self.starts = {kind: self.starts.get(kind, self.clock.now()) for kind in kinds}
            self.clock.advance(step)
            problems = [HealthProblem(kind, self.server, "Cause.", "Fix.", self.starts[kind]) for kind in kinds]
            self.alerts.observe(problems, {}, self.settings, self.clock.now())
            await self.alerts.send(["json://127.0.0.1/s3cret"])

    @property
    def titles(self):
        return [message.title.removeprefix("sidecar: ") for message in self.arrived]


@pytest.fixture
def deciding(tmp_path, monkeypatch):
    monkeypatch.setattr("os.fsync", lambda _: None)
    monkeypatch.setattr(alerts, "deliver", (deciding := Deciding(tmp_path)).deliver)
    return deciding


@pytest.mark.parametrize(
    ("broken", "well", "alerted"), [(5, 30, 0), (9, 1, 1), (5, 1, 1), (11, 2, 2), (15, 15, 2), (60, 60, 3)]
)
async def test_a_problem_that_flaps_for_days_is_told_and_does_not_flood(deciding, broken, well, alerted):
    for _ in range(2 * 24 * 60 // (broken + well)):
        await deciding.run(broken, Kind.SERVER_DOWN)
        await deciding.run(well)
    await deciding.run(2, step=DAY)
    assert [message.tone for message in deciding.arrived] == ["failure", "success"] * alerted


async def test_a_failed_delivery_and_a_restart_lose_no_alert(deciding, tmp_path):
    deciding.away = True
    await deciding.run(11, Kind.SERVER_DOWN)
    deciding.restart()
    deciding.away = False
    await deciding.run(30, Kind.SERVER_DOWN)
    assert deciding.titles == ["Server down (den)"]
    assert "s3cret" not in (tmp_path / "alerts.json").read_text()


async def test_a_receiver_that_was_away_hears_of_an_outage_that_has_ended(deciding):
    deciding.away = True
    await deciding.run(60, Kind.SERVER_DOWN)
    await deciding.run(240)
    deciding.away = False
    await deciding.run(120)
    assert [message.body for message in deciding.arrived] == [
        "An alert could not reach you: Cause.\nThat problem has ended. All is well."
    ]


async def test_renaming_a_server_in_an_outage_sends_nothing(deciding):
    await deciding.run(20, Kind.SERVER_DOWN)
    deciding.restart(server="attic")
    await deciding.run(20, Kind.SERVER_DOWN)
    await deciding.run(5)
    assert deciding.titles == ["Server down (den)", "resolved: Server down (attic)"]


async def test_an_outage_does_not_end_the_servers_other_problems(deciding):
    for kind in (Kind.NO_PLUGIN, Kind.SERVER_DOWN, Kind.NO_PLUGIN):
        await deciding.run(60, kind)
    assert deciding.titles == ["No marker plugin (den)", "Server down (den)", "resolved: Server down (den)"]


async def test_what_release_0_3_told_is_not_told_again(deciding, tmp_path):
    told = [
        {"kind": kind, "server": "den", "returns": 0, "absent_since": None, "end_told": kind == "key_refused"}
        for kind in ("no_plugin", "key_refused", "reads_fail")
    ]
    week = {"began": deciding.clock.now(), "playbacks": 7, "ready": 5, "bytes_read": 0}
    (tmp_path / "alerts.json").write_text(json.dumps({"told": told, "week": week}))
    deciding.restart()
    await deciding.run(20, Kind.NO_PLUGIN)
    await deciding.run(5)
    await deciding.run(1, step=WEEK)
    assert deciding.titles == ["resolved: No marker plugin (den)", "the last week"]
    assert "One other problem" in deciding.arrived[0].body and "Playbacks: 7" in deciding.arrived[1].body


async def test_the_weekly_summary_counts_across_a_restart(deciding):
    await deciding.run(1, step=0)
    for ready in (True, False):
        deciding.activity.playbacks[ready] += 1
        deciding.activity.bytes_read += 21_000_000
        deciding.alerts.close()
        deciding.restart()
    await deciding.run(1, step=WEEK - 1)
    assert deciding.arrived == []
    await deciding.run(1, step=1)
    await deciding.run(1, step=WEEK)
    first, second = (message.body for message in deciding.arrived)
    assert first == "Playbacks: 2\nReady before play: 1\nVideo read: 42 MB\nFiles that need attention: 3"
    assert "Playbacks: 0" in second
