"""Calls on a mount that may hang. Such a call cannot be cancelled, so it is left behind in a thread of its own."""

import asyncio
import errno
import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

# A disk that is only spinning up may take longer. Its call still ends, and the retry finds the work done.
PATIENCE_SECONDS = 3.0
MOST_STUCK = 2  # on one mount. One may be a single bad file; with more, nothing else is tried there until one ends.

T = TypeVar("T")


class Call(NamedTuple):
    mount: Path | None
    future: Future[Any]


class Disk:
    def __init__(self) -> None:
        self._stuck: dict[Path, Call] = {}

    async def run(self, path: Path, mount: Path | None, work: Callable[[], T]) -> T:
        """Raises what `work` does, or TimeoutError."""
        no_answer = TimeoutError(errno.ETIMEDOUT, f"{mount or path.parent} does not answer")
        self._stuck = {stuck: call for stuck, call in self._stuck.items() if not call.future.done()}
        if path in self._stuck or sum(call.mount == mount for call in self._stuck.values()) >= MOST_STUCK:
            raise no_answer
        future: Future[T] = Future()
        future.set_running_or_notify_cancel()
        # Not in asyncio's pool: that is shared, and the process waits for its threads before it exits.
        threading.Thread(target=_fulfil, args=(future, work), name="disk", daemon=True).start()
        try:
            return await asyncio.wait_for(asyncio.wrap_future(future), PATIENCE_SECONDS)
        except TimeoutError:
            raise no_answer from None
        finally:
            if not future.done():
                self._stuck[path] = Call(mount, future)


def _fulfil(future: Future[T], work: Callable[[], T]) -> None:
    try:
        future.set_result(work())
    except Exception as error:
        future.set_exception(error)
