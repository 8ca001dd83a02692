"""Scans that read nothing, for tests of what is chosen."""

from sidecar.model import Method, Scan
from tests.rig import result_with

BYTES = 2_000_000


def scan_all(rig, most=1000):
    """Stores an empty result for the head of the queue until nothing waits. Returns the items' ids, in order."""
    done = []
    while len(done) < most and rig.daemon.queue.waiting():
        with rig.daemon.queue.claim() as entry:
            item, file = entry.item, entry.file
            result = result_with(content_hash=file.key.source_id, duration=file.signature.runtime)
            scan = Scan(file.key, file.signature, result, Method.FULL, entry.reason, rig.clock.now(), 1.0, BYTES, 20)
            rig.daemon.catalog.take_scan(item, file, scan)
            rig.pipeline.admission.disks.was_read(file.key)
        rig.pipeline.pending.offer()
        done.append(item.id)
    return done
