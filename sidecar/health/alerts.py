"""Keeps what each address was last told, and sends it the difference from the health list until that arrives."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from hashlib import sha256
from pathlib import Path

import structlog
from pydantic import BaseModel, Field, ValidationError

from sidecar.config.settings import Settings
from sidecar.config.values import label
from sidecar.health.delivery import Message, deliver
from sidecar.health.problems import HealthProblem, Kind
from sidecar.health.week import Week, WeekCounter
from sidecar.runtime.backoff import Backoff
from sidecar.runtime.clock import DAY, HOUR, Clock
from sidecar.runtime.files import write_private

MEMORY_NAME = "alerts.json"
ROUTINE_SECONDS = 600.0  # rechecking follows every start, and a dry run is part of setting up: neither is told sooner
FIRST_CALM_SECONDS = 60.0  # a problem must stay away this long, or `after_seconds` if shorter, before its end is told
CALM_GROWTH = 4  # each time that the problem returns within two days
STARTING_SECONDS = 180.0  # for a new daemon to find a problem again

Files = list[tuple[str, str]]  # the ids of an item and of its media source

log = structlog.get_logger()


class Trouble(BaseModel):
    """One problem, followed through its gaps, through restarts, and through a change of its server's name."""

    kind: Kind
    server: str
    server_digest: str = ""  # of the server's address
    cause: str = ""
    fix: str = ""
    unread: Files = []
    returns: int = 0
    absent_since: float | None = None
    ended: bool = Field(default=False, validation_alias="end_told", serialization_alias="end_told")
    # For the digest of each address that has yet to hear of the end, whether it heard of the start. None means all did.
    heard: dict[str, bool] | None = None
    raised: bool = Field(default=True, exclude=True)  # only these are stored
    seen: bool = Field(default=False, exclude=True)  # since the start, under this server name
    lasted: float = Field(default=0.0, exclude=True)  # seconds on the list, without its gaps


class Memory(BaseModel):
    told: list[Trouble] = []
    week: Week | None = None
    summaries: dict[str, str] = {}  # by the digest of each address that has yet to get one


class Alerts:
    def __init__(self, data_dir: Path, clock: Clock, week: WeekCounter) -> None:
        self._path, self._week, self._memory = data_dir / MEMORY_NAME, week, Memory()
        with suppress(OSError, ValidationError):
            self._memory = Memory.model_validate_json(self._path.read_bytes())
        for trouble in self._memory.told:
            trouble.absent_since = trouble.absent_since if trouble.ended else None
        self._written, self._looked_at = self._text(), 0.0
        self._waits: Backoff[str] = Backoff(clock, first=60, longest=HOUR)

    def forgotten_reads(self) -> list[Trouble]:
        """Failed reads that the health list lost in a restart or a renaming. Set `seen` once it has them again."""
        return [one for one in self._memory.told if one.unread and not (one.seen or one.ended)]

    def observe(
        self, problems: Sequence[HealthProblem], unread: Mapping[str, Files], settings: Settings, now: float
    ) -> None:
        servers = {server.name: _digest(server.url) for server in settings.servers}
        addresses = list(map(_digest, settings.notify.addresses))
        memory, after = self._memory, settings.notify.after_seconds
        for one in memory.told:
            names = [name for name, digest in servers.items() if digest == one.server_digest]
            if names and one.server not in names:
                one.server, one.seen = names[0], False
        troubles = {(one.kind, one.server): one for one in memory.told}
        present = {problem.key: problem for problem in problems if problem.kind is not Kind.PAUSED}
        for key, problem in present.items():
            one = troubles.setdefault(key, Trouble(kind=problem.kind, server=problem.server, raised=False, heard={}))
            one.lasted += max(0.0, now - max(problem.since, self._looked_at))
            one.seen, one.absent_since = True, None
            one.unread = unread.get(one.server, []) if one.kind is Kind.READS_FAIL else []
            one.cause, one.fix = problem.cause, problem.fix
            if one.lasted > (after if one.kind.is_failure else max(after, ROUTINE_SECONDS)):
                one.raised, one.ended, one.returns = True, False, one.returns + one.ended
        # A server that cannot be asked lists none of its other problems, which need not have ended.
        unknown = {server for kind, server in present if kind in (Kind.SERVER_DOWN, Kind.KEY_REFUSED)}
        for key, one in list(troubles.items()):
            one.server_digest = servers.get(one.server, "")
            heard = dict.fromkeys([] if one.ended else addresses, True) if one.heard is None else one.heard
            owed = addresses if one.raised and not one.ended else [each for each in addresses if each in heard]
            one.heard = {address: heard.get(address, False) for address in owed}
            if key in present:
                continue
            if one.raised and not one.ended and (one.server in unknown or self._awaits_a_scan(one, servers)):
                one.absent_since = None
                continue
            one.absent_since = one.absent_since or now
            away = now - one.absent_since
            if away >= after and (one.ended or not one.raised):
                one.lasted = 0.0
                if not one.raised or (away > 2 * DAY and not one.heard):
                    del troubles[key]
            elif one.raised and not one.ended and away >= _calm(one, after):
                one.ended, one.lasted = True, 0.0
        memory.told, self._looked_at = list(troubles.values()), now
        memory.week, summary = self._week.step(memory.week, settings.notify.weekly_summary and bool(addresses), now)
        memory.summaries = {each: text for each in addresses if (text := summary or memory.summaries.get(each))}
        self._write()

    async def send(self, addresses: Sequence[str]) -> int:
        """Tries the next message of each address that is not waiting after a failure, and gives how many arrived."""
        ready = (address for address in addresses if not self._waits.waiting(address))
        due = {address: news for address in ready if (news := next(self._news(_digest(address)), None))}
        causes = await deliver({address: message for address, (message, _) in due.items()})
        for address, (message, note_arrival) in due.items():
            name = label(addresses.index(address), address)
            if address in causes:
                self._waits.fail(address)
                log.warning("alert_failed", to=name, title=message.title, cause=causes[address])
            else:
                self._waits.clear(address)
                note_arrival()
                log.info("alert", to=name, title=message.title)
        self._write()
        return len(due) - len(causes)

    def close(self) -> None:
        self._week.count(self._memory.week)
        self._write()

    def _awaits_a_scan(self, one: Trouble, servers: Mapping[str, str]) -> bool:
        """Only a read shows these problems, so a new daemon's silence about them proves nothing."""
        if one.seen or one.kind not in (Kind.READS_FAIL, Kind.DECODER_FAILS) or one.server not in ("", *servers):
            return False
        return bool(one.unread) or not self._week.activity.bytes_read

    def _news(self, address: str) -> Iterator[tuple[Message, Callable[[], object]]]:
        """What this address does not know, each with the way to note that the message arrived."""
        others = sum(one.absent_since is None for one in self._memory.told)
        rest = {0: "All is well.", 1: "One other problem remains."}.get(others, f"{others} other problems remain.")
        for one in self._memory.told:
            if not one.heard or address not in one.heard:
                continue
            title = one.kind.headline + (f" ({one.server})" if one.server else "")
            if one.ended:
                missed = "" if one.heard[address] else f"An alert could not reach you: {one.cause}\n"
                message = Message(f"sidecar: resolved: {title}", f"{missed}That problem has ended. {rest}", "success")
                yield message, partial(one.heard.pop, address)
            elif not one.heard[address] and one.cause:
                message = Message(f"sidecar: {title}", f"{one.cause}\nFix: {one.fix}", "failure")
                yield message, partial(one.heard.update, {address: True})
        if summary := self._memory.summaries.get(address):
            yield Message("sidecar: the last week", summary), partial(self._memory.summaries.pop, address)

    def _text(self) -> str:
        raised = [one for one in self._memory.told if one.raised]
        return self._memory.model_copy(update={"told": raised}).model_dump_json(by_alias=True)

    def _write(self) -> None:
        if (text := self._text()) != self._written:
            with suppress(OSError):  # the alert may be about this very disk
                write_private(self._path, text)
                self._written = text


def _calm(one: Trouble, after: float) -> float:
    """How long the problem must stay away before it counts as ended."""
    flapping: float = min(max(after, 1) * CALM_GROWTH ** min(one.returns, 20), DAY)
    return max(flapping if one.returns else min(after, FIRST_CALM_SECONDS), 0 if one.seen else STARTING_SECONDS)


def _digest(address: str) -> str:
    return sha256(address.encode()).hexdigest()
