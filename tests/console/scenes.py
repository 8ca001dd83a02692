"""States of the daemon that several tests need."""

from dataclasses import replace

from sidecar.model import SegmentType

PAGE = {"Accept": "text/html"}
TOKEN = "correct-horse-battery"
BEARER = {"Authorization": f"Bearer {TOKEN}"}


def api(item, tail=""):
    return f"/api/items/den/{item.id}{tail}"


async def scanned(rig, item, outcome, note):
    """Stores a scan that marked nothing, for this reason."""
    await rig.found(item)
    record = rig.store.files.get(rig.key(item))
    finding = replace(record.scan.finding, outcome=outcome, notes=((SegmentType.CREDITS, note),))
    rig.store.scans.add(record.item, record.file, replace(record.scan, finding=finding))


async def take_down(rig):
    rig.server.starting = True
    await rig.tick("poll")
    assert not rig.pipeline.link.up


def every_page(episode):
    return [
        "/",
        "/library",
        f"/library?q={episode.series.name[:2]}",
        "/library?filter=unsure",
        f"/series/den/{episode.series.id}",
        f"/items/den/{episode.id}",
        "/doctor",
    ]
