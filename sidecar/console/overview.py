"""What the daemon is doing now."""

from sidecar.app import Daemon
from sidecar.console.shapes import Entry, Health, Queue, ScanReport, ServerHealth
from sidecar.queue import rank


def health(daemon: Daemon) -> Health:
    servers = [ServerHealth(name, line.link.up, line.coverage.doubt) for name, line in daemon.pipelines.items()]
    problem = daemon.store.database.problem
    well = not problem and all(server.up and not server.coverage_doubt for server in servers)
    return Health("ok" if well else "degraded", problem, servers)


def queue(daemon: Daemon) -> Queue:
    settling = sorted((entry for line in daemon.pipelines.values() for entry in line.planner.settling()), key=rank)
    lists = (daemon.queue.waiting(), daemon.queue.in_flight(), settling)
    return Queue(daemon.queue.limit, *([Entry.of(entry) for entry in entries] for entries in lists))


def recent_scans(daemon: Daemon, limit: int, before: int | None = None) -> list[ScanReport]:
    scans = daemon.store.scans.recent(limit, before)
    return [
        ScanReport.of(scan, record.item.id, record.item.title)
        for scan in scans
        if (record := daemon.store.files.get(scan.key))
    ]
