"""What the commands share."""

import asyncio
import sys
from collections.abc import Coroutine
from pathlib import Path
from typing import Any, TypeVar

import click

from sidecar.detect.sound import weights

T = TypeVar("T")

config_option = click.option(
    "--config",
    type=click.Path(path_type=Path),
    envvar="SIDECAR_CONFIG",
    metavar="FILE",
    help="The config file. Without it, config.toml is read if it is there.",
)


def fetch_weights() -> None:
    """For the commands that scan without a daemon. Without the speech model, they do only what needs no hearing."""
    notice = "Fetching the speech model (151 MB). This happens once."
    if missing := run_async(weights.fetch(on_start=lambda: click.echo(notice, err=True))):
        click.echo(f"Warning: {missing} {weights.EFFECT} {weights.FIX}", err=True)


def run_async(work: Coroutine[Any, Any, T]) -> T:
    if sys.platform == "win32":
        return asyncio.run(work)
    import uvloop

    return uvloop.run(work)
