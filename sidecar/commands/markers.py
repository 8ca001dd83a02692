"""`sidecar backup`, `sidecar restore`, `sidecar export`, `sidecar import` and `sidecar unpublish`."""

import sys
from contextlib import closing
from pathlib import Path
from typing import BinaryIO

import click

from sidecar.admin.unpublish import unpublish_server
from sidecar.admin.words import counted
from sidecar.app import Daemon, open_daemon
from sidecar.commands.common import config_option, run_async
from sidecar.config.loading import load_settings, require_servers
from sidecar.config.settings import Settings
from sidecar.runtime.clock import SystemClock
from sidecar.runtime.errors import Problem
from sidecar.runtime.files import replacing
from sidecar.runtime.logs import configure_logging
from sidecar.servers.errors import ServerError
from sidecar.store import backups
from sidecar.store.database import DATABASE_NAME, upgrade_if_alone
from sidecar.store.decisions import Choice, Decision
from sidecar.store.exporting import export_markers
from sidecar.store.importing import Clash, import_markers
from sidecar.store.store import Store


@click.command()
@config_option
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(config: Path | None, file: Path) -> None:
    """Copy the whole database to FILE. It is safe while the daemon runs."""
    if file == Path("-"):
        raise Problem("A backup cannot go to standard output. Give it a file's name.")
    data_dir = _with_database(config).data_dir
    backups.back_up(data_dir, file)
    click.echo(f"Backed up {data_dir / DATABASE_NAME} to {file}.")


@click.command()
@config_option
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def restore(config: Path | None, file: Path) -> None:
    """Put the backup FILE in place of the database, which is kept. Stop the daemon first."""
    data_dir = load_settings(config).data_dir
    kept = backups.restore(data_dir, file, SystemClock().now())
    click.echo(f"Restored {data_dir / DATABASE_NAME} from {file}.")
    if kept:
        click.echo(f"The database that it replaced is kept as {kept}. Restore that file to go back.")


@click.command()
@config_option
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True, path_type=Path), default="-")
def export(config: Path | None, file: Path) -> None:
    """Write all markers and edits to FILE as JSON, or to standard output."""
    data_dir = _with_database(config).data_dir
    backups.check_file_name(data_dir, file)
    with closing(_open(data_dir)) as store, store.database.snapshot():
        pieces = (piece.encode() for piece in export_markers(store))
        if file == Path("-"):
            sys.stdout.buffer.writelines(pieces)
            return
        try:
            with replacing(file.resolve()) as draft, draft.open("wb") as output:
                output.writelines(pieces)
        except OSError as error:
            raise Problem(f"Cannot write the export {file}: {error.strerror}.") from None


@click.command("import")
@config_option
@click.option("--keep-edits", is_flag=True, help="Where an edit here differs from the file's, keep the one here.")
@click.argument("file", type=click.File("rb"))
def import_(config: Path | None, keep_edits: bool, file: BinaryIO) -> None:
    """Read an export. Its markers go to files with the same content, on any server."""

    def report(clash: Clash) -> None:
        local, imported = _describe(clash.local), _describe(clash.imported)
        choice = f"kept {local} in place of {imported}" if keep_edits else f"replaced {local} with {imported}"
        click.echo(f"{clash.title!r}, {clash.imported.type}: {choice}.")

    with closing(_open(load_settings(config).data_dir)) as store:
        counts = import_markers(store, file, report, keep_edits=keep_edits)
    files, edits = counted(counts.files, "file"), counted(counts.edits, "edit")
    click.echo(f"Imported {files} and {edits} into {store.database.path}.")
    if counts.clashes and not keep_edits:
        click.echo(
            f"It overwrote {counted(counts.clashes, 'edit')} made here, which may be newer. "
            "Undo on each item's page brings one back, and --keep-edits keeps them."
        )


@click.command()
@config_option
@click.option("--server", metavar="NAME", help="Only this server.")
@click.option(
    "--put-back", is_flag=True, help="Restore the other tools' markers that you replaced with ours, or copied."
)
def unpublish(config: Path | None, server: str | None, put_back: bool) -> None:
    """Take every marker and EDL file of ours away. Stop the daemon first. Scans and edits are kept."""
    settings = _with_database(config)
    require_servers(settings)
    names = [known.name for known in settings.servers]
    if server and server not in names:
        raise Problem(f"No server is named {server!r}. The names are: {', '.join(names)}.")
    configure_logging(settings.log.model_copy(update={"level": "error"}))
    run_async(_unpublish(settings, server, put_back))


async def _unpublish(settings: Settings, only: str | None, put_back: bool) -> None:
    async with open_daemon(settings, SystemClock()) as daemon:
        daemon.catalog.states.leaving = True
        names = [only] if only else list(daemon.pipelines)
        unfinished = [name for name in names if not await _clear(daemon, name, put_back)]
        for name in () if only else daemon.store.seen.servers_with_markers():
            if name not in daemon.pipelines:
                click.echo(f"{name}: it has our markers, but is not in the settings. Add it again.", err=True)
                unfinished.append(name)
    if unfinished:
        raise Problem(f"Markers may remain, or may not be back, on {', '.join(unfinished)}.")


async def _clear(daemon: Daemon, name: str, put_back: bool) -> bool:
    try:
        cleared = await unpublish_server(daemon, name, put_back)
    except ServerError as error:
        click.echo(f"{name}: {error}", err=True)
        return False
    for problem in cleared.problems:
        click.echo(problem, err=True)
    click.echo(f"{name}: took our markers off {counted(cleared.files, 'file')}.")
    theirs = f"other tools' markers that you replaced or copied, on {counted(cleared.theirs, 'file')}"
    if cleared.theirs:
        click.echo(
            f"{name}: put back {theirs}." if put_back else f"{name}: {theirs}, stay away. --put-back restores them."
        )
    return not cleared.problems


def _describe(decided: Decision) -> str:
    spans = " and ".join(f"{start:g}-{end:g} s" for start, end in decided.spans)
    words = {Choice.DELETE: "a deletion", Choice.FOUND: "a return to the detected times", Choice.OURS: "Use ours"}
    words |= {Choice.THEIRS: "Keep theirs", Choice.NEITHER: "Put theirs back"}
    return words.get(decided.choice) or f"the {decided.choice} {spans}" if decided.choice else "an undo"


def _open(data_dir: Path) -> Store:
    upgrade_if_alone(data_dir)
    return Store(data_dir)


def _with_database(config: Path | None) -> Settings:
    settings = load_settings(config)
    if not (settings.data_dir / DATABASE_NAME).exists():
        raise Problem(
            f"There is no database in {settings.data_dir}. Pass the daemon's --config, or set SIDECAR_DATA_DIR."
        )
    return settings
