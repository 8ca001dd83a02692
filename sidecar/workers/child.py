"""The child process: reads calls on standard input, one at a time, and reports on standard output."""

import os
import pickle
import pkgutil
import queue
import sys
import threading
import traceback
from collections.abc import Callable
from typing import Any

from sidecar.media import errors
from sidecar.media.meter import Meter
from sidecar.runtime.errors import Problem

NICENESS = 10  # on Linux this lowers disk priority too
# A decoder that a damaged file drives to ask for more than this fails, and does not take the host with it.
MEMORY_LIMIT = 3 * 2**30

STOP = "stop"  # sent in place of a call, for the one that is running
# What a report holds: a counter's name and value, the result, an error of ours, and a traceback each.
PROGRESS, RESULT, EXPECTED_ERROR, OUT_OF_MEMORY, BUG = range(5)

Report = Callable[[int, Any], None]
Calls = queue.SimpleQueue[tuple[str, tuple[Any, ...], dict[str, Meter]]]


def main() -> None:
    if sys.platform != "win32":
        import resource

        os.nice(NICENESS)
        _, ceiling = resource.getrlimit(resource.RLIMIT_DATA)
        if ceiling == resource.RLIM_INFINITY or ceiling > MEMORY_LIMIT:
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT, ceiling))
    # Libraries may print, and that must not land among the reports. Standard error was only for a failure to start.
    output, nowhere = os.fdopen(os.dup(1), "wb"), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)

    def report(kind: int, content: Any) -> None:
        message = pickle.dumps((kind, content))
        output.write(len(message).to_bytes(8) + message)
        output.flush()

    calls = Calls()
    threading.Thread(target=_listen, args=(calls, report), daemon=True).start()
    while True:
        target, arguments, options = calls.get()
        try:
            report(RESULT, pkgutil.resolve_name(target)(*arguments, **options))
        except MemoryError:
            report(OUT_OF_MEMORY, traceback.format_exc())
        except Exception as error:
            if isinstance(error, Problem) or type(error).__module__ == errors.__name__:
                report(EXPECTED_ERROR, error)
            else:
                # As text: another library's exception may not unpickle, or would load that library into the daemon.
                report(BUG, traceback.format_exc())


def _listen(calls: Calls, report: Report) -> None:
    """Input closes when the daemon dies, however it dies, and then so does this process, even in mid-scan."""

    class ReportingMeter(Meter):
        """Each count reaches the daemon at once, so a crash loses none."""

        def __setattr__(self, name: str, value: Any) -> None:
            super().__setattr__(name, value)
            if isinstance(value, int) and value:
                report(PROGRESS, (name, value))

    meter = Meter()
    try:
        while True:
            call = pickle.load(sys.stdin.buffer)
            if call == STOP:
                meter.stop.set()
            else:
                (target, arguments, metered), meter = call, ReportingMeter()
                calls.put((target, arguments, {"meter": meter} if metered else {}))
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
