"""`sidecar queue`."""

from pathlib import Path

import click

from sidecar.commands.client import ask, daemon_settings, echo_json, echo_table, json_option
from sidecar.commands.common import config_option

FIELDS = ("priority", "reason", "user_count", "server", "item_id", "title")


@click.command()
@config_option
@json_option
def queue(config: Path | None, as_json: bool) -> None:
    """Show the running daemon's queue, in the order that workers take it."""
    answer = ask(daemon_settings(config), "GET", "/api/queue")
    if as_json:
        echo_json(answer)
        return
    rows = [
        [stage.replace("_", " ") + " (theme)" * entry["learning"], *(entry[field] for field in FIELDS)]
        for stage in ("in_flight", "waiting", "settling")
        for entry in answer[stage]
    ]
    if rows:
        echo_table(("STAGE", "PRIORITY", "REASON", "VIEWERS", "SERVER", "ITEM", "TITLE"), rows)
    click.echo(f"{len(answer['waiting'])} of at most {answer['limit']} waiting.")
