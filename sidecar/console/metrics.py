"""Prometheus metrics, read from the daemon's own counters at each scrape."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from prometheus_client import disable_created_metrics
from prometheus_client.core import CounterMetricFamily as Counter
from prometheus_client.core import GaugeMetricFamily as Gauge
from prometheus_client.core import Metric
from prometheus_client.registry import Collector

from sidecar.admin.views.overview import health
from sidecar.app import Daemon
from sidecar.health.problems import Kind
from sidecar.model import Outcome
from sidecar.runtime.activity import Cause

CONTENT_TYPE = "text/plain; version=0.0.4"

disable_created_metrics()  # type: ignore[no-untyped-call]


@dataclass
class Figures(Collector):
    daemon: Daemon

    def collect(self) -> Iterator[Metric]:
        queue, activity, now = self.daemon.queue, self.daemon.activity, health(self.daemon)
        servers, problems = now.servers, {kind.value: sum(one.kind is kind for one in now.problems) for kind in Kind}
        yield _by("kind", Gauge, "sidecar_problems", "Problems on the health list.", problems)
        yield Gauge("sidecar_queue_depth", "Files waiting in the queue.", len(queue.waiting()))
        yield Gauge("sidecar_scans_in_flight", "Files being scanned.", len(queue.in_flight()))
        yield Counter("sidecar_read_bytes", "Bytes of video read.", activity.bytes_read)

        discards = {cause.value: activity.discards[cause] for cause in Cause}
        yield _by("cause", Counter, "sidecar_discards", "Candidates that were dropped or refused.", discards)
        scans = {outcome.value: activity.scans[outcome] for outcome in Outcome}
        yield _by("outcome", Counter, "sidecar_scans", "Completed scans.", scans)
        playbacks = {"true": activity.playbacks[True], "false": activity.playbacks[False]}
        yield _by(
            "ready", Counter, "sidecar_playbacks", "Playbacks, by whether they were ready before play.", playbacks
        )
        failures = {server.name: activity.publish_failures[server.name] for server in servers}
        yield _by("server", Counter, "sidecar_publish_failures", "Failed attempts to publish.", failures)
        up = {server.name: server.up for server in servers}
        yield _by("server", Gauge, "sidecar_server_up", "Whether the server answers.", up)
        doubted = {server.name: bool(server.coverage_doubt) for server in servers}
        yield _by("server", Gauge, "sidecar_coverage_doubt", "Whether a change may have been missed.", doubted)
        yield from activity.scan_seconds.collect()


def _by(label: str, kind: type[Counter | Gauge], name: str, meaning: str, values: Mapping[str, float]) -> Metric:
    family = kind(name, meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
