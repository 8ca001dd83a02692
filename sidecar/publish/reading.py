"""The one function that reads a file's markers from its server, and from the plugins' own stores."""

from collections.abc import Sequence
from dataclasses import replace

from sidecar.catalog.matching import alike, same, without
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
        unstamped = any(one.needs_stamp and one.holder == route.ability.name for one in before)
        if (held := await (route.may_have_written if unstamped else route.holds)(file)) is not None:
            asked.append(route.ability.name)
            for marker in held:
                _attribute(rows, replace(marker, holder=route.ability.name), before)
    rows = _with_history(rows, before, asked)
    # A plugin that is away may return, and show a marker that still needs its stamp.
    present = {route.ability.name for route in routes}
    away = [one for one in before if one.needs_stamp and one.id and one.holder not in present]
    return rows + [replace(one, hidden=True) for one in without(away, [row for row in rows if row.needs_stamp])], asked


def _attribute(rows: list[Marker], held: Marker, before: Sequence[Marker]) -> None:
    """Names the holder of a served row, or adds a hidden one. A plugin may shift its findings as it serves them."""
    free = [row for row in rows if not row.holder and (row.type, row.stamped) == (held.type, held.stamped)]
    ids = {held.id, *(old.id for old in before if old.holder == held.holder)}  # they tell two equal rows apart
    near = (row for row in free if same(row, held) or overlap(row, held))
    if match := max(near, key=lambda row: (same(row, held), row.id in ids), default=None):
        rows[rows.index(match)] = replace(match, holder=held.holder)
    else:
        rows.append(replace(held, hidden=True))


def _with_history(rows: list[Marker], before: Sequence[Marker], asked: Sequence[str]) -> list[Marker]:
    """Adds what only an earlier read can say: the holder of a row whose plugin is silent, and what needs a stamp."""
    for old in before:
        if old.needs_stamp:
            plain = replace(old, stamped=False)
            if old.holder in asked:
                equal = [row for row in rows if row.holder == old.holder and alike([row], [plain])]
            else:  # a row that was someone else's before is counted out first
                equal = [row for row in rows if _is_row(row, plain)][sum(_is_row(one, plain) for one in before) :]
            for row in equal[:1]:
                rows[rows.index(row)] = replace(row, stamped=True, needs_stamp=True, holder=old.holder)
        elif old.holder not in ("", *asked):
            for row in [row for row in rows if not row.holder and _is_row(row, old)][:1]:
                rows[rows.index(row)] = replace(row, holder=old.holder)
    return rows


def _is_row(row: Marker, old: Marker) -> bool:
    return (row.id, row.stamped) == (old.id, old.stamped) and same(row, old)
