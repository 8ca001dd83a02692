"""`sidecar status`."""

from pathlib import Path
from typing import Any

import click

from sidecar.admin.words import counted, share, size
from sidecar.commands.client import ask, daemon_settings, echo_json, echo_table, json_option, printable
from sidecar.commands.common import config_option

WARNINGS = ("problem", "read_problem", "route_advice", "publish_problem", "coverage_doubt", "tracearr_problem")


@click.command()
@config_option
@json_option
def status(config: Path | None, as_json: bool) -> None:
    """Show the running daemon's servers, viewers and headline figures."""
    answer = ask(daemon_settings(config), "GET", "/api/status")
    if as_json:
        echo_json(answer)
        return
    servers = answer["servers"]
    echo_table(("SERVER", "STATE", "KIND", "ROUTE"), [_server_row(server) for server in servers])
    warnings = [f"{server['name']}: {server[name]}" for server in servers for name in WARNINGS if server[name]]
    warnings += [answer["store_problem"], answer["scan_problem"], answer["dry_run"] and "This is a dry run."]
    warnings += [answer["attention_count"] and "Some files need attention. The console's library lists them."]
    for warning in filter(None, warnings):
        click.echo(printable(warning))
    if answer["viewers"]:
        click.echo()
        echo_table(("VIEWER", "NEXT EPISODE", "WATCHING"), [_viewer_row(viewer) for viewer in answer["viewers"]])
    click.echo(f"\n{counted(answer['viewer_count'], 'viewer')} now.")
    click.echo(f"Ready before play: {answer['ready_before_play']} of {counted(answer['playbacks'], 'playback')}.")
    if reads := answer["recent_reads"]:
        read, whole = (sum(scan[name] for scan in reads) for name in ("bytes_read", "size"))
        click.echo(
            f"Read {size(read)} of {size(whole)} ({share(read, whole)}) in {counted(len(reads), 'recent scan')}."
        )


def _server_row(server: dict[str, Any]) -> list[str]:
    kind = f"{server['kind']} {server['version']}".strip()
    state = "up" if server["up"] else "key refused" if server["key_refused"] else "down"
    return [server["name"], state, kind or "-", server["route"] or "-"]


def _viewer_row(viewer: dict[str, Any]) -> list[str]:
    return [viewer["user"], viewer["next"]["state"] if viewer["next"] else "-", viewer["title"]]
