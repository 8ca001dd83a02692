"""`sidecar doctor`."""

import sys
from dataclasses import asdict, replace
from pathlib import Path

import click
import httpx

from sidecar.admin.doctor import Grade, Report, examine, failure
from sidecar.commands.client import echo_json, json_option, printable
from sidecar.commands.common import config_option, run_async
from sidecar.config.loading import ConfigError, ignored_variables, load_settings, require_servers
from sidecar.config.settings import LogSettings
from sidecar.runtime.logs import configure_logging
from sidecar.workers.process import ChildProcess

COLOURS = {Grade.OK: "green", Grade.WARNING: "yellow", Grade.FAILED: "red"}


@click.command()
@config_option
@json_option
def doctor(config: Path | None, as_json: bool) -> None:
    """Check the set-up, and say how to fix what is wrong. The daemon need not be running."""
    configure_logging(LogSettings(level="error"))
    report = run_async(_report(config))
    if as_json:
        echo_json(asdict(report))
    for check in () if as_json else report.checks:
        subject = f"{check.name} ({check.server})" if check.server else check.name
        grade = click.style(f"{check.result:<8}", COLOURS[check.result])
        click.echo(grade + printable(f"{subject}: {check.detail}"))
        if check.fix:
            click.echo(printable(f"{'':<8}Fix: {check.fix}"))
    sys.exit(0 if report.ok else 1)


async def _report(config: Path | None) -> Report:
    try:
        settings = load_settings(config)
        require_servers(settings)
    except ConfigError as error:
        return Report(False, [failure("config", "", error, "Correct that setting. docs/settings.md lists them all.")])
    child = ChildProcess()
    try:
        async with httpx.AsyncClient() as client:
            report = await examine(settings, client, child)
    finally:
        await child.close()
    ignored = [replace(failure("config", "", advice), result=Grade.WARNING) for advice in ignored_variables()]
    return Report(report.ok, ignored + report.checks)
