"""What `sidecar run` adds to the daemon: saving settings, alerts and the speech model's download."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from sidecar.app import Daemon
from sidecar.catalog.state import Filter
from sidecar.config.loading import Sources
from sidecar.config.saved import Saved, write_saved
from sidecar.health.alerts import Alerts
from sidecar.health.speech_model import SpeechModelWatch
from sidecar.health.week import WeekCounter
from sidecar.media.errors import MediaUnavailable
from sidecar.runtime.jobs import Counters, Job
from sidecar.servers.errors import ServerError
from sidecar.store.database import StoreError

ALERT_SECONDS = 5.0
UNREAD_KEPT = 20  # of a server's files that cannot be read, to try again after a restart


class Host:
    """Nothing runs until `start`. Tests leave it stopped, and tick its job by hand."""

    def __init__(self, daemon: Daemon, sources: Sources, watches: Sequence[SpeechModelWatch] = ()) -> None:
        self.daemon, self.sources, self._watches = daemon, sources, watches
        self.changing = asyncio.Lock()  # held from reading the saved settings until the new ones are in effect
        self.leaving: asyncio.Task[list[str]] | None = None  # gives its problems
        week = WeekCounter(daemon.activity, self._needing_attention)
        self._alerts = Alerts(daemon.settings.data_dir, daemon.clock, week)
        self.alerting = Job("alerts", "", self._alert, daemon.clock, ALERT_SECONDS)

    def start(self) -> None:
        for watch in self._watches:
            watch.start(self.daemon.settings)
        self.daemon.watches += self._watches
        self.daemon.start()
        self.alerting.start()

    async def stop(self) -> None:
        if self.leaving and self.leaving.cancel():
            await asyncio.wait([self.leaving])
        await asyncio.gather(self.daemon.stop(), self.alerting.stop(), *(watch.stop() for watch in self._watches))
        self._alerts.close()

    async def apply(self, saved: Saved) -> None:
        """Saves these settings and runs on them. If they are wrong or cannot be saved, nothing changes."""
        settings = self.sources.settings(saved)
        write_saved(settings.data_dir, saved)
        if self.daemon.started and settings.scan.weights_dir != self.daemon.settings.scan.weights_dir:
            for watch in self._watches:
                await watch.stop()
                watch.start(settings)
        await self.daemon.configure(settings)

    async def _alert(self, now: float) -> Counters:
        await self._recall_failed_reads()
        daemon = self.daemon
        unread = {
            name: sorted((one.item.id, key.source_id) for key, one in pipeline.watch.reads.files.items())[:UNREAD_KEPT]
            for name, pipeline in daemon.pipelines.items()
        }
        self._alerts.observe(daemon.health.problems(), unread, daemon.settings, now)
        return {"messages": await self._alerts.send(daemon.settings.notify.addresses)}

    async def _recall_failed_reads(self) -> None:
        """Lists them again, so that only a probe that reads the files ends the problem."""
        for trouble in self._alerts.forgotten_reads():
            if pipeline := self.daemon.pipelines.get(trouble.server):
                with suppress(ServerError):
                    items = await pipeline.link.server.look_up([item_id for item_id, _ in trouble.unread])
                    for item_id, source_id in trouble.unread:
                        if (item := items.get(item_id)) and (file := item.file(source_id)):
                            pipeline.watch.reads.failed(item, file, MediaUnavailable("the last read failed"))
                    trouble.seen = True

    def _needing_attention(self) -> str:
        try:
            return str(self.daemon.catalog.browse.count(Filter.ATTENTION))
        except StoreError:
            return "not known"
