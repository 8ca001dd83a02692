"""`sidecar scan`."""

from pathlib import Path

import click

from sidecar.admin.words import counted, size, timecode
from sidecar.commands.client import ask, daemon_settings, echo_json, echo_table, json_option, printable
from sidecar.commands.common import config_option
from sidecar.runtime.errors import Problem
from sidecar.servers.http import route


@click.command()
@config_option
@json_option
@click.option("--server", metavar="NAME", help="The item's server, if there are several.")
@click.option("--season", is_flag=True, help="Ask for each episode of its season that needs a scan.")
@click.option("--wait", is_flag=True, help="Wait for the scan, and print what it found.")
@click.argument("item_id")
def scan(config: Path | None, as_json: bool, server: str | None, season: bool, wait: bool, item_id: str) -> None:
    """Ask the running daemon to scan an episode or a film now.

    ITEM_ID is in the address of the item's page, in the console or in the server's web client.
    """
    if season and wait:
        raise click.UsageError("--wait is for one item, and cannot go with --season.")
    if not item_id or "/" in item_id:
        raise Problem("ITEM_ID is the id alone. Copy just that from the item's address.")
    settings = daemon_settings(config)
    if not server:
        server, *others = (known["name"] for known in ask(settings, "GET", "/healthz")["servers"])
        if others:
            raise Problem(f"There are several servers. Name one with --server: {', '.join([server, *others])}.")
    path = route("api", "items", server, item_id, "scan-season" if season else "scan")
    answer = ask(settings, "POST", path, seconds=None, wait=wait)
    if as_json:
        echo_json(answer)
    elif done := answer["scan"]:
        outcome = done["outcome"].replace("_", " ")
        click.echo(
            printable(f"{done['title']}: {outcome}, {size(done['bytes_read'])} read in {done['seconds']:.1f} s.")
        )
        rows = [
            [one["type"], timecode(one["start"]), timecode(one["end"]), one["evidence"]] for one in done["segments"]
        ]
        if rows := rows + [[kind, "-", "-", note] for kind, note in done["notes"].items()]:
            echo_table(("TYPE", "START", "END", "WHY"), rows)
    else:
        if requested := answer["requested"]:
            echo_table(("ITEM", "TITLE"), [[entry["item_id"], entry["title"]] for entry in requested])
        click.echo(f"Asked for {counted(len(requested), 'scan')}.")
