"""Ways in which the stand-in can be told to misbehave."""

import asyncio
from dataclasses import dataclass
from enum import Enum, auto
from threading import RLock
from urllib.parse import urlsplit

from sidecar.demo.standin.records import Shared, locked
from sidecar.demo.standin.wire import Call, FileRange, Reply, Scope

STALL_CHECK_SECONDS = 0.02


def html(status: int, text: str) -> Reply:
    return Reply(status, f"<!DOCTYPE html><html><body>{text}</body></html>", {"content-type": "text/html"})


async def break_off(gone: asyncio.Future) -> bool:
    return False


class Fault(Enum):
    HTML = auto()  # 200 with a sign-in page, as from a proxy
    UNAUTHORIZED = auto()
    RATE_LIMITED = auto()
    SERVER_ERROR = auto()
    UNAVAILABLE = auto()  # 503 with no Retry-After
    REDIRECT = auto()
    EMPTY_LISTS = auto()
    OVERSIZED = auto()  # a JSON list grown to `size` bytes, its meaning unchanged
    STALL = auto()  # half of the body, then silence until the faults are cleared
    DISCONNECT = auto()  # half of the body, then the connection closes
    SHORT_RANGE = auto()  # an honest 206 for the first half of the range
    IGNORE_RANGE = auto()
    LOST_WRITE = auto()  # the plugin reports success, and players see no change


@dataclass(eq=False)
class Rule:
    fault: Fault
    scope: Scope
    times: int | None
    after: int
    path: str
    to: str
    size: int
    retry_after: int
    hits: int = 0
    cleared: bool = False

    def instead(self) -> Reply | None:
        """The reply of a fault that keeps the request from its handler."""
        return {
            Fault.HTML: html(200, "Please sign in."),
            Fault.UNAUTHORIZED: Reply(401),
            Fault.RATE_LIMITED: Reply(429, "Too many requests.", {"retry-after": str(self.retry_after)}),
            Fault.SERVER_ERROR: Reply(500, "Error processing request."),
            Fault.UNAVAILABLE: html(503, "The server is loading."),
            Fault.REDIRECT: Reply(302, headers={"location": self.to}),
        }.get(self.fault)

    def spoil_call(self, call: Call) -> None:
        if self.fault is Fault.IGNORE_RANGE:
            call.headers = {name: value for name, value in call.headers.items() if name != "range"}

    def spoil_reply(self, reply: Reply) -> None:
        match self.fault, reply.body:
            case Fault.DISCONNECT, _:
                reply.halfway = break_off
            case Fault.STALL, _:
                reply.halfway = self._stall
            case Fault.EMPTY_LISTS, list():
                reply.body = []
            case Fault.EMPTY_LISTS, dict(listing) if "Items" in listing:
                reply.body = {**listing, "Items": [], "TotalRecordCount": 0}
            case Fault.EMPTY_LISTS, dict(history) if "data" in history:
                reply.body = {"data": [], "meta": {**history["meta"], "nextCursor": None}}
            case Fault.OVERSIZED, list(rows):
                # Idle sessions, each about as large as one with a long play queue.
                filler = {"PlayState": {}, "DeviceName": "x" * 100_000}
                reply.body = [*rows, *({"Id": f"{n:032x}", **filler} for n in range(self.size // 100_000 + 1))]
            case Fault.SHORT_RANGE, FileRange(item, start, length) if reply.status == 206:
                length = max(1, length // 2)
                reply.body = FileRange(item, start, length)
                reply.headers["content-range"] = f"bytes {start}-{start + length - 1}/{item.size_on_disk}"

    async def _stall(self, gone: asyncio.Future) -> bool:
        while not (self.cleared or gone.done()):
            await asyncio.wait([gone], timeout=STALL_CHECK_SECONDS)
        return not gone.done()


class Faults(Shared):
    def __init__(self, lock: RLock) -> None:
        self.lock = lock
        self._rules: list[Rule] = []

    @locked
    def add(
        self,
        fault: Fault,
        on: Scope = "api",
        *,
        times: int | None = None,
        after: int = 0,
        path: str = "",
        to: str = "",
        size: int = 20_000_000,
        retry_after: int = 1,
    ) -> Rule:
        """Spoil `times` requests (None: until cleared) whose path contains `path`, once `after` of them have passed."""
        if fault is Fault.REDIRECT and urlsplit(to).hostname not in ("127.0.0.1", "localhost", "::1"):
            raise ValueError("a redirect needs `to`, a URL on loopback")
        self._rules.append(Rule(fault, on, times, after, path.lower(), to, size, retry_after))
        return self._rules[-1]

    @locked
    def clear(self) -> None:
        for rule in self._rules:
            rule.cleared = True
        self._rules.clear()

    def take(self, scope: Scope, path: str) -> Rule | None:
        scopes = ("api", "writes") if scope == "writes" else (scope,)
        for rule in self._rules:
            if rule.scope not in scopes or rule.path not in path.lower() or rule.hits == rule.times:
                continue
            if rule.after:
                rule.after -= 1
                continue
            rule.hits += 1
            return rule
        return None
