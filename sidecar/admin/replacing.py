"""Putting our markers in place of another provider's, and theirs back, in a whole season or series."""

from collections.abc import Awaitable, Callable, Sequence

from sidecar.admin.actions import NotAllowed, each_file
from sidecar.admin.edits import Editor
from sidecar.admin.receipts import Receipt
from sidecar.admin.words import counted
from sidecar.app import Daemon
from sidecar.model import Item, MediaFile, SegmentType
from sidecar.servers.errors import ServerError


async def replace_in_season(daemon: Daemon, episodes: Sequence[Item], kind: SegmentType) -> Receipt:
    """Theirs stays wherever we have no marker, so that no episode loses its button."""
    editor = Editor(daemon)
    types = {one: (await editor.look(*one)).types[kind] for one in each_file(episodes)}
    marked = [one for one in types if types[one].delivery.theirs]
    contested = [one for one in marked if types[one].planned]
    only_theirs = len(marked) - len(contested)
    stays = f"Theirs stays in {counted(only_theirs, 'file')} where we have none." if only_theirs else ""
    if not contested:
        raise NotAllowed(stays or f"This season has no {kind} marker from another tool.")
    receipt = await _each(contested, editor.replace, kind, f"Players get our {kind}")
    return Receipt(receipt.delivered, f"{receipt.message} {stays}".strip())


async def remove_in_series(daemon: Daemon, episodes: Sequence[Item], kind: SegmentType) -> Receipt:
    """For a type that is turned off, so that no episode has a button for it."""
    if kind not in daemon.catalog.series.types_off(episodes[0]):
        raise NotAllowed(f"First turn the {kind} off for this series.")
    if advice := daemon.catalog.states.reach(episodes[0].server).removal_advice:
        raise NotAllowed(advice)
    editor = Editor(daemon)
    if not (marked := [one for one in each_file(episodes) if (await editor.look(*one)).types[kind].delivery.theirs]):
        raise NotAllowed(f"This series has no {kind} marker from another tool.")
    return await _each(marked, editor.replace, kind, f"The other tool's {kind} is removed")


async def put_back(daemon: Daemon, episodes: Sequence[Item], kind: SegmentType) -> Receipt:
    if not (replaced := [one for one in each_file(episodes) if kind in daemon.catalog.states.of(*one).facts.replaced]):
        raise NotAllowed(f"No {kind} marker was replaced in these episodes.")
    return await _each(replaced, Editor(daemon).undo_replace, kind, f"Players get the old {kind} times again")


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
