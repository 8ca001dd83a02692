"""Demand from what people watched before: resume, next up, recent plays, favourites and Tracearr."""

from collections.abc import Callable
from dataclasses import dataclass, field

from sidecar.demand.priority import Want
from sidecar.model import Item, Reason, User
from sidecar.servers.isolation import ask_each, ask_together
from sidecar.servers.server import MediaServer
from sidecar.servers.tracearr import Play, Tracearr

LIST_LENGTH = 10  # of each user's resume, next-up and favourites lists: about one row of the home screen
PLAYS_READ = 50
EXTRA_SERIES = 3  # rewatches, and favourites not yet begun, per user; each costs a request


@dataclass
class History:
    wants: list[Want] = field(default_factory=list)
    followed: set[str] = field(default_factory=set)  # series whose new episodes someone will want


async def read_history(
    server: MediaServer, tracearr: Tracearr | None, counts: Callable[[User], bool], since: float
) -> History:
    """A few requests for each recently active user, whatever the library's size."""
    history = History()
    users = [user for user in await server.users() if user.active_at >= since and counts(user)]
    (await ask_each(lambda user: _read_user(server, user, since, history), users)).raise_if_all_failed()
    if tracearr:
        plays = [play for play in await tracearr.history(since) if counts(play.user)]
        await _follow_plays(server, plays, bool(tracearr.server_id), history)
    return history


async def _read_user(server: MediaServer, user: User, since: float, history: History) -> None:
    latest: dict[str, Item] = {}
    for episode in await server.recently_played(user, PLAYS_READ):
        latest.setdefault(episode.series_id, episode)
    lists = {
        Reason.RESUME: await server.resume(user, LIST_LENGTH),
        Reason.NEXT_UP: await server.next_up(user, LIST_LENGTH),
    }
    # Emby's resume list also holds the next episodes.
    next_ids = {item.id for item in lists[Reason.NEXT_UP] if not item.played_at}
    lists[Reason.RESUME] = [item for item in lists[Reason.RESUME] if item.id not in next_ids]
    for reason, items in lists.items():
        for item in items:
            viewed_at = max(item.played_at, latest.get(item.series_id, item).played_at)
            history.wants.append(Want(item, reason, user.id, viewed_at))
    listed = {item.series_id for items in lists.values() for item in items}

    # Next up leaves out a series that is being watched for a second time.
    unlisted = [episode for series, episode in latest.items() if series not in listed and episode.played_at >= since]

    async def follow_rewatch(episode: Item) -> None:
        following = await server.following(episode, 1)
        history.wants += [Want(item, Reason.HISTORY, user.id, episode.played_at) for item in following]

    async def add_favourite(series_id: str) -> None:
        upcoming = await server.next_up(user, 1, series_id)
        favourites.extend(upcoming or filter(None, [await server.first_episode(series_id)]))

    await ask_each(follow_rewatch, unlisted[:EXTRA_SERIES])
    favourites, favourite_series = await server.favourites(user, LIST_LENGTH)
    not_begun = [series for series in favourite_series if series not in listed and series not in latest]
    await ask_each(add_favourite, not_begun[:EXTRA_SERIES])
    history.wants += [Want(item, Reason.FAVOURITE, user.id) for item in favourites]
    history.followed |= (listed | latest.keys() | set(favourite_series)) - {""}


async def _follow_plays(server: MediaServer, plays: list[Play], ids_are_ours: bool, history: History) -> None:
    latest: dict[tuple[str, str], Play] = {}
    for play in plays:
        if play.server_kind.casefold() == server.kind.casefold():
            latest.setdefault((play.user.id, play.name), play)
    listed = await ask_together(server.look_up, list({play.item_id for play in latest.values()}))
    items = {item_id: item for batch in listed.replies for item_id, item in batch.items()}

    async def follow(play: Play) -> None:
        if (item := items.get(play.item_id)) and (ids_are_ours or play.describes(item)):
            history.followed |= {item.series_id} - {""}
            upcoming = await server.following(item, 1) if play.finished else [item]
            # Tracearr has its own user ids, so a viewer here may be one already counted: count none.
            history.wants += [Want(episode, Reason.HISTORY, viewed_at=play.at) for episode in upcoming]

    await ask_each(follow, list(latest.values()))
