"""The `sidecar` command. Each subcommand is a thin file in `commands/`."""

from typing import Any

import click

from sidecar import __version__
from sidecar.commands.adopt import adopt
from sidecar.commands.demo import demo
from sidecar.commands.detect import detect
from sidecar.commands.doctor import doctor
from sidecar.commands.evaluate import evaluate
from sidecar.commands.markers import backup, export, import_, restore, unpublish
from sidecar.commands.queue import queue
from sidecar.commands.run import run
from sidecar.commands.scan import scan
from sidecar.commands.status import status
from sidecar.runtime.errors import Problem
from sidecar.runtime.processor import PROCESSOR_FIX, TOO_OLD, numpy_refused


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Problem as problem:
            raise click.ClickException(str(problem)) from None
        except RuntimeError as error:
            if numpy_refused(str(error)):
                raise click.ClickException(f"The sidecar cannot read video: {TOO_OLD} {PROCESSOR_FIX}") from None
            raise


@click.group(
    cls=_Commands,
    commands=[
        *(run, demo, doctor, status, queue, scan, detect, evaluate),
        *(adopt, backup, export, import_, restore, unpublish),
    ],
)
@click.version_option(__version__, prog_name="sidecar")
def main() -> None:
    """Skip Credits and Skip Intro for Jellyfin and Emby, found just before people watch."""
