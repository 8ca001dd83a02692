"""Putting our markers in place of another provider's, and theirs back, in a whole season or series."""

from collections.abc import Awaitable, Callable, Sequence

from sidecar.admin.actions import Admin, NotAllowed, each_file
from sidecar.admin.edits import Editor
from sidecar.admin.receipts import Receipt
from sidecar.admin.words import counted
from sidecar.app import Daemon
from sidecar.model import Item, MediaFile, SegmentType
from sidecar.servers.errors import ServerError


async def replace_in_season(daemon: Daemon, item: Item, kind: SegmentType) -> Receipt:
    """Theirs stays wherever we have no marker, so that no episode loses its button."""
    editor, contested, only_theirs = Editor(daemon), [], 0
    for episode, file in await _files(daemon, item):
        if (await editor.served(episode, file)).of(ours=False, kind=kind):
            if editor.has_ours(file, kind):
                contested.append((episode, file))
            else:
                only_theirs += 1
    stays = f"Theirs stays in {counted(only_theirs, 'file')} where we have none." if only_theirs else ""
    if not contested:
        raise NotAllowed(stays or f"This season has no {kind} marker from another tool.")
    receipt = await _each(contested, editor.replace, kind, f"Players get our {kind}")
    return Receipt(receipt.delivered, f"{receipt.message} {stays}".strip())


async def undo_replace_in_season(daemon: Daemon, item: Item, kind: SegmentType) -> Receipt:
    editor = Editor(daemon)
    replaced = [(episode, file) for episode, file in await _files(daemon, item) if kind in editor.replaced(file)]
    if not replaced:
        raise NotAllowed(f"No {kind} marker was replaced in this season.")
    return await _each(replaced, editor.undo_replace, kind, f"Players get the old {kind} times again")


async def remove_in_series(daemon: Daemon, item: Item, kind: SegmentType) -> Receipt:
    """For a type that is turned off, so that no episode has a button for it."""
    if kind not in daemon.catalog.series.types_off(item):
        raise NotAllowed(f"First turn the {kind} off for this series.")
    if advice := daemon.desks[item.server].publisher.removal_advice:
        raise NotAllowed(advice)
    editor = Editor(daemon)
    files = await _series_files(daemon, item)
    if not (marked := [one for one in files if (await editor.served(*one)).of(ours=False, kind=kind)]):
        raise NotAllowed(f"This series has no {kind} marker from another tool.")
    return await _each(marked, editor.replace, kind, f"The other tool's {kind} is removed")


async def put_back_in_series(daemon: Daemon, item: Item, kind: SegmentType) -> Receipt:
    editor = Editor(daemon)
    if not (replaced := [one for one in await _series_files(daemon, item) if kind in editor.replaced(one[1])]):
        raise NotAllowed(f"No {kind} marker was removed in this series.")
    return await _each(replaced, editor.undo_replace, kind, f"Players get the old {kind} times again")


async def _series_files(daemon: Daemon, item: Item) -> list[tuple[Item, MediaFile]]:
    desk = daemon.desks[item.server]
    return each_file(await desk.listed([episode.id for episode in await desk.link.server.episodes(item.series_id)]))


async def _files(daemon: Daemon, item: Item) -> list[tuple[Item, MediaFile]]:
    return each_file(await Admin(daemon).season(item))


async def _each(
    files: Sequence[tuple[Item, MediaFile]],
    change: Callable[[Item, MediaFile, SegmentType], Awaitable[Receipt]],
    kind: SegmentType,
    success: str,
) -> Receipt:
    """One file's failure does not stop the rest. The first is told in full."""
    failures = []
    for episode, file in files:
        try:
            receipt = await change(episode, file, kind)
        except (NotAllowed, ServerError) as error:
            receipt = Receipt(False, str(error))
        if not receipt.delivered:
            failures.append(f"{episode.title}: {receipt.message}")
    total = counted(len(files), "file")
    if failures:
        return Receipt(False, f"{success} in {len(files) - len(failures)} of {total}. {failures[0]}")
    return Receipt(True, f"{success} in {total}.")
