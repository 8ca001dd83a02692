"""What one user's lists, or one play that Tracearr saw, say that someone will watch."""

from dataclasses import dataclass, field

from sidecar.demand.priority import Want
from sidecar.model import Item, Reason, Title, User
from sidecar.servers.isolation import ask_each
from sidecar.servers.server import MediaServer
from sidecar.servers.tracearr import Play

LIST_LENGTH = 10  # of each user's resume, next-up and favourites lists: about one row of the home screen
PLAYS_READ = 50
FAVOURITE_SERIES_READ = 100  # watched ones count too, since their new episodes are wanted
EXTRA_SERIES = 3  # rewatches, and favourites not yet begun, per user; each costs a request


@dataclass(frozen=True)
class Lists:
    wants: list[Want] = field(default_factory=list)
    followed: set[str] = field(default_factory=set)  # series whose new episodes someone will want
    favourites: list[Title] = field(default_factory=list)


async def read_user(server: MediaServer, user: User, since: float) -> Lists:
    """A few requests, whatever the library's size."""
    wants: list[Want] = []
    latest: dict[str, Item] = {}  # the last episode played, by series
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
            wants.append(Want(item, reason, user.id, viewed_at))
    listed = {item.series_id for items in lists.values() for item in items}

    # Next up leaves out a series that is being watched for a second time.
    unlisted = [episode for series, episode in latest.items() if series not in listed and episode.played_at >= since]

    async def follow_rewatch(episode: Item) -> None:
        following = await server.following(episode, 1)
        wants.extend(Want(item, Reason.HISTORY, user.id, episode.played_at) for item in following)

    async def add_favourite(series_id: str) -> None:
        upcoming = await server.next_up(user, 1, series_id)
        favourites.append(Title(upcoming[0].id) if upcoming else Title(series_id, "Series"))

    await ask_each(follow_rewatch, unlisted[:EXTRA_SERIES])
    favourites = [Title(item.id) for item in await server.unwatched_favourites(user, LIST_LENGTH)]
    favourite_series = await server.favourite_series(user, FAVOURITE_SERIES_READ)
    begun = listed | latest.keys()
    not_begun = [series for series, watched in favourite_series.items() if not watched and series not in begun]
    await ask_each(add_favourite, not_begun[:EXTRA_SERIES])
    return Lists(wants, (begun | favourite_series.keys()) - {""}, favourites)


async def read_play(server: MediaServer, play: Play, item: Item) -> Lists:
    upcoming = await server.following(item, 1) if play.finished else [item]
    # Tracearr has its own user ids, so a viewer here may be one already counted: count none.
    return Lists([Want(episode, Reason.HISTORY, viewed_at=play.at) for episode in upcoming], {item.series_id} - {""})
