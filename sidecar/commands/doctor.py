"""`sidecar doctor`."""

import asyncio
import sys
from dataclasses import asdict, replace
from pathlib import Path

import click
from pydantic import TypeAdapter

from sidecar.admin.doctor import Check, Grade, Report, examine, failure
from sidecar.commands.client import ask, daemon_is_running, echo_json, json_option, printable
from sidecar.commands.common import config_option, run_async
from sidecar.config.loading import ConfigError, ignored_variables, load_settings, require_servers
from sidecar.config.settings import LogSettings, Settings
from sidecar.health.problems import HealthProblem
from sidecar.runtime.errors import Problem
from sidecar.runtime.logs import configure_logging
from sidecar.servers.http import direct_client
from sidecar.workers.process import ChildProcess

COLOURS = {Grade.OK: "green", Grade.WARNING: "yellow", Grade.FAILED: "red"}
DAEMON_SECONDS = 120.0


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
        return Report.of([failure("config", "", error, "Correct that setting. docs/settings.md lists them all.")])
    child = ChildProcess()
    try:
        async with direct_client() as client:
            checks = await examine(settings, client, child)
    finally:
        await child.close()
    ignored = [replace(failure("config", "", advice), result=Grade.WARNING) for advice in ignored_variables()]
    try:
        problems = await asyncio.to_thread(_health_list, settings)
    except Problem as error:
        return Report.of([*ignored, *checks, Check("daemon", "", Grade.WARNING, f"Its health is not known. {error}")])
    return Report.of(ignored + checks, problems)


def _health_list(settings: Settings) -> list[HealthProblem]:
    """The daemon's own doctor retries what has failed before it answers. These settings may be newer than its own."""
    if not daemon_is_running(settings):
        return []
    report = ask(settings, "GET", "/api/doctor", seconds=DAEMON_SECONDS)
    return TypeAdapter(list[HealthProblem]).validate_python(report.get("problems", []))
