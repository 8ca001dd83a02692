"""A .strm item has no bytes to hash, so an admin's times for it are tied to the item itself."""

import hashlib

from sidecar.model import Item, MediaFile

PREFIX = "strm:"


def stream_hash(item: Item, file: MediaFile) -> str:
    """What stands in for its content hash; empty for any other file. `file` must be fresh from the server."""
    if not file.is_stream:
        return ""
    # Its address is never kept, as it may hold a token. The title is added because Emby's ids repeat across servers.
    return PREFIX + hashlib.sha256(f"{file.key.source_id}\n{item.title}".encode()).hexdigest()


def is_stream_hash(content_hash: str) -> bool:
    return content_hash.startswith(PREFIX)
