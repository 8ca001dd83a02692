"""`sidecar export`, `sidecar import` and `sidecar unpublish`."""

from contextlib import closing
from pathlib import Path
from typing import BinaryIO

import click

from sidecar.app import open_daemon
from sidecar.commands.common import config_option, run_async
from sidecar.config.loading import load_settings, require_servers
from sidecar.config.settings import Settings
from sidecar.pipeline import Pipeline
from sidecar.runtime.clock import SystemClock
from sidecar.runtime.errors import Problem
from sidecar.runtime.logs import configure_logging
from sidecar.servers.errors import ServerError
from sidecar.store.database import DATABASE_NAME
from sidecar.store.store import Store
from sidecar.store.transfer import LARGEST_IMPORT, export_markers, import_markers


@click.command()
@config_option
@click.argument("file", type=click.File("wb", atomic=True, lazy=True), default="-")
def export(config: Path | None, file: BinaryIO) -> None:
    """Write all markers and edits to FILE as JSON, or to standard output."""
    with closing(Store(_with_database(config).data_dir)) as store:
        text = export_markers(store)
    file.write(text.encode())


@click.command("import")
@config_option
@click.argument("file", type=click.File("rb"))
def import_(config: Path | None, file: BinaryIO) -> None:
    """Read an export. Its markers go to files with the same content, on any server."""
    with closing(Store(load_settings(config).data_dir)) as store:
        counts = import_markers(store, file.read(LARGEST_IMPORT + 1))
    click.echo(f"Imported {counts['files']} files and {counts['edits']} edits into {store.database.path}.")


@click.command()
@config_option
@click.option("--server", metavar="NAME", help="Only this server.")
def unpublish(config: Path | None, server: str | None) -> None:
    """Take every marker and EDL file of ours away. Stop the daemon first. Scans and edits are kept."""
    settings = _with_database(config)
    require_servers(settings)
    names = [known.name for known in settings.servers]
    if server and server not in names:
        raise Problem(f"No server is named {server!r}. The names are: {', '.join(names)}.")
    configure_logging(settings.log.model_copy(update={"level": "error"}))
    # A dry run is what keeps the daemon from publishing again afterwards, so it must not block this too.
    settings.publish = settings.publish.model_copy(update={"dry_run": False})
    if unfinished := run_async(_unpublish(settings, [server] if server else names)):
        raise Problem(f"Markers may remain on {', '.join(unfinished)}.")


async def _unpublish(settings: Settings, names: list[str]) -> list[str]:
    async with open_daemon(settings, SystemClock()) as daemon:
        return [name for name in names if not await _clear(daemon.pipelines[name], daemon.store)]


async def _clear(pipeline: Pipeline, store: Store) -> bool:
    try:
        server = await pipeline.link.dial()
        await pipeline.publisher.find_routes(server)
    except ServerError as error:
        click.echo(f"{pipeline.name}: {error}", err=True)
        return False
    pipeline.link.mark_up(server)
    cleared, finished = 0, True
    for record in filter(None, map(store.files.get, store.publications.keys(pipeline.name))):
        before = store.publications.get(record.file.key)
        after = await pipeline.publisher.withdraw(record)
        if after.owed or after.markers or after.edl_path:
            finished = False
            click.echo(f"{record.item.title!r}: {after.note}", err=True)
        elif before.markers or before.edl_path:
            cleared += 1
    click.echo(f"{pipeline.name}: took our markers off {cleared} files.")
    return finished


def _with_database(config: Path | None) -> Settings:
    settings = load_settings(config)
    if not (settings.data_dir / DATABASE_NAME).exists():
        raise Problem(
            f"There is no database in {settings.data_dir}. Pass the daemon's --config, or set SIDECAR_DATA_DIR."
        )
    return settings
