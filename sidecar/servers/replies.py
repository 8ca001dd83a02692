"""Turns the JSON that Jellyfin and Emby share into the model. Both leave out what is null."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime

from sidecar.media.subtitle_names import best_first
from sidecar.model import FileKey, Item, ItemKind, Library, MediaFile, Session, Signature, SubtitleFile, Title, User
from sidecar.servers.http import Json
from sidecar.servers.tags import make_tag

TICKS_PER_SECOND = 10_000_000
KINDS = {"Episode": ItemKind.EPISODE, "Movie": ItemKind.MOVIE}
STREAM = "It is a .strm file or another remote source."
DISC_CONTAINERS = {"iso", "bluray", "blurayiso", "dvd", "dvdiso", "bdmv"}
QUEUE_KEPT = 20


def to_ticks(seconds: float) -> int:
    return round(seconds * TICKS_PER_SECOND)


def from_ticks(ticks: int | None) -> float:
    return (ticks or 0) / TICKS_PER_SECOND


def to_date(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def from_date(text: str | None) -> float:
    """Dates only rank demand, so one that is missing or makes no sense counts as long ago."""
    try:
        moment = datetime.fromisoformat(text or "")
    except (TypeError, ValueError):
        return 0.0
    return max(0.0, moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())


def plain_id(text: str) -> str:
    """Plugins and webhook templates print GUIDs with dashes."""
    return text.replace("-", "").lower()


def parse_items(server: str, rows: list[Json]) -> list[Item]:
    return [item for row in rows if (item := parse_item(server, row))]


def parse_item(server: str, row: Json) -> Item | None:
    """None for music, live TV, missing episodes and things that are not in the library."""
    if row.get("Type") not in KINDS or not row.get("Id") or row.get("LocationType") == "Virtual":
        return None
    return Item(
        server=server,
        id=str(row["Id"]),
        kind=KINDS[row["Type"]],
        name=_text(row, "Name"),
        series_id=_text(row, "SeriesId"),
        series_name=_text(row, "SeriesName"),
        season=_number(row, "ParentIndexNumber"),
        episode=_number(row, "IndexNumber"),
        last_episode=_number(row, "IndexNumberEnd"),
        files=tuple(_parse_file(server, row, source) for source in row.get("MediaSources") or () if source.get("Id")),
        added_at=from_date(row.get("DateCreated")),
        played_at=from_date((row.get("UserData") or {}).get("LastPlayedDate")),
    )


def parse_title(row: Json) -> Title:
    rating, added_at = float(row.get("CommunityRating") or 0), from_date(row.get("DateCreated"))
    title = Title(str(row["Id"]), row["Type"], added_at, min(10.0, rating), _text(row, "Path"))
    is_season = title.kind == "Season"
    return replace(title, series_id=_text(row, "SeriesId"), season=_number(row, "IndexNumber")) if is_season else title


def with_versions(item: Item, row: Json, version_rows: Mapping[str, Json]) -> Item:
    """Adds what only each version's own row says: its path before any link is followed, and when it was saved."""
    rows = {**version_rows, item.id: row}
    files = tuple(_with_link_path(file, _text(rows.get(file.version_id, {}), "Path")) for file in item.files)
    others = [file.version_id for file in files if file.version_id != item.id]
    return replace(item, files=files, change_tag=make_tag(row, others, rows) if files else "")


def parse_session(server: str, row: Json) -> Session | None:
    playing, state = row.get("NowPlayingItem") or {}, row.get("PlayState") or {}
    if not (item := parse_item(server, playing)):
        return None
    return Session(
        id=_text(row, "Id"),
        user=User(_text(row, "UserId"), _text(row, "UserName")),
        client=_text(row, "Client"),
        item=item,
        source_id=_text(state, "MediaSourceId"),
        position=from_ticks(state.get("PositionTicks")),
        runtime=from_ticks(playing.get("RunTimeTicks")),
        paused=bool(state.get("IsPaused")),
        # A remux is also called a transcode, but costs the server little.
        transcoding=state.get("PlayMethod") == "Transcode"
        and not (row.get("TranscodingInfo") or {}).get("IsVideoDirect"),
        seekable=bool(row.get("SupportsRemoteControl") and state.get("CanSeek")),
        queue=_upcoming(row, (item.id, _text(state, "MediaSourceId"))),
    )


def parse_activity(rows: list[Json]) -> dict[str, float]:
    """When each user last did anything in any of these sessions, playing or not."""
    dates = [(from_date(row.get("LastActivityDate")), _text(row, "UserId")) for row in rows if isinstance(row, dict)]
    return {user_id: at for at, user_id in sorted(dates) if user_id}


def parse_user(row: Json) -> User:
    return User(row["Id"], _text(row, "Name"), from_date(row.get("LastActivityDate")))


def parse_library(row: Json) -> Library:
    options = row.get("LibraryOptions") or {}
    # Where an Emby folder has a network share set, its items' paths may be in that form.
    shares = [info.get("NetworkPath") for info in options.get("PathInfos") or ()]
    folders = (*(row.get("Locations") or ()), *filter(None, shares))
    turned_off = tuple(map(str, options.get("DisabledMediaSegmentProviders") or ()))
    return Library(_text(row, "ItemId"), _text(row, "Name"), folders, turned_off)


def _upcoming(session: Json, playing_ids: tuple[str, ...]) -> tuple[str, ...]:
    """Jellyfin 12 shows the last playback's queue until the first item ends, so the queue must name this very entry."""
    entries = [entry for entry in session.get("NowPlayingQueue") or () if isinstance(entry, dict)]
    entry_id = session.get("PlaylistItemId")
    for place, entry in enumerate(entries):
        if entry_id and entry.get("PlaylistItemId") == entry_id and entry.get("Id") in playing_ids:
            return tuple(_text(later, "Id") for later in entries[place + 1 :][:QUEUE_KEPT])
    return ()


def _parse_file(server: str, row: Json, source: Json) -> MediaFile:
    path = _text(source, "Path")
    # Emby has no file tag, and its path is the next best thing. Only Emby gives a version an ItemId.
    signature = Signature(
        int(source.get("Size") or 0), from_ticks(source.get("RunTimeTicks")), source.get("ETag") or path
    )
    obstacle = _obstacle(row, source, signature)
    if source.get("Protocol") != "File" or source.get("IsRemote"):
        # A .strm file's path is a URL that may hold someone's token.
        path, signature = "", Signature(0, signature.runtime, "")
    key, version_id = FileKey(server, source["Id"]), source.get("ItemId") or source["Id"]
    return MediaFile(
        key,
        version_id,
        path,
        signature,
        obstacle,
        is_stream=obstacle is STREAM,
        subtitle_files=_subtitle_files(source, path),
    )


def _subtitle_files(source: Json, video: str) -> tuple[SubtitleFile, ...]:
    """Text files only. For a track inside the video, or in a .mks file, the server would run ffmpeg over all of it."""
    indexes = {
        _text(stream, "Path"): index
        for stream in source.get("MediaStreams") or ()
        if stream.get("Type") == "Subtitle" and stream.get("IsExternal") is True
        if not (stream.get("IsForced") or stream.get("IsExternalUrl"))
        and (index := _number(stream, "Index")) is not None
    }
    return tuple(SubtitleFile(path, indexes[path]) for path in best_first(video, indexes)) if video else ()


def _with_link_path(file: MediaFile, own_path: str) -> MediaFile:
    return replace(file, link_path=own_path) if file.path and own_path != file.path else file


def _obstacle(row: Json, source: Json, signature: Signature) -> str:
    container = _text(source, "Container").lower()
    if source.get("Type") == "Placeholder":
        return "It is a placeholder with no file."
    if source.get("IsInfiniteStream"):
        return "It is live or still being recorded."
    if source.get("Protocol") != "File" or source.get("IsRemote") or container == "strm":
        return STREAM
    if source.get("VideoType", "VideoFile") != "VideoFile" or container in DISC_CONTAINERS:
        return "It is a disc folder or image."
    if (row.get("PartCount") or 1) > 1:
        return "It is split over several files."
    if not (signature.size and signature.runtime):
        return "The server has not measured the file yet."
    return ""


def _text(row: Json, name: str) -> str:
    # JSON can carry half a surrogate pair, which neither SQLite nor a page can.
    return str(row.get(name) or "").encode(errors="replace").decode()


def _number(row: Json, name: str) -> int | None:
    return row[name] if isinstance(row.get(name), int) else None
