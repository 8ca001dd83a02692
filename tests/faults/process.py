"""A real `sidecar run` process, for the faults and benchmarks that are about processes."""

import json
import os
import subprocess
import sys
import threading
import time
from collections import deque
from contextlib import suppress

import httpx
import psutil

LONGEST_WAIT = 120  # generous, for a busy machine; no passing test waits it out
HURRIED = {"demand__poll_seconds": 0.2, "demand__settle_seconds": 0}


def wait_until(condition, seconds=LONGEST_WAIT):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s"
        time.sleep(0.01)
    return result


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE  # an orphan stays one where nothing reaps it
    except psutil.NoSuchProcess:
        return True


def padded(mp4, size):
    """The same video in a file of another size, which the daemon must scan and cannot recognise."""
    spare = size - mp4.stat().st_size
    return mp4.read_bytes() + (spare.to_bytes(4) + b"free").ljust(spare, b"\0")


class Run:
    """Settings go by their environment names, in lower case and without the prefix."""

    def __init__(self, data_dir, *servers, launcher=(), stderr=subprocess.PIPE, **settings):
        settings = {"data_dir": data_dir, "console__port": 0, "log__format": "json", **settings}
        for n, server in enumerate(servers):
            table = {"name": f"server{n}", "url": server.url, "api_key": server.api_key}
            settings |= {f"servers__{n}__{name}": value for name, value in table.items()}
        self.process = psutil.Popen(
            [*launcher, sys.executable, "-m", "sidecar", "run"],
            env=os.environ | {f"SIDECAR_{name.upper()}": str(value) for name, value in settings.items()},
            cwd=data_dir.parent,
            stderr=stderr,
            text=True,
        )
        self.lines = deque(maxlen=20_000)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        self._console = None

    def _read(self):
        for line in self.process.stderr or ():
            self.lines.append(line)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        if self.process.poll() is None:
            self.process.kill()
        self.wait()
        if self.process.stderr:
            self.process.stderr.close()
        if self._console:
            self._console.close()

    def wait(self, seconds=LONGEST_WAIT):
        """The exit status."""
        status = self.process.wait(seconds)
        self._reader.join()
        return status

    def refusal(self):
        """The one line of a run that would not start."""
        assert self.wait() == 1
        (line,) = self.lines
        return line

    def workers(self):
        with suppress(psutil.Error):  # one may end while it is looked at
            return [child for child in self.process.children() if "sidecar.workers.child" in child.cmdline()]
        return []

    def events(self, name=None):
        lines = [json.loads(line) for line in self.lines.copy() if line.startswith("{")]
        return [line for line in lines if name in (None, line["event"])]

    def logged(self, name):
        """Waits for the first line of that event."""
        wait_until(lambda: self.events(name) or self.process.poll() is not None)
        assert self.events(name), "".join(self.lines)
        return self.events(name)[0]

    def get(self, path):
        self._console = self._console or httpx.Client(base_url=self.logged("console_listening")["url"], timeout=60)
        return self._console.get(path).raise_for_status()
