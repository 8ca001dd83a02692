"""A file's bytes, by HTTP range."""

import re

from sidecar.demo.standin.records import Item
from sidecar.demo.standin.wire import Call, FileRange, Refusal, Reply

# A .strm file's target. The name is reserved and never resolves, and the stand-in never asks for it.
REMOTE_URL = "http://remote.invalid/video.mkv"


def send_file(call: Call, item: Item) -> Reply:
    item.reads.requests += 1
    if item.form == "strm":
        return Reply(body=REMOTE_URL)
    if item.form not in ("file", "iso") or item.file is None or not item.file.is_file():
        raise Refusal(404, "Could not find file.")
    size, headers = item.size_on_disk, {"accept-ranges": "bytes", "etag": f'"{item.file_tag}"'}
    # Like ASP.NET, pass over a header that is malformed or asks for several ranges.
    asked = re.fullmatch(r"bytes=(\d+)-(\d*)|bytes=-(\d+)", call.headers.get("range", ""))
    if asked is None or call.headers.get("if-range", headers["etag"]) != headers["etag"]:
        return Reply(200, FileRange(item, 0, size), headers)
    first = max(0, size - int(asked[3])) if asked[3] else int(asked[1])
    last = min(int(asked[2] or size), size - 1)
    if first > last:
        raise Refusal(416, headers={"content-range": f"bytes */{size}"})
    headers["content-range"] = f"bytes {first}-{last}/{size}"
    return Reply(206, FileRange(item, first, last - first + 1), headers)


def stream(call: Call, item: Item) -> Reply:
    """The streaming route sends the file itself only when asked for it as it is, and never for a disc folder."""
    if call.flag("static") and item.form not in ("bluray", "dvd"):
        return send_file(call, item)
    item.reads.requests += 1
    item.reads.transcodes += 1
    return Reply(200, "A transcode has started.", {"accept-ranges": "none", "content-type": "video/mp2t"})
