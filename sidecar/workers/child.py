"""The child process: reads calls on standard input and answers on standard output, one at a time."""

import os
import pickle
import pkgutil
import queue
import sys
import threading
from typing import Any

NICENESS = 10  # on Linux this lowers disk priority too
# A decoder that a damaged file drives to ask for more than this fails, and does not take the host with it.
MEMORY_LIMIT = 3 * 2**30


def main() -> None:
    if sys.platform != "win32":
        import resource

        os.nice(NICENESS)
        _, ceiling = resource.getrlimit(resource.RLIMIT_DATA)
        if ceiling == resource.RLIM_INFINITY or ceiling > MEMORY_LIMIT:
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT, ceiling))
    # Libraries may print, and that must not land among the answers.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    calls: queue.SimpleQueue[tuple[str, tuple[Any, ...]]] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(calls,), daemon=True).start()
    while True:
        target, arguments = calls.get()
        try:
            answer = pickle.dumps((pkgutil.resolve_name(target)(*arguments), None))
        except Exception as error:
            # Another library's exception may not unpickle, or would load that library into the daemon.
            ours = type(error).__module__.startswith("sidecar.")
            answer = pickle.dumps((None, error if ours else RuntimeError(f"{type(error).__name__}: {error}")))
        answers.write(len(answer).to_bytes(8) + answer)
        answers.flush()


def _listen(calls: "queue.SimpleQueue[tuple[str, tuple[Any, ...]]]") -> None:
    """Input closes when the daemon dies, however it dies, and then so does this process, even in mid-scan."""
    try:
        while True:
            calls.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
