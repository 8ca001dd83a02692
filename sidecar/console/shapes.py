"""The JSON API's replies. Every field is public and stays. Times are seconds; dates are seconds since 1970, UTC."""

from dataclasses import dataclass
from typing import Literal, Self

from sidecar.model import Candidate, Method, Outcome, Reason, Scan, Segment, SegmentType


@dataclass(frozen=True)
class Entry:
    server: str
    item_id: str
    source_id: str
    title: str
    priority: int
    reason: Reason
    user_count: int
    last_viewed: float

    @classmethod
    def of(cls, entry: Candidate) -> Self:
        server, source_id = entry.key
        return cls(
            *(server, entry.item.id, source_id, entry.item.title),
            *(entry.priority, entry.reason, entry.user_count, entry.last_viewed),
        )


@dataclass(frozen=True)
class Queue:
    limit: int
    waiting: list[Entry]
    in_flight: list[Entry]
    settling: list[Entry]


@dataclass(frozen=True)
class ScanReport:
    id: int
    server: str
    item_id: str
    source_id: str
    title: str
    outcome: Outcome
    segments: list[Segment]
    notes: dict[SegmentType, str]
    reason: Reason
    method: Method
    finished_at: float
    seconds: float
    bytes_read: int
    requests: int
    size: int

    @classmethod
    def of(cls, scan: Scan, item_id: str, title: str) -> Self:
        finding = scan.finding
        return cls(
            *(scan.id, scan.key.server, item_id, scan.key.source_id, title),
            *(finding.outcome, list(finding.segments), dict(finding.notes), scan.reason, scan.method),
            *(scan.finished_at, scan.seconds, scan.bytes_read, scan.requests, scan.signature.size),
        )


@dataclass(frozen=True)
class Scans:
    scans: list[ScanReport]


@dataclass(frozen=True)
class ServerHealth:
    name: str
    up: bool
    coverage_doubt: str


@dataclass(frozen=True)
class Health:
    status: Literal["ok", "degraded"]
    store_problem: str
    servers: list[ServerHealth]
