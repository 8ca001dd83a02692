"""A loopback server of byte ranges that counts what it sends, and misbehaves on request."""

import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        server = self.server
        server.requests += 1
        server.headers_seen.append(self.headers)
        server.clients.add(self.client_address)
        path = server.folder / unquote(urlsplit(self.path).path).lstrip("/")
        if not path.is_file():
            return self.reply(404, {}, b"")
        size = path.stat().st_size
        first, last = map(int, re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers["Range"]).groups())
        if first >= size:
            return self.reply(416, {"Content-Range": f"bytes */{size}"}, b"")
        with path.open("rb") as file:
            file.seek(first)
            body = file.read(last - first + 1)
        reply = 206, {"Content-Range": f"bytes {first}-{first + len(body) - 1}/{size}", "ETag": '"1"'}, body
        if server.fault and server.requests > server.healthy_requests:
            reply = server.fault(*reply)
        return self.reply(*reply)

    def reply(self, status, headers, body):
        self.server.bytes_sent += len(body)
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, str(value))
        with suppress(ConnectionError):  # a client may hang up on a bad reply
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        """Keep the output quiet."""


class RangeServer(ThreadingHTTPServer):
    def __init__(self, folder: Path):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder = folder
        self.requests = self.bytes_sent = 0
        self.headers_seen = []
        self.clients = set()
        # After `healthy_requests`, `fault` rewrites each reply's status, headers and body.
        self.fault, self.healthy_requests = None, 0

    def url(self, path: Path) -> str:
        return f"http://127.0.0.1:{self.server_port}/{path.relative_to(self.folder)}"

    def handle_error(self, *_):
        """A client that hangs up is no error here."""


@contextmanager
def serving(folder: Path):
    with RangeServer(folder) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
