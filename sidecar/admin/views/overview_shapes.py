"""The JSON API's replies about the daemon as a whole."""

from dataclasses import dataclass
from typing import Literal

from sidecar.admin.views.shapes import Entry, File
from sidecar.catalog.state import Readiness
from sidecar.demand.starts import Progress
from sidecar.health.problems import HealthProblem, Kind
from sidecar.runtime.activity import Cause


@dataclass(frozen=True)
class Retry:
    entry: Entry
    why: str


@dataclass(frozen=True)
class Queue:
    limit: int
    waiting: list[Entry]
    in_flight: list[Entry]
    settling: list[Entry]


@dataclass(frozen=True)
class ServerHealth:
    name: str
    up: bool
    coverage_doubt: str


@dataclass(frozen=True)
class ProblemInBrief:
    """Without the cause, which may name titles, paths and addresses."""

    kind: Kind
    server: str
    since: float


@dataclass(frozen=True)
class Health:
    status: Literal["ok", "degraded"]
    servers: list[ServerHealth]
    problems: list[ProblemInBrief]


@dataclass(frozen=True)
class ServerStatus(ServerHealth):
    kind: str
    version: str
    route: str
    route_advice: str
    backlog: int
    key_refused: bool
    backfill: Progress | None


@dataclass(frozen=True)
class Viewer:
    server: str
    user: str
    client: str
    item_id: str
    source_id: str
    title: str
    position: float
    runtime: float
    paused: bool
    settled: bool
    counted: bool  # false if a rule leaves this user out
    ready_before_play: bool
    next: File | None
    readiness: Readiness
    next_problem: str  # why the next episode could not be looked up


@dataclass(frozen=True)
class Discarded:
    at: float
    entry: Entry
    cause: Cause
    why: str
    displaced_by: Entry | None


@dataclass(frozen=True)
class Discards:
    count: int
    discards: list[Discarded]
    since: float  # a day ago, or the daemon's start if that is later


@dataclass(frozen=True)
class Hour:
    start: float
    playbacks: int
    ready_before_play: int


@dataclass(frozen=True)
class Read:
    bytes_read: int
    size: int


@dataclass(frozen=True)
class Status:
    version: str
    started_at: float
    dry_run: bool
    servers: list[ServerStatus]
    viewer_count: int
    viewers: list[Viewer]
    discards: list[Discarded]
    playbacks: int
    ready_before_play: int
    hours: list[Hour]
    recent_reads: list[Read]
    retrying: list[Retry]  # still wanted, and resting after a failed attempt
    discard_count: int
    attention_count: int  # counted no further than one past a page
    problems: list[HealthProblem]
    broken_off_bytes: int  # read among `recent_reads`, by attempts that stored nothing
    compared: int  # of the files scanned last, those for which another provider has an answer too
    agreed: int  # of those
    disagreement_count: int  # files that no admin has settled, counted no further than one past a page
