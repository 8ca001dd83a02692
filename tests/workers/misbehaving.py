"""Calls for the child process that go wrong, each after reading a megabyte unless it says otherwise."""

import os
import resource
import signal
import time

READ = 1_000_000


def crash(meter):
    meter.bytes_read += READ
    os._exit(139)


def hang(meter):
    meter.bytes_read += READ
    signal.pause()


def crash_before_reading(meter):
    os._exit(132)


def lack_a_module(meter):
    meter.bytes_read += READ
    import a_module_that_is_missing  # noqa: F401


def trickle(steps, pause, meter):
    for _ in range(steps):
        time.sleep(pause)
        meter.bytes_read += 1
    return "finished"


def lack_an_instruction(meter):
    meter.bytes_read += READ
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.raise_signal(signal.SIGILL)


def be_killed_once_before_reading(note, meter):
    if not note.exists():
        note.touch()
        signal.raise_signal(signal.SIGKILL)
    return "finished"
