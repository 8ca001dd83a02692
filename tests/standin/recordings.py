"""Recordings of real Jellyfin servers, and their library rebuilt on the stand-in."""

import json
import re
from functools import cache

import pytest

from tests.standin.kinds import Dialect
from tests.standin.specs import REFERENCE

FILES = {Dialect.JELLYFIN_10_10: "10.10.7", Dialect.JELLYFIN_10_11: "10.11.11", Dialect.JELLYFIN_12: "12.0"}
JELLYFINS = list(FILES)
needs_recordings = pytest.mark.skipif(
    not (REFERENCE / "recorded").is_dir(), reason="no recordings: set SIDECAR_TEST_API_REFERENCE to the API reference"
)
ID = re.compile("[0-9a-f]{32}")
LINK_TARGET = "/media/cloud/a2f3c9.mkv"
STRM_TARGET = "/media/cloud/a1f3c9.mkv"


@cache
def exchanges(dialect):
    lines = (REFERENCE / "recorded" / f"jellyfin-{FILES[dialect]}.jsonl").read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


def plugin_exchanges(dialect):
    lines = (REFERENCE / "recorded" / "plugins.jsonl").read_text(encoding="utf-8").splitlines()
    return [one for one in map(json.loads, lines) if one["server"] == FILES[dialect]]


def recorded(dialect, note):
    """The first exchange whose note starts so."""
    return next(exchange for exchange in exchanges(dialect) if exchange["note"].startswith(note))


def rows(dialect, note):
    return recorded(dialect, note)["reply"]["Items"]


class RecordedLibrary:
    """Names, numbers, paths and sizes come from the recording. Which rows a request gives is left to the stand-in."""

    def __init__(self, server, folder):
        self._library, self._dialect, self._folder = server.library, server.dialect, folder
        self.items = {}  # by recorded id
        listed = [
            row for one in exchanges(self._dialect) if "fields=" in one["request"] for row in one["reply"]["Items"]
        ]
        self._details = {row["Id"]: row for row in listed}
        self._sources = {source["Id"]: source for row in listed for source in row["MediaSources"]}
        for row in recorded(self._dialect, "libraries")["reply"]:
            self.items[row["ItemId"]] = self._library.add_folder(row["Name"], row["Locations"][0])
        for row in rows(self._dialect, "Series listing, with a collection, not collapsed"):
            library = "Private" if row["Name"] == "Linked" else "Shows"
            self.items[row["Id"]] = self._library.add_series(row["Name"], library=library)
        self._add_videos()
        collection = recorded(self._dialect, "a collection's members, recursive")
        members = [self.items[row["Id"]] for row in collection["reply"]["Items"]]
        (shuffled,) = (item for item in self.items.values() if item.name == "Shuffled")
        self.items[ID.search(collection["request"])[0]] = self._library.add_collection("Open films", *members, shuffled)

    def _add_videos(self):
        everything = rows(self._dialect, "feed, everything has changed")
        viewed = {row["Id"] for row in rows(self._dialect, "versions: the series as a viewer sees it")}
        merged = [row for row in everything if row.get("SeriesName") == "Twice" and row["Id"] not in viewed]
        for row in (row for row in everything if row not in merged):
            source = self._source(row["Id"], linked=row.get("SeriesName") == "Linked")
            if row["Type"] == "Movie":
                item = self._library.add_film(row["Name"], **source)
            else:
                place = self.items[row["SeriesId"]], row["ParentIndexNumber"], row["IndexNumber"]
                item = self._library.add_episode(
                    *place, name=row["Name"], number_end=row.get("IndexNumberEnd"), **source
                )
            item.parts = row.get("PartCount", 1)
            self.items[row["Id"]] = item
        for row in merged:
            episodes = self.items[row["SeriesId"]].episodes()
            primary = next(episode for episode in episodes if episode.number == row["IndexNumber"])
            self._add_version(primary, row["Id"], row["Name"])
        for item_id, row in self._details.items():
            for source in row["MediaSources"]:
                if item_id in self.items and source["Id"] not in self.items:
                    name = source["Path"].rpartition("/")[2].rpartition(".")[0]
                    self._add_version(self.items[item_id], source["Id"], name)

    def _add_version(self, primary, recorded_id, name):
        version = self.items[recorded_id] = self._library.add_version(primary, **self._source(recorded_id))
        version.name = name

    def _source(self, recorded_id, linked=False):
        if not (source := self._sources.get(recorded_id)):
            return {"link_target": LINK_TARGET} if linked else {"size": 5_875_561}  # as the Bridge is told of one
        path = self._details.get(recorded_id, {}).get("Path", source["Path"])
        if source["Container"] == "strm":
            path = "/media/shows/Odd/Season 01/Odd S01E06.strm"
            return {"path": path, "form": "strm", "link_target": STRM_TARGET, "size": 24, "runtime": 0}
        file = self._folder / recorded_id
        with file.open("wb") as sparse:
            sparse.truncate(source["Size"])
        target = LINK_TARGET if linked else ""
        return {"file": file, "path": path, "runtime": source["RunTimeTicks"] / 1e7, "link_target": target}
