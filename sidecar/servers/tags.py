"""Change tags, which tell from a cheap listing that an item's files are as they were.

A tag is the item's own part, then `id:part` for each other version. The server saves each version apart, so a tag has
to say which ones to ask about.
"""

import hashlib
from collections.abc import Iterable, Mapping

from sidecar.servers.http import Json

# Listing these touches no file, where MediaSources makes Jellyfin 10.11 touch each one twice.
TAG_FIELDS = "Etag,Path"


def make_tag(row: Json, other_ids: Iterable[str], rows: Mapping[str, Json]) -> str:
    """Empty if the server gave no Etag, or hides one of the versions, as Jellyfin 12 does."""
    others = {version_id: rows.get(version_id, {}) for version_id in sorted(other_ids)}
    if not all(version.get("Etag") for version in (row, *others.values())):
        return ""
    return " ".join([_part(row), *(f"{version_id}:{_part(version)}" for version_id, version in others.items())])


def other_version_ids(tag: str) -> list[str]:
    return [part.partition(":")[0] for part in tag.split()[1:]]


def _part(row: Json) -> str:
    facts = ascii([row.get(name) for name in ("Etag", "Path", "RunTimeTicks")])
    return hashlib.blake2b(facts.encode(), digest_size=8).hexdigest()
