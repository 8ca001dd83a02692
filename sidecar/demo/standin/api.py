"""What Jellyfin and Emby still have in common: item queries, and the shared part of each reply."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import PurePosixPath
from typing import Any

from sidecar.demo.standin import files
from sidecar.demo.standin.audience import Audience, User, Viewer
from sidecar.demo.standin.library import Library
from sidecar.demo.standin.records import Item, ticks
from sidecar.demo.standin.wire import Call, Json, Refusal, Reply, Route, date, present

NOBODY = User("", 0)
SORT_KEYS: dict[str, Callable[[Item, User], Any]] = {
    "sortname": lambda item, user: (item.season_number or 0, item.number or 0, item.name.lower()),
    "datecreated": lambda item, user: item.created,
    "dateplayed": lambda item, user: user.of(item).last_played or 0,
}
USER_FILTERS: dict[str, Callable[[Item, User], bool]] = {
    "isplayed": lambda item, user: user.of(item).played,
    "isunplayed": lambda item, user: not user.of(item).played,
    "isfavorite": lambda item, user: user.of(item).favourite,
}


class Api(ABC):
    release: str

    def __init__(self, library: Library, audience: Audience) -> None:
        self.library, self.audience = library, audience

    @abstractmethod
    def key_of(self, call: Call) -> str | None:
        """The API key, if the call carries one in a form that this dialect accepts."""

    @abstractmethod
    def parse_id(self, text: str) -> str: ...

    @abstractmethod
    def by_id(self, item_id: str) -> Item | None:
        """What a query by ids finds."""

    @abstractmethod
    def item_json(self, item: Item, fields: Collection[str], user: User | None = None) -> Json: ...

    def routes(self) -> list[Route]:
        return [
            Route("GET", "/Items", self.items),
            Route("GET", "/Items/{}/File", self._file, "media"),
        ]

    def _file(self, call: Call, item_id: str) -> Reply:
        return files.send_file(call, self.item(item_id))

    def item(self, item_id: str) -> Item:
        if item := self.library.items.get(self.parse_id(item_id)):
            return item
        raise Refusal(404, "Item not found.")

    def version(self, item_id: str, source_id: str) -> Item:
        for version in self.item(item_id).versions:
            if version.source_id == source_id:
                return version
        raise Refusal(400, "No such media source.")

    def user(self, user_id: str) -> User:
        if user := self.audience.users.get(user_id.replace("-", "").lower()):
            return user
        raise Refusal(404, "User not found.")

    def optional_user(self, call: Call) -> User | None:
        return self.user(user_id) if (user_id := call.text("userId")) else None

    def users(self, call: Call) -> list[Json]:
        return [
            {
                "Name": user.name,
                "ServerId": self.library.server_id,
                "Id": user.id,
                "LastActivityDate": date(user.last_active),
                "Configuration": {"EnableNextEpisodeAutoPlay": True},
                "Policy": {"IsAdministrator": False, "IsDisabled": user.disabled},
            }
            for user in self.audience.users.values()
            if call.flag("isDisabled") in (None, user.disabled)
        ]

    def folders(self) -> list[Json]:
        return [
            {
                "Name": folder.name,
                "Locations": [folder.path],
                "CollectionType": "movies" if any(item.kind == "Movie" for item in folder.children) else "tvshows",
                "ItemId": folder.id,
            }
            for folder in self.library.folders.values()
        ]

    def items(self, call: Call, user_id: str | None = None) -> Json:
        user = self.user(user_id) if user_id else self.optional_user(call)
        wanted = [USER_FILTERS[name] for name in call.words("filters") if name in USER_FILTERS]
        if wanted and user is None:
            raise Refusal(400, "That filter needs a user.")
        viewer = user or NOBODY
        found = self.filtered(call, self._candidates(call, viewer if wanted else None))
        found = [item for item in found if all(keeps(item, viewer) for keeps in wanted)]
        return self.listing(call, self.ordered(call, found, viewer), user)

    def ordered(self, call: Call, found: list[Item], viewer: User) -> list[Item]:
        if call.text("ids"):
            found.reverse()  # never promised in the order asked
        order = call.words("sortBy") or ([] if call.text("ids") else ["sortname"])
        descending = call.words("sortOrder")[:1] == ["descending"]
        for key in (SORT_KEYS[name] for name in reversed(order) if name in SORT_KEYS):
            found.sort(key=lambda item: key(item, viewer), reverse=descending)
        return found

    def _candidates(self, call: Call, touched_by: User | None) -> Iterable[Item]:
        if ids := call.words("ids"):
            return [item for item_id in dict.fromkeys(ids) if (item := self.by_id(self.parse_id(item_id)))]
        parent = self.item(parent_id) if (parent_id := call.text("parentId")) else None
        if not call.flag("recursive"):
            return parent.children if parent else self.library.folders.values()
        if parent:
            return parent.descendants()
        if touched_by:
            return filter(self.library.has, touched_by.progress)
        return [item for item in self.library.items.values() if item.parent and not item.primary]

    def filtered(self, call: Call, items: Iterable[Item]) -> list[Item]:
        if kinds := call.words("includeItemTypes"):
            items = [item for item in items if item.kind.lower() in kinds]
        if media_types := call.words("mediaTypes"):
            items = [item for item in items if item.is_video and "video" in media_types]
        if (since := call.date("minDateLastSaved")) is not None:
            items = [item for item in items if item.saved >= since]
        if term := call.text("searchTerm"):
            items = [item for item in items if term.lower() in item.name.lower()]
        return list(items)

    def episodes(self, call: Call, series_id: str, start: Item | None) -> list[Item]:
        """A series from `start`, which is inclusive. One that is not in the list leaves nothing."""
        series = self.item(series_id)
        if series.kind != "Series":
            raise Refusal(404, "Series not found.")
        episodes = series.episodes()
        if call.text("startItemId"):
            episodes = episodes[episodes.index(start) :] if start and start in episodes else []
        return episodes

    def start_item(self, call: Call) -> Item | None:
        return self.library.items.get(self.parse_id(start)) if (start := call.text("startItemId")) else None

    def next_episodes(self, user: User, series: Iterable[Item]) -> list[Item]:
        return [episode for one in series for episode in self.audience.remaining(user, one)[:1]]

    def resumable(self, user: User) -> list[Item]:
        return [item for item in self.audience.history(user) if user.of(item).position]

    def listing(self, call: Call, items: Sequence[Item], user: User | None) -> Json:
        fields = call.words("fields")
        rows = [self.item_json(item, fields, user) for item in page(call, items)]
        return {"Items": rows, "TotalRecordCount": len(items)}

    def common_item_json(self, item: Item, fields: Collection[str], user: User | None) -> Json:
        has_file = item.is_video and item.form != "missing"
        series = item.parent if item.kind == "Season" else item.series
        season = item.parent if item.kind == "Episode" else None
        optional = {
            "Path": None if item.form == "missing" else item.path,
            "DateCreated": date(item.created),
            "ParentId": item.parent and item.parent.id,
            "Etag": f"{hash((item.saved, item.saves)) % 2**128:032x}",
        }
        return present(
            Name=item.name,
            ServerId=self.library.server_id,
            Id=item.id,
            Type=item.kind,
            CommunityRating=item.rating,
            IsFolder=not item.is_video,
            MediaType="Video" if item.is_video else None,
            Container=container(item) if has_file else None,
            RunTimeTicks=ticks(item.runtime) if has_file and item.runtime else None,
            PartCount=item.parts if item.parts > 1 else None,
            IndexNumber=item.number,
            IndexNumberEnd=item.number_end,
            ParentIndexNumber=item.season_number,
            SeriesName=series and series.name,
            SeriesId=series and series.id,
            SeasonName=season and season.name,
            SeasonId=season and season.id,
            UserData=user and _user_data(item, user),
            **{name: value for name, value in optional.items() if name.lower() in fields},
        )

    def common_source_json(self, version: Item) -> Json:
        remote = version.form == "strm"
        return present(
            Id=version.source_id,
            Name=PurePosixPath(version.path).stem,
            Protocol="Http" if remote else "File",
            Path=files.REMOTE_URL if remote else version.path,
            Type="Placeholder" if version.form in ("placeholder", "missing") else "Default",
            Container=container(version),
            Size=version.size,
            RunTimeTicks=ticks(version.runtime) if version.runtime else None,
            IsRemote=remote,
            IsInfiniteStream=False,
            MediaStreams=[{"Type": "Video", "Index": 0}],
        )

    def common_session_json(self, viewer: Viewer) -> Json:
        state: Json = {"CanSeek": False, "IsPaused": viewer.paused, "IsMuted": False, "RepeatMode": "RepeatNone"}
        if viewer.playing:
            state |= present(
                CanSeek=True,
                PositionTicks=ticks(viewer.position),
                MediaSourceId=viewer.item and viewer.item.source_id,
                PlayMethod="Transcode" if viewer.transcoding else "DirectPlay",
            )
        transcoding = {"VideoCodec": "h264", "IsVideoDirect": False, "IsAudioDirect": False}
        return present(
            Id=viewer.id,
            ServerId=self.library.server_id,
            UserId=viewer.user and viewer.user.id,
            UserName=viewer.user and viewer.user.name,
            AdditionalUsers=[],
            Client=viewer.client,
            DeviceId=viewer.device_id,
            DeviceName=f"{viewer.client} device",
            LastActivityDate=date(viewer.last_active),
            SupportsRemoteControl=viewer.remote_control,
            PlayState=state,
            NowPlayingItem=self._now_playing(viewer),
            TranscodingInfo=transcoding if viewer.transcoding else None,
        )

    def _now_playing(self, viewer: Viewer) -> Json | None:
        if viewer.item:
            # The item is the primary whichever version plays, with that version's runtime.
            playing = self.item_json(viewer.item.primary or viewer.item, ("path", "chapters", "datecreated"))
            playing |= present(RunTimeTicks=ticks(viewer.item.runtime) if viewer.item.runtime else None)
            return playing
        return None


def page(call: Call, rows: Sequence[Any]) -> Sequence[Any]:
    return rows[call.number("startIndex") or 0 :][: call.number("limit")]


def container(item: Item) -> str:
    return item.form if item.form in ("bluray", "dvd") else PurePosixPath(item.path).suffix.lstrip(".")


def _user_data(item: Item, user: User) -> Json:
    progress = user.of(item)
    return present(
        PlaybackPositionTicks=ticks(progress.position),
        PlayCount=int(progress.played),
        IsFavorite=progress.favourite,
        Played=progress.played,
        LastPlayedDate=date(progress.last_played),
        Key=item.id,
    )
