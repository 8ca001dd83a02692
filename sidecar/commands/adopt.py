"""`sidecar adopt`."""

import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from sidecar.admin.adopting import adoptions, begin_adoption
from sidecar.admin.words import counted
from sidecar.app import open_daemon
from sidecar.commands.client import ask, daemon_is_running, daemon_settings, printable
from sidecar.commands.common import config_option, run_async
from sidecar.config.loading import load_settings, require_servers
from sidecar.config.settings import Settings
from sidecar.runtime.clock import SystemClock
from sidecar.runtime.errors import Problem
from sidecar.runtime.logs import configure_logging

ASK_EVERY_SECONDS = 1.0

Report = dict[str, Any]


@click.command()
@config_option
@click.option("--server", metavar="NAME", default="", help="Only this server.")
def adopt(config: Path | None, server: str) -> None:
    """Copy other tools' markers, so that players keep them once those tools are removed.

    It reads under 200 kB of each marked file, to identify it. If it is stopped, it goes on from the same place.
    """
    if daemon_is_running(settings := daemon_settings(config)):
        reports = _through_daemon(settings, server)
    else:
        reports = run_async(_alone(load_settings(config), server))
    for report in reports:
        click.echo(printable(f"{report['server']}: adopted the markers of {counted(report['files'], 'file')}."))
    lost = [f"{count:,}: {cause}" for report in reports for cause, count in report["would_lose"].items()]
    for line in lost:
        click.echo(printable(line), err=True)
    if lost:
        count = counted(sum(sum(report["would_lose"].values()) for report in reports), "marker")
        raise Problem(f"Players would lose {count} if you removed the other tool now. Mend that, and run it again.")


def _through_daemon(settings: Settings, server: str) -> list[Report]:
    answer, shown = ask(settings, "POST", "/api/adopt", server=server), None
    while True:
        reports = [report for report in answer["adoptions"] if server in ("", report["server"])]
        if all(report["finished"] for report in reports):
            return reports
        if reports != shown:
            _show(shown := reports)
        time.sleep(ASK_EVERY_SECONDS)
        answer = ask(settings, "GET", "/api/adopt")


async def _alone(settings: Settings, server: str) -> list[Report]:
    require_servers(settings)
    configure_logging(settings.log.model_copy(update={"level": "error"}))
    async with open_daemon(settings, SystemClock()) as daemon:

        def reports(*names: str) -> list[Report]:
            return [asdict(report) for report in adoptions(daemon).adoptions if report.server in names]

        for name in (names := begin_adoption(daemon, server)):
            await daemon.pipelines[name].connect()
            while await daemon.pipelines[name].adoption.copy_page():
                _show(reports(name))
        return reports(*names)


def _show(reports: list[Report]) -> None:
    for report in reports:
        if report["total"] or report["waiting"]:
            line = f"{report['server']}: {report['passed']:,} of {report['total']:,} videos. {report['waiting']}"
            click.echo(printable(line.strip()), err=True)
