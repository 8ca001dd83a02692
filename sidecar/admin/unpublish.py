"""Takes all that is ours off the servers."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass, field

from sidecar.admin.settings import change_settings
from sidecar.app import Daemon
from sidecar.catalog.matching import describe
from sidecar.host import Host
from sidecar.model import Item, Marker, Record
from sidecar.pipeline import Pipeline
from sidecar.runtime.errors import Problem
from sidecar.servers.isolation import ABOUT_ONE_REQUEST, ask_together
from sidecar.servers.server import IDS_PER_REQUEST, MediaServer
from sidecar.store.decisions import Choice, decision


@dataclass
class Cleared:
    files: int = 0
    theirs: int = 0  # files on which other providers' markers were replaced, or live on as our copies
    problems: list[str] = field(default_factory=list)  # each means that a marker may remain, or is not back


async def leave(host: Host, put_back: bool) -> None:
    """Begins a dry run, so that nothing is published again, and then unpublishes in the background."""
    states = host.daemon.catalog.states
    if not host.daemon.settings.publish.dry_run:
        await change_settings(host, {"publish.dry_run": True})

    async def unpublish_all() -> list[str]:
        problems = []
        for name in host.daemon.pipelines:
            try:
                problems += (await unpublish_server(host.daemon, name, put_back)).problems
            except Problem as error:
                problems.append(f"{name}: {error}")
        return problems

    async with host.changing:
        if not states.leaving:
            states.leaving, host.leaving = True, asyncio.create_task(unpublish_all())
            host.leaving.add_done_callback(lambda _: setattr(states, "leaving", False))


async def unpublish_server(daemon: Daemon, name: str, put_back: bool) -> Cleared:
    """Raises ServerError if the server cannot be asked at all."""
    pipeline, catalog, cleared = daemon.pipelines[name], daemon.catalog, Cleared()
    # Our records may be older than the markers, as after a restore, so every file is looked at for our stamp.
    async for item in _all_items(await pipeline.connect(), cleared):
        await pipeline.intake.take(item)
        for file in item.files:
            try:
                state = await pipeline.publisher.look(item, file)
                if listed := await pipeline.publisher.edl.has_stamped(file, state.facts.edl_path):
                    catalog.take_identity(item, file)
                    daemon.store.seen.update(file.key, edl_path=state.facts.edl_path, edl_recheck=True)
                if not listed and state.ours and (record := catalog.take_identity(item, file)):
                    catalog.take_markers(record, state.facts.seen.markers or (), ())
            except (*ABOUT_ONE_REQUEST, OSError) as error:
                cleared.problems.append(f"{item.title!r}: {error}")
    after = ""
    while records := catalog.browse.of_server(name, after, IDS_PER_REQUEST):
        for record in records:
            await _withdraw(daemon, pipeline, record, put_back, cleared)
        after = records[-1].file.key.source_id
    return cleared


async def _withdraw(daemon: Daemon, pipeline: Pipeline, record: Record, put_back: bool, cleared: Cleared) -> None:
    choices, before = daemon.catalog.choices, daemon.catalog.states.of_record(record)
    facts = before.facts
    # A copy goes back even where an edit overruled it, unless the marker is served or a replacement holds it.
    elsewhere = {marker.type for marker in facts.theirs} | {kind for kind, spans in facts.replaced.items() if spans}
    copied = facts.decided.copies
    copies = [Marker(kind, *span) for kind in copied if kind not in elsewhere for span in copied[kind]]
    owed = record.gone_at is None and bool(copies or facts.replaced)
    if owed and put_back:  # only if asked, since a marker that an admin replaced may have skipped story
        choices.restore(record, copies)
        choices.decide(record, [decision(kind, Choice.NEITHER) for kind in facts.decided.replaced])
    await pipeline.publisher.publish(record.file.key, withdrawing=True)
    after = daemon.catalog.states.of_record(record, withdrawing=True)
    if why := after.facts.seen.failure or after.unserved[1]:
        missing = describe(after.facts.seen.to_restore, record.file.signature.runtime)
        cleared.problems.append(f"{record.item.title!r}{f' had {missing}' if missing else ''}: {why}")
    else:
        cleared.files += bool(before.ours or facts.seen.edl_path)
        cleared.theirs += owed


async def _all_items(server: MediaServer, cleared: Cleared) -> AsyncIterator[Item]:
    start = 0
    while item_ids := await server.video_ids(start, IDS_PER_REQUEST):
        answers = await ask_together(server.items, item_ids)
        cleared.problems += [f"Item {item_id}: {error}" for item_id, error in answers.failures]
        for items in answers.replies:
            for item in items:
                yield item
        start += len(item_ids)
