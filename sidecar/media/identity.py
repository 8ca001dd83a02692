"""A cheap fingerprint of a file's content. The daemon imports this, so it must not import a decoder."""

import hashlib

from sidecar.media.location import Location
from sidecar.media.meter import Cost, Meter
from sidecar.media.source import PAGE, Budget, Source

BLOCK = 65_536


def content_hash(source: Source) -> str:
    """SHA-256 of the size in decimal, a newline, the first block and the last. Stored: never change it."""
    head, tail = source.read(0, BLOCK), source.read(max(0, source.size - BLOCK), BLOCK)
    return hashlib.sha256(b"%d\n" % source.size + head + tail).hexdigest()


def identify(location: Location, meter: Meter | None = None) -> tuple[str, Cost]:
    """The hash that a scan of this file would report. Raises `MediaUnavailable`."""
    with Source(location, Budget(2 * BLOCK + PAGE, meter or Meter())) as source:
        return content_hash(source), Cost(source.bytes_read, source.requests)
