"""The one function that reads a file's markers from its server, and from the plugins' own stores."""

from collections.abc import Sequence
from dataclasses import replace

from sidecar.catalog.matching import same
from sidecar.catalog.neighbours import overlap
from sidecar.model import Marker, MediaFile
from sidecar.publish.routes.route import Route
from sidecar.servers.server import MediaServer


async def read_markers(
    server: MediaServer, routes: Sequence[Route], file: MediaFile, before: Sequence[Marker], thorough: bool
) -> tuple[list[Marker], list[str]]:
    """Gives the markers, and the names of the plugins that said what they hold. Raises ServerError.

    Unless it is `thorough`, the plugins are asked only if the server's list differs from `before`.
    """
    rows, asked = await server.markers(file), list[str]()
    unchanged = len(rows) == len(before) and all(map(_is_row, rows, before)) and not any(one.hidden for one in before)
    if unchanged and not thorough:
        return list(before), asked
    for route in routes:
        if (held := await route.holds(file)) is not None:
            asked.append(route.ability.name)
            for marker in held:
                _attribute(rows, replace(marker, holder=route.ability.name))
    return _with_history(rows, before, asked), asked


def _attribute(rows: list[Marker], held: Marker) -> None:
    """Names the holder of a served row, or adds a hidden one. A plugin may shift its findings as it serves them."""
    free = [row for row in rows if not row.holder and (row.type, row.stamped) == (held.type, held.stamped)]
    if match := max(
        (row for row in free if same(row, held) or overlap(row, held)), key=lambda row: same(row, held), default=None
    ):
        rows[rows.index(match)] = replace(match, holder=held.holder)
    else:
        rows.append(replace(held, hidden=True))


def _with_history(rows: list[Marker], before: Sequence[Marker], asked: Sequence[str]) -> list[Marker]:
    """Adds what only an earlier read can say: the holder of a row whose plugin is silent, and what needs a stamp."""
    for old in before:
        for place, row in enumerate(rows):
            if (
                old.needs_stamp
                and not row.stamped
                and same(row, old)
                and (row.holder == old.holder or row.id == old.id)
            ):
                rows[place] = replace(row, stamped=True, needs_stamp=True, holder=row.holder or old.holder)
                break
            if not row.holder and old.holder not in ("", *asked) and _is_row(row, old):
                rows[place] = replace(row, holder=old.holder)
                break
        else:
            if old.needs_stamp and old.holder not in asked and old.id:  # its plugin may return, and show it again
                rows.append(replace(old, hidden=True))
    return rows


def _is_row(row: Marker, old: Marker) -> bool:
    return (row.id, row.stamped) == (old.id, old.stamped) and same(row, old)
