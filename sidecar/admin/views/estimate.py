"""What preparing a server's first plays will read, for an admin who has yet to agree to it."""

from sidecar.config.settings import MEGABYTE
from sidecar.model import Library
from sidecar.servers.server import MediaServer

# Means of the month's replay in docs/figures.md, whose files are 1080p at 6 Mbit/s.
FILM_BYTES, SERIES_BYTES = 11 * MEGABYTE, 55 * MEGABYTE


async def first_play_bytes(server: MediaServer) -> dict[Library, int]:
    """By library. It only counts titles, and touches no file. Raises ServerError."""
    return {
        library: FILM_BYTES * await server.count("Movie", library)
        + SERIES_BYTES * await server.count("Series", library)
        for library in await server.libraries()
    }
