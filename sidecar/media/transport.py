"""Byte ranges of a mounted file or a URL. Whatever goes wrong here becomes a `MediaUnavailable`."""

import re
import stat
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import httpx

from sidecar.media.errors import Diverted, MediaChanged, MediaUnavailable, RangesIgnored, ServerAway
from sidecar.media.location import Location
from sidecar.runtime.certificates import NoCertificates, needs_check, tls_context, why_untrusted

TIMEOUT = httpx.Timeout(45, connect=10)  # long enough for a sleeping disk to spin up
ABOUT_THE_SERVER = (401, 429, 502, 503, 504)
UNCOMPRESSED = {"Accept-Encoding": "identity"}
CONTENT_RANGE = re.compile(r"bytes (\d{1,19})-(\d{1,19})/(\d{1,19})")


@dataclass(frozen=True)
class Version:
    """What tells one file from another under the same name."""

    size: int
    stamp: str = ""


class FileTransport:
    def __init__(self, location: Location) -> None:
        self._path = Path(location.target)
        self._file: BinaryIO | None = None  # on a cloud mount, each opening can be a request

    def fetch(self, offset: int, length: int, arrived: Callable[[int], None] = lambda _: None) -> tuple[bytes, Version]:
        try:
            if not stat.S_ISREG(self._path.stat().st_mode):
                raise MediaUnavailable("the path is not a regular file")
            self._file = self._file or self._path.open("rb")
            self._file.seek(offset)
            data = self._file.read(length)
            status = self._path.stat()  # of the path, so that a file swapped by renaming is noticed
        except OSError as error:
            raise MediaUnavailable(f"the file cannot be read: {error.strerror}") from None
        arrived(len(data))
        return data, Version(status.st_size, str(status.st_mtime_ns))

    def fetch_whole(self, target: str, most: int, arrived: Callable[[int], None]) -> bytes:
        """Another file, unless it is larger than `most`."""
        with closing(FileTransport(Location(target))) as other:
            if (size := other.fetch(0, 0)[1].size) > most:
                raise MediaUnavailable("the file is too large")
            return other.fetch(0, size, arrived)[0]

    def close(self) -> None:
        if self._file:
            self._file.close()
            self._file = None


class HttpTransport:
    def __init__(self, location: Location) -> None:
        self._location = location
        try:
            context = tls_context(needs_check(location.target, location.trust_certificate))
        except NoCertificates as error:
            raise ServerAway(str(error)) from None
        # No redirect is followed and no proxy is used: the headers may hold a key, which must reach no other host.
        self._client = httpx.Client(timeout=TIMEOUT, verify=context, follow_redirects=False, trust_env=False)

    def fetch(self, offset: int, length: int, arrived: Callable[[int], None] = lambda _: None) -> tuple[bytes, Version]:
        last = offset + length - 1
        headers = {**self._location.headers, "Range": f"bytes={offset}-{last}", **UNCOMPRESSED}
        try:
            with self._client.stream("GET", self._location.target, headers=headers) as reply:
                if offset == 0 and _is_empty_file(reply):
                    return b"", Version(0)
                version = _check_reply(reply, offset, last)
                return _read_body(reply, min(length, version.size - offset), arrived), version
        # httpx's own messages may quote the URL or a header, so only the kind of failure is passed on.
        except (httpx.InvalidURL, httpx.UnsupportedProtocol):
            raise MediaUnavailable("the URL is not valid") from None
        except httpx.TimeoutException:
            raise ServerAway("the server stalled") from None
        except httpx.ConnectError as error:
            cause = (
                "the server's certificate is not trusted" if why_untrusted(error) else "the server cannot be reached"
            )
            raise ServerAway(cause) from None
        except httpx.HTTPError as error:
            raise MediaUnavailable(f"the transfer broke off ({type(error).__name__})") from None

    def fetch_whole(self, target: str, most: int, arrived: Callable[[int], None]) -> bytes:
        """Another file of the same server, unless it is larger than `most`. The server need not answer ranges."""
        try:
            with self._client.stream("GET", target, headers={**self._location.headers, **UNCOMPRESSED}) as reply:
                if reply.status_code != 200:
                    raise MediaUnavailable(f"the server answered HTTP {reply.status_code}")
                body = bytearray()
                for chunk in reply.iter_raw():
                    body += chunk
                    arrived(len(chunk))
                    if len(body) > most:
                        raise MediaUnavailable("the file is too large")
                return bytes(body)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise MediaUnavailable(f"the transfer broke off ({type(error).__name__})") from None

    def close(self) -> None:
        self._client.close()


def is_url(target: str) -> bool:
    return target.lower().startswith(("http://", "https://"))


def transport_for(location: Location) -> FileTransport | HttpTransport:
    return HttpTransport(location) if is_url(location.target) else FileTransport(location)


def _is_empty_file(reply: httpx.Response) -> bool:
    return reply.status_code == 416 and bool(reply.headers.get("Content-Range") == "bytes */0")


def _check_reply(reply: httpx.Response, offset: int, last: int) -> Version:
    """Judge a reply by its headers alone, before any of its body is read."""
    if reply.status_code == 416:
        raise MediaChanged("the file is shorter than it was")
    if reply.is_redirect:
        host = reply.next_request.url.host if reply.next_request else "another address"
        raise Diverted(f"the server or its proxy redirects the video to {host} (HTTP {reply.status_code})")
    if not reply.is_success:
        failure = ServerAway if reply.status_code in ABOUT_THE_SERVER else MediaUnavailable
        raise failure(f"the server answered HTTP {reply.status_code}")
    if reply.headers.get("Content-Type", "").startswith(("text/html", "application/json")):
        raise Diverted("the server sent a page instead of the video")
    if reply.status_code != 206:
        raise RangesIgnored("the server ignores range requests")
    sent = CONTENT_RANGE.fullmatch(reply.headers.get("Content-Range", ""))
    if not sent or int(sent[1]) != offset or int(sent[2]) > last:
        raise RangesIgnored("the server sent another range than the one asked for")
    return Version(int(sent[3]), f"{reply.headers.get('ETag')} {reply.headers.get('Last-Modified')}")


def _read_body(reply: httpx.Response, length: int, arrived: Callable[[int], None]) -> bytes:
    body = bytearray()
    for chunk in reply.iter_raw():
        body += chunk
        arrived(len(chunk))
        if len(body) > length:
            raise RangesIgnored("the server sent more than the range asked for")
    if len(body) < length:
        raise MediaUnavailable("the server cut a range short")
    return bytes(body)
