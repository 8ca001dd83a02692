"""Changing the settings from the console, and trying the alerts."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from operator import attrgetter
from typing import Any

import structlog
from pydantic import SecretStr, TypeAdapter, ValidationError

from sidecar.admin.actions import Admin, NotAllowed
from sidecar.admin.checks.disk import on_disk
from sidecar.admin.views.titles import shelves
from sidecar.app import Daemon
from sidecar.config.form import Control, Setting, groups, handle, in_page_words, label_of
from sidecar.config.saved import ConfigError, WrongValue, read_saved
from sidecar.config.settings import Settings
from sidecar.config.values import Url, label
from sidecar.health.delivery import Message, deliver, unusable
from sidecar.host import Host
from sidecar.runtime.errors import Problem
from sidecar.servers.errors import ServerError
from sidecar.servers.link import connect

CONNECTING_SECONDS = 3.0
TEST = Message("sidecar: test", "Alerts reach this address.")

log = structlog.get_logger()


async def change_settings(host: Host, changes: Mapping[str, Any]) -> None:
    """`changes` has dotted names. None returns a setting to its default. All are applied, or none."""
    async with host.changing:
        daemon = host.daemon
        if daemon.catalog.states.leaving:
            raise NotAllowed("Our markers are being taken away. Change the settings once that is done.")
        offered = {setting.name: setting for group in groups(daemon.settings) for setting in group.settings}
        saved = read_saved(daemon.settings.data_dir)
        for name, value in changes.items():
            if name not in offered:
                raise NotAllowed(f"{name[:60]!r} is not a setting that the console can change.")
            if source := host.sources.lock(name):
                raise NotAllowed(
                    f"{label_of(daemon.settings, name)} is set by {source}. Change it there, and restart the sidecar."
                )
            saved[name] = _with_secrets(offered[name], value, attrgetter(name)(daemon.settings))
        saved = {name: value for name, value in saved.items() if value is not None}
        try:
            settings = host.sources.settings(saved)
        except WrongValue as error:
            rule = in_page_words(daemon.settings, error.rule.replace("input should", "it should"))
            raise NotAllowed(f"{label_of(daemon.settings, error.setting)} is wrong: {rule}.") from None
        except ConfigError as error:
            raise NotAllowed(in_page_words(daemon.settings, str(error))) from None
        await _try_out(daemon, settings)
        await host.apply(saved)
        host.leaving = None  # its result may no longer hold
        log.info("settings_changed", names=sorted(changes))
    # The page that comes next should not say that the servers are down.
    with suppress(TimeoutError):
        async with asyncio.timeout(CONNECTING_SECONDS):
            while daemon.started and not all(pipeline.link.up for pipeline in daemon.pipelines.values()):
                await asyncio.sleep(0.05)


async def choose_libraries(host: Host, server: str, chosen: list[str]) -> None:
    """Excludes the libraries whose ids are not given, and lets the server be read."""
    settings, own = host.daemon.settings, Admin(host.daemon).pipeline_named(server).link.libraries
    if not any(one.id in chosen for one in own):
        raise NotAllowed("Tick at least one library.")
    # A name binds the libraries of every server.
    namesakes = {shelf.library.name.casefold() for shelf in shelves(host.daemon) if shelf.server != server}
    unticked = [one for one in own if one.id not in chosen and host.daemon.rules.wants(one)]
    left_out = [one.id if one.name.casefold() in namesakes else one.name for one in unticked]
    rows = {one.name: one.model_dump(exclude={"api_key"}, exclude_unset=True) for one in settings.servers}
    rows[server].pop("awaits_libraries", None)
    changes = {"exclude.libraries": settings.exclude.libraries + left_out} if left_out else {}
    await change_settings(host, {**changes, "servers": list(rows.values())})


async def send_test(daemon: Daemon) -> int:
    """Gives the number of addresses, all of which took the message."""
    if not (addresses := daemon.settings.notify.addresses):
        raise NotAllowed("There is no address to send to. Save one first.")
    if causes := await deliver(dict.fromkeys(addresses, TEST)):
        failed = (f"{label(addresses.index(address), address)}: {cause}" for address, cause in causes.items())
        raise Problem(f"The test did not reach {'; '.join(failed)}. Check the address, and that its service is up.")
    return len(addresses)


def _with_secrets(setting: Setting, value: Any, current: Any) -> Any:
    """The page never has the stored secrets, so it cannot send them back."""
    if value is None:
        return None
    if setting.control is Control.TABLE:
        return _row_with_key(setting, value, [current] if current else [])
    if setting.control is Control.SECRETS and isinstance(value, dict):
        return _edited(current, value)
    if setting.control is not Control.TABLES:
        return value
    if not isinstance(value, list):
        raise NotAllowed(f'"{setting.label}" is a list.')
    return [_row_with_key(setting, row, current) for row in value]


def _edited(current: list[SecretStr], edit: dict[str, Any]) -> list[Any]:
    """The page sends what to add and remove, so that it undoes nothing that another tab has saved."""
    remove, add = edit.get("remove"), edit.get("add")
    if not (isinstance(remove, list) and isinstance(add, list)):
        raise NotAllowed('Send a list of addresses, or the two lists "remove" and "add".')
    stored = {handle(secret): secret.get_secret_value() for secret in current}
    if not all(str(one) in stored for one in remove):
        raise NotAllowed("This page's list of addresses is out of date. Reload the page, and untick the address again.")
    return [address for name, address in stored.items() if name not in remove] + add


def _row_with_key(table: Setting, sent: Any, current_rows: list[Any]) -> dict[str, Any]:
    """A stored key stays with its address."""
    columns = [column.name for column in table.blank_row]
    # This also keeps out api_key_file, by which a caller could have any file sent to an address of theirs.
    if not (isinstance(sent, dict) and sent.keys() <= set(columns)):
        raise NotAllowed(f"An entry of {table.name} may have only: {', '.join(columns)}.")
    row = {name: value for name, value in sent.items() if value is not None}
    # The first column says what the entry is about. Loading would advise adding it to the config file.
    if table.blank_row[0].control is Control.TEXT and columns[0] not in row:
        raise NotAllowed(f'Fill in "{table.blank_row[0].label}" under {table.label}, or remove that entry.')
    if "api_key" not in columns or row.get("api_key"):
        return row
    try:
        url = TypeAdapter(Url).validate_python(str(row.get("url")).strip())
    except ValidationError:
        return row  # loading it names the fault
    if not (same := next((one for one in current_rows if one.url == url), None)):
        raise NotAllowed(f"Type the API key for {url}. A stored key is never sent to a new address.")
    return row | {"api_key": same.api_key.get_secret_value()}


async def _try_out(daemon: Daemon, settings: Settings) -> None:
    """Refuses a server that does not take its key or is there already, and an address that Apprise does not know."""
    stored, names = daemon.store.servers.ids(), dict[str, str]()
    known = {(server.url, server.api_key): stored.get(server.name) for server in daemon.settings.servers}
    for server in settings.servers if settings.servers != daemon.settings.servers else ():
        if (address := (server.url, server.api_key)) not in known:
            try:
                await (found := await connect(daemon.client, server)).libraries()
            except ServerError as error:
                raise NotAllowed(in_page_words(daemon.settings, str(error))) from None
            known[address] = found.identity.id
        if (first := names.setdefault(known[address] or server.url, server.name)) != server.name:
            raise NotAllowed(f"{first} and {server.name} are the same server. Remove one of the two.")
    changed = settings.notify.urls not in ([], daemon.settings.notify.urls)
    if changed and (faults := await on_disk(daemon.console_process, unusable, settings.notify.addresses)):
        raise NotAllowed(" ".join(faults))
