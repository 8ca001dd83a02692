"""Real HTTP on loopback from a background thread."""

import asyncio
import json
import logging
import socket
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from email.utils import formatdate
from typing import Self

import uvicorn
from starlette import types as asgi
from starlette.requests import ClientDisconnect, Request

from sidecar.demo.standin.records import Shared
from sidecar.demo.standin.wire import Call, FileRange, Refusal, Reply, Route

HOST = "127.0.0.1"
CHUNK_BYTES = 64 * 1024
KEEP_ALIVE_SECONDS = 130
THREAD_NAME = "stand-in"

# Uvicorn would announce each start and complain of each body cut short on purpose. Its logger is shared with any
# other server in the process, so filter by thread and leave the level alone.
logging.getLogger("uvicorn.error").addFilter(lambda record: record.threadName != THREAD_NAME or bool(record.exc_info))


class LoopbackServer(Shared, ABC):
    """Handlers run one at a time under `lock`; hold it to make several changes appear as one."""

    def __init__(self, api_key: str) -> None:
        self.api_key, self.port = api_key, 0
        self.lock = threading.RLock()
        self._running: tuple[_Uvicorn, threading.Thread] | None = None

    @abstractmethod
    def routes(self) -> list[Route]: ...

    @abstractmethod
    def check_caller(self, call: Call, route: Route) -> None:
        """Raises `Refusal` if the call may not use the route."""

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.port}"

    def start(self) -> None:
        """Listen, on the same port as before if this is a restart."""
        listener = socket.create_server((HOST, self.port), backlog=1024)
        # Accepted sockets inherit this; without it each reply waits 40 ms for a delayed acknowledgement.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.port = listener.getsockname()[1]
        server = _Uvicorn(self._serve)
        thread = threading.Thread(target=lambda: asyncio.run(server.serve([listener])), name=THREAD_NAME, daemon=True)
        thread.start()
        self._running = server, thread

    def stop(self) -> None:
        """Drop every connection at once, as a crash would. The state is kept."""
        if self._running:
            server, thread = self._running
            server.stopping.set()
            thread.join()
            self._running = None

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    async def _serve(self, scope: asgi.Scope, receive: asgi.Receive, send: asgi.Send) -> None:
        request = Request(scope, receive)
        try:
            body = await request.body()
        except ClientDisconnect:
            return
        call = Call(request.method, scope["path"], request.query_params.multi_items(), request.headers, body)
        with self.lock:
            reply = self.answer(call)
            reply = replace(reply, headers={"date": formatdate(self.now(), usegmt=True), **reply.headers})
        gone = asyncio.ensure_future(receive())
        try:
            await _send(reply, call.method == "HEAD", send, gone)
        finally:
            gone.cancel()

    def now(self) -> float:
        return time.time()

    def answer(self, call: Call) -> Reply:
        return self.run(call, *self.find_route(call))

    def find_route(self, call: Call) -> tuple[Route, tuple[str, ...]]:
        matches = [(route, found) for route in self.routes() if (found := route.match(call.path)) is not None]
        missing = Route(call.method, call.path, lambda call: Reply(405 if matches else 404), public=True)
        return next((match for match in matches if match[0].method == call.method), (missing, ()))

    def run(self, call: Call, route: Route, arguments: tuple[str, ...]) -> Reply:
        try:
            self.check_caller(call, route)
            result = route.handler(call, *arguments)
        except Refusal as refusal:
            return refusal.reply
        return result if isinstance(result, Reply) else Reply(body=result)


async def _send(reply: Reply, head: bool, send: asgi.Send, gone: asyncio.Future[asgi.Message]) -> None:
    body = reply.body
    if isinstance(body, FileRange):
        content_type, length = "application/octet-stream", body.length
        parts = _read(body, 0, length // 2), _read(body, length // 2, length)
    else:
        content_type = f"{'text/plain' if isinstance(body, str) else 'application/json'}; charset=utf-8"
        content = (body if isinstance(body, str) else json.dumps(body, separators=(",", ":"))).encode()
        length = len(content)
        parts = iter([content[: length // 2]]), iter([content[length // 2 :]])
    headers = {"content-type": content_type, "content-length": str(length), **reply.headers}
    raw_headers = [(name.encode(), value.encode()) for name, value in headers.items()]
    await send({"type": "http.response.start", "status": reply.status, "headers": raw_headers})
    for part in () if head else parts:
        for chunk in part:
            await send({"type": "http.response.body", "body": chunk, "more_body": True})
            await asyncio.sleep(0)  # lets a closed connection be noticed before more is read and counted
            if gone.done():
                return
        if reply.halfway and not await reply.halfway(gone):
            return
    await send({"type": "http.response.body"})


def _read(wanted: FileRange, start: int, end: int) -> Iterator[bytes]:
    assert wanted.item.file
    with wanted.item.file.open("rb") as file:
        file.seek(wanted.start + start)
        while chunk := file.read(min(CHUNK_BYTES, end - start)):
            start += len(chunk)
            wanted.item.reads.bytes += len(chunk)
            yield chunk


class _Uvicorn(uvicorn.Server):
    """Stops at once, where uvicorn's own loop polls and then waits for requests to finish."""

    def __init__(self, app: asgi.ASGIApp) -> None:
        config = uvicorn.Config(
            app,
            interface="asgi3",
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
        )
        super().__init__(config)
        self.stopping = threading.Event()

    async def main_loop(self) -> None:
        loop, stopped = asyncio.get_running_loop(), asyncio.Event()

        def relay() -> None:
            self.stopping.wait()
            loop.call_soon_threadsafe(stopped.set)

        # A daemon thread, unlike the loop's executor, cannot keep a process alive that forgot to stop.
        threading.Thread(target=relay, daemon=True).start()
        await stopped.wait()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for server in self.servers:
            server.close()
        await asyncio.sleep(0)  # a connection accepted just now registers itself
        for connection in list(self.server_state.connections):
            connection.transport.abort()
        await asyncio.gather(*self.server_state.tasks)
