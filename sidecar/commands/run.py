"""`sidecar run`."""

import asyncio
import ctypes
import gc
import platform
import signal
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

import click
import structlog

from sidecar.app import open_daemon
from sidecar.commands.common import config_option, run_async
from sidecar.config.loading import Sources, ignored_variables
from sidecar.health.speech_model import SpeechModelWatch
from sidecar.host import Host
from sidecar.runtime.clock import SystemClock
from sidecar.runtime.logs import configure_logging

M_MMAP_THRESHOLD = -3
LARGE_BUFFER = 1_000_000

log = structlog.get_logger()


@click.command()
@config_option
def run(config: Path | None) -> None:
    """Run the daemon and its console."""
    sources = Sources.read(config)
    configure_logging(sources.load().log)
    for advice in ignored_variables():
        log.warning("variable_ignored", fix=advice)
    if platform.libc_ver()[0] == "glibc":
        # Left to itself, glibc raises this threshold after one large reply, and keeps that much memory for good.
        ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, LARGE_BUFFER)

    async def until_stopped() -> None:
        stop = stop_signal()
        async with running(sources, [SpeechModelWatch(SystemClock())]):
            gc.freeze()  # or each full collection walks every imported module, while the event loop waits
            await stop.wait()
        log.info("stopped")

    run_async(until_stopped())


def stop_signal() -> asyncio.Event:
    """Set by Ctrl-C or SIGTERM."""
    loop, stop = asyncio.get_running_loop(), asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    return stop


@asynccontextmanager
async def running(sources: Sources, watches: Sequence[SpeechModelWatch] = ()) -> AsyncIterator[str]:
    """The daemon and its console, until the block is left. Gives the console's address."""
    # Imported here so that the other commands start without the web framework.
    from sidecar.console.serving import serve_console

    async with open_daemon(sources.load(), SystemClock()) as daemon:
        host = Host(daemon, sources, watches)
        try:
            async with serve_console(daemon, host) as address:
                host.start()
                if not daemon.settings.servers:
                    log.warning(
                        "no_server", fix=f"Open {address} to set one up, or set SIDECAR_URL and SIDECAR_API_KEY."
                    )
                yield address
        finally:
            await host.stop()
