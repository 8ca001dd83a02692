"""Jellyfin 10.10, 10.11 and 12, with the differences that recordings of real servers show."""

import re
from collections.abc import Collection, Iterable
from urllib.parse import unquote

from sidecar.demo.standin import files
from sidecar.demo.standin.audience import Audience, User, Viewer
from sidecar.demo.standin.jellyfin import Jellyfin
from sidecar.demo.standin.library import Library
from sidecar.demo.standin.records import TICKS_PER_SECOND, Item
from sidecar.demo.standin.wire import Call, FileRange, Json, Refusal, Reply, Route, guid, present
from tests.standin.api import FullApi
from tests.standin.faults import break_off
from tests.standin.kinds import Dialect

KEY_CLIENT = "API key"
SERVER_ERROR = "Error processing request."


class FullJellyfin(FullApi, Jellyfin):
    """Before 12, an episode's versions count as merged by hand, and a film's as found in one folder."""

    def __init__(self, library: Library, audience: Audience) -> None:
        super().__init__(library, audience)
        self.dialect, self.release = library.dialect, library.dialect.version
        self._before_12 = self.dialect is not Dialect.JELLYFIN_12

    def routes(self) -> list[Route]:
        return [
            *super().routes(),
            Route("POST", "/Sessions/{}/Playing/Seek", self._seek),
            Route("GET", "/Items/{}", self._one_item),
            *([] if self._before_12 else [Route("GET", "/Items/{}/Collections", self._collections)]),
            *(Route(method, "/Videos/{}/stream", self._stream, "media", public=True) for method in ("GET", "HEAD")),
        ]

    def key_of(self, call: Call) -> str | None:
        legacy = self._before_12
        header = call.headers.get("authorization") or (call.headers.get("x-emby-authorization", "") if legacy else "")
        scheme, _, pairs = header.partition(" ")
        token = re.search(r'(?:^|,)\s*Token="?([^",]*)', pairs)
        if token and scheme.lower() in (("mediabrowser", "emby") if legacy else ("mediabrowser",)):
            return unquote(token[1])
        old = call.headers.get("x-emby-token") or call.headers.get("x-mediabrowser-token") or call.text("api_key")
        return call.text("ApiKey") or (old if legacy else None)

    def while_starting(self, call: Call) -> Reply:
        reply = super().while_starting(call)
        if self.dialect is Dialect.JELLYFIN_10_10:
            return reply
        if call.path.lower() == "/system/info/public":
            info = self._public_info(call) | {"StartupWizardCompleted": False}
            return Reply(body={key[0].lower() + key[1:]: value for key, value in info.items()})
        reply.headers["retry-after"] = "005"
        return reply

    def folders(self) -> list[Json]:
        off = self.library.disabled_providers
        return [
            folder | {"LibraryOptions": {"DisabledMediaSegmentProviders": off.get(folder["Name"], [])}}
            for folder in super().folders()
        ]

    def _plugins(self, call: Call) -> list[Json]:
        superseded, rows = "Superceded" if self.dialect is Dialect.JELLYFIN_10_10 else "Superseded", []
        for plugin, row in zip(self.library.plugins, super()._plugins(call), strict=True):
            if plugin in self.library.updated:
                rows += [row | {"Status": superseded}, row | {"Version": "99.0.0.0", "Status": "Restart"}]
            elif plugin not in self.library.uninstalled:
                rows.append(row)
        return rows

    def by_id(self, item_id: str) -> Item | None:
        item = super().by_id(item_id)
        return item if item and (self.library.lists_alternates or not item.primary) else None

    def ignores_dates(self, call: Call) -> bool:
        may_collapse = "movie" in call.words("includeItemTypes") and call.flag("collapseBoxSetItems") is not False
        return super().ignores_dates(call) or (self._before_12 and may_collapse and not call.text("userId"))

    def filtered(self, call: Call, items: Iterable[Item]) -> list[Item]:
        one_date = call.text("minDateLastSaved") and not call.text("minDateLastSavedForUser")
        if self.dialect is Dialect.JELLYFIN_10_10 and one_date and not self.ignores_dates(call):
            raise Refusal(500, SERVER_ERROR)
        found = super().filtered(call, items)
        if self._before_12 or not call.flag("recursive") or call.flag("collapseBoxSetItems") is False:
            return found
        holder = {member: collection for collection, members in self.library.members.items() for member in members}
        return list(dict.fromkeys(holder.get(item, item) for item in found))

    def _candidates(self, call: Call, touched_by: User | None) -> Iterable[Item]:
        found = super()._candidates(call, touched_by)
        return found if call.text("ids") else self._with_merged_versions(call, found)

    def _with_merged_versions(self, call: Call, items: Iterable[Item]) -> Iterable[Item]:
        if not self._before_12 or call.text("userId"):
            return items
        listed = []
        for item in items:
            merged = item.alternates and item.kind == "Episode"
            # By name, so the one that viewers see need not come first.
            listed += sorted(item.versions, key=lambda version: (version.name, version.path)) if merged else [item]
        return listed

    def episodes(self, call: Call, series_id: str, start: Item | None) -> list[Item]:
        primary = start and (start.primary or start)
        episodes = list(self._with_merged_versions(call, super().episodes(call, series_id, primary)))
        if start and self._before_12:
            return episodes[episodes.index(start) :] if start in episodes else []
        return episodes

    def resumable(self, user: User) -> list[Item]:
        items = super().resumable(user)
        return items if self._before_12 else [user.of(item).version or item for item in items]

    def _next_up(self, call: Call) -> Json:
        user, series_id = self.user(call.required("userId")), call.text("seriesId")
        started = self.audience.started_series(user)
        series = [self.item(series_id)] if series_id else started
        if self.dialect is Dialect.JELLYFIN_10_10 and call.flag("disableFirstEpisode"):
            series = [one for one in series if one in started]
        elif self.dialect is Dialect.JELLYFIN_10_10 and not series_id:
            series = dict.fromkeys([*started, *(one for one in self.library.items.values() if one.kind == "Series")])
        return self.listing(call, [self._as_last_watched(user, one) for one in self.next_episodes(user, series)], user)

    def _as_last_watched(self, user: User, episode: Item) -> Item:
        """Jellyfin 12 offers the version that matches the one last played."""
        if self._before_12 or not episode.alternates:
            return episode
        last = next((item for item in self.audience.history(user) if item.series is episode.series), None)
        place = last.versions.index(user.of(last).version) if last and user.of(last).version in last.versions else 0
        return episode.versions[place % len(episode.versions)]

    def _collections(self, call: Call, item_id: str) -> Json:
        item = self.item(item_id)
        holding = [collection for collection, members in self.library.members.items() if item in members]
        return self.listing(call, holding, self.user(call.required("userId")))

    def item_json(self, item: Item, fields: Collection[str], user: User | None = None) -> Json:
        row = super().item_json(item, fields, user)
        if "mediasourcecount" in fields and len(item.versions) > 1:
            row["MediaSourceCount"] = len(item.versions)
        if self._before_12 and item.kind == "Episode":
            for source in row.get("MediaSources", [])[1:]:
                source["Type"] = "Grouping"
        elif self._before_12 and item.primary:
            row["Type"] = "Video"
            del row.get("MediaSources", [])[1:]
        return row

    def _source_json(self, version: Item) -> Json:
        source = super()._source_json(version)
        if self.dialect is Dialect.JELLYFIN_10_11:
            self.library.file_touches += 2
        if version.form == "strm" and version.link_target:
            # A .strm file that names a local path.
            followed = self.dialect is Dialect.JELLYFIN_10_10
            source |= {"Protocol": "File", "IsRemote": followed, "ETag": version.file_tag}
            source |= {"Path": version.link_target, "Size": None} if followed else {"Path": version.path}
        elif version.link_target and self.dialect is Dialect.JELLYFIN_10_11:
            source["Path"] = version.link_target
        return present(**source)

    def _file(self, call: Call, item_id: str) -> Reply:
        item, reply = self.item(item_id), super()._file(call, item_id)
        sent = reply.body
        linked = item.link_target and self.dialect is Dialect.JELLYFIN_10_11
        # It announces the target's bytes, and then checks the range against the link's own length.
        if linked and isinstance(sent, FileRange) and sent.start + sent.length > item.own_size:
            return Reply(400, SERVER_ERROR, reply.headers | {"content-length": str(sent.length)}, break_off)
        return reply

    def _sessions(self, call: Call) -> list[Json]:
        within, now = call.number("activeWithinSeconds"), self.library.clock()
        active = [one for one in self.audience.viewers.values() if not within or now - one.last_active <= within]
        return [self._session_json(viewer) for viewer in active]

    def _session_json(self, viewer: Viewer) -> Json:
        queue = viewer.queue if self._before_12 else viewer.queue_at_last_stop
        row = super()._session_json(viewer) | present(PlaylistItemId=viewer.playlist_item_id)
        row["NowPlayingQueue"] = [{"Id": item.id, "PlaylistItemId": key} for key, item in queue.items()]
        if self._before_12:
            # The server made these when the queue was reported, so a poll touches no file.
            counts = self.library.sources_listed, self.library.file_touches
            row["NowPlayingQueueFullItems"] = [self._whole_item(item, None) for item in queue.values()]
            self.library.sources_listed, self.library.file_touches = counts
        return row

    def _commanded(self, session_id: str) -> Viewer:
        """Commanding a player gives the key a session of its own, with no user."""
        if all(viewer.client != KEY_CLIENT for viewer in self.audience.viewers.values()):
            self.audience.connect(None, client=KEY_CLIENT, remote_control=False)
        return self.viewer(session_id)

    def _seek(self, call: Call, session_id: str) -> Reply:
        self._commanded(session_id).receive_seek((call.number("seekPositionTicks") or 0) / TICKS_PER_SECOND)
        return Reply(204)

    def _one_item(self, call: Call, item_id: str) -> Json:
        return self._whole_item(self.item(item_id), self.user(call.required("userId")))

    def _whole_item(self, item: Item, user: User | None) -> Json:
        return self.item_json(item, ("path", "datecreated", "parentid", "etag", "mediasources", "chapters"), user)

    def _stream(self, call: Call, item_id: str) -> Reply:
        return files.stream(call, self.version(item_id, call.text("mediaSourceId") or guid(item_id)))
