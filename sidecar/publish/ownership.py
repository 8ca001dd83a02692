"""Which of a server's markers are ours. Servers do not say who wrote one."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from sidecar.model import Marker, Segment
from sidecar.publish.routes.route import TOLERANCE, same


def split_by_owner(
    served: Sequence[Marker], recorded: Sequence[Marker], by_id: bool
) -> tuple[list[Marker], list[Marker], list[Marker]]:
    """Ours that are shown, ours that are hidden, and the rest. Where row ids can change, times decide."""
    shown, hidden, foreign = [], [], list(served)
    for ours in recorded:
        # An intro without its end is a write of ours that was cut short.
        matches = [row for row in foreign if same(row, ours) or same(row, replace(ours, end=None))]
        if matches := [row for row in matches if not by_id or ours.id in ("", row.id)]:
            match = max(matches, key=lambda row: row.id == ours.id)
            foreign.remove(match)
            shown.append(match)
        else:
            hidden.append(ours)
    return shown, hidden, foreign


def written_from(segments: Sequence[Segment], served: Sequence[Marker]) -> list[Marker]:
    """The markers whose times come from these segments, for when the record of what we wrote is lost."""

    def is_ours(marker: Marker) -> bool:
        own = [segment for segment in segments if segment.type is marker.type]
        starts = _among(marker.start, (segment.start for segment in own))
        ends = _among(marker.end, (segment.end for segment in own))
        # One edge may have been trimmed to a neighbour's.
        trimmed_start = _among(marker.start, (other.end for other in served))
        trimmed_end = _among(marker.end, (other.start for other in served))
        return (starts and (ends or trimmed_end or marker.end is None)) or (ends and trimmed_start)

    return list(filter(is_ours, served))


def _among(moment: float | None, others: Iterable[float | None]) -> bool:
    return moment is not None and any(other is not None and abs(moment - other) <= TOLERANCE for other in others)
