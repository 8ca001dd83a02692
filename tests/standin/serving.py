"""A loopback server that logs its requests and can be told to misbehave."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from sidecar.demo.standin.serving import LoopbackServer
from sidecar.demo.standin.wire import Call, Reply, Route
from tests.standin.faults import Fault, Faults

LOG_LIMIT = 10_000


@dataclass(frozen=True)
class LoggedRequest:
    method: str
    path: str  # without the base URL and the /emby prefix
    query: tuple[tuple[str, str], ...]  # with the key masked
    body: bytes
    range: str | None
    carried_key: bool  # in any header or query value, accepted or not
    status: int


class WatchedServer(LoopbackServer):
    def __init__(self, api_key: str, port: int, base_url: str) -> None:
        super().__init__(api_key)
        self.port, self.base_url = port, base_url
        self.faults = Faults(self.lock)
        # Called on the serving thread before each request is answered, to change things at an exact moment.
        self.before_request: Callable[[Call], None] | None = None
        self.after_request: Callable[[Call, Reply], None] | None = None
        self._log: deque[LoggedRequest] = deque(maxlen=LOG_LIMIT)

    @property
    def url(self) -> str:
        return super().url + self.base_url

    @property
    def requests(self) -> list[LoggedRequest]:
        with self.lock:
            return list(self._log)

    def clear_requests(self) -> None:
        with self.lock:
            self._log.clear()

    def admit(self, call: Call) -> Reply | None:
        """Take the prefixes off the call's path, and answer it if it is not to be routed."""

    def run_under(self, fault: Fault, call: Call, route: Route, arguments: tuple[str, ...]) -> Reply:
        return self.run(call, route, arguments)

    def answer(self, call: Call) -> Reply:
        query = tuple((name, "***" if value == self.api_key else value) for name, value in call.query)
        carried_key = any(self.api_key in value for _, value in (*call.query, *call.headers.items()))
        byte_range = call.headers.get("range")
        reply = self.admit(call) or self._answer_with_faults(call)
        self._log.append(LoggedRequest(call.method, call.path, query, call.body, byte_range, carried_key, reply.status))
        if self.after_request:
            self.after_request(call, reply)
        return reply

    def _answer_with_faults(self, call: Call) -> Reply:
        if self.before_request:
            self.before_request(call)
        route, arguments = self.find_route(call)
        if not (rule := self.faults.take(route.scope, call.path)):
            return self.run(call, route, arguments)
        if instead := rule.instead():
            return instead
        rule.spoil_call(call)
        reply = self.run_under(rule.fault, call, route, arguments)
        if reply.status < 400:
            rule.spoil_reply(reply)
        return reply
