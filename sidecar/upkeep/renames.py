"""Recognises a server whose name in the settings has changed, so that its scans stay its own."""

from collections.abc import Collection
from contextlib import suppress

import structlog

from sidecar.catalog.catalog import Catalog
from sidecar.servers.isolation import ask_together
from sidecar.servers.server import MediaServer
from sidecar.store.database import StoreError
from sidecar.store.store import Store

SAMPLE = 20

log = structlog.get_logger()


async def follow_rename(server: MediaServer, store: Store, catalog: Catalog, names: Collection[str]) -> None:
    """Call it before anything is stored or published for the server. `names` are all those in the settings."""
    ids, own_id = store.servers.ids(), server.identity.id
    if ids.get(server.name) not in (None, "", own_id):
        # Another server had this name. If this one had another, the two may have swapped.
        earlier = next((name for name, known in ids.items() if known == own_id), None)
        if earlier:
            _move(store, server.name, f"{server.name} ({ids[server.name]})", ids[server.name])
            _move(store, earlier, server.name, own_id)
            return
    for name, known in ids.items():
        if name in names:
            continue
        if known == own_id or (not known and not ids.get(server.name) and await _has_files_of(server, catalog, name)):
            _move(store, name, server.name, own_id)
    if store.servers.ids().get(server.name) != own_id:
        # A full disk must not keep the server from being watched. The next connection tries again.
        with suppress(StoreError), store.database.write():
            if ids.get(server.name):
                catalog.series.doubt_ids(server.name)
            store.servers.remember(server.name, own_id)


async def _has_files_of(server: MediaServer, catalog: Catalog, name: str) -> bool:
    """Release 0.1 stored no server's id, and no migration can find one out."""
    records = [record for record in catalog.browse.of_server(name, "", SAMPLE) if server.could_be_id(record.item.id)]
    batches = (await ask_together(server.items, [record.item.id for record in records])).replies
    listed = {(file.key.source_id, file.signature) for items in batches for item in items for file in item.files}
    return any((record.file.key.source_id, record.file.signature) in listed for record in records)


def _move(store: Store, old: str, new: str, server_id: str) -> None:
    with store.database.write():
        store.servers.rename(old, new)
        store.servers.remember(new, server_id)
    log.info("server_renamed", server=new, was=old)
