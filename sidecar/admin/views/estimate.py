"""What preparing a server's first plays will read, for an admin who has yet to agree to it."""

from sidecar.demand.allowance import FILM_BYTES, SERIES_BYTES
from sidecar.model import Library
from sidecar.servers.server import MediaServer


async def first_play_bytes(server: MediaServer) -> dict[Library, int]:
    """By library. It only counts titles, and touches no file. Raises ServerError."""
    return {
        library: FILM_BYTES * await server.count("Movie", library)
        + SERIES_BYTES * await server.count("Series", library)
        for library in await server.libraries()
    }
