"""Counted, budgeted bytes, and the ways in which getting them fails."""

import hashlib
import os
import random
import subprocess
import sys

import httpx
import pytest

from sidecar.detect.request import ScanRequest
from sidecar.detect.scan import scan
from sidecar.media import source as source_module
from sidecar.media import transport
from sidecar.media.errors import BudgetSpent, Diverted, MediaChanged, MediaUnavailable, RangesIgnored, ServerAway
from sidecar.media.identity import identify
from sidecar.media.location import Location
from sidecar.media.source import HEAD, Budget, Source
from sidecar.model import ItemKind
from tests.media.range_server import serving

DATA = random.Random(1).randbytes(700_001)
KEY = {"X-Emby-Token": "hunter2"}


@pytest.fixture
def file(tmp_path):
    (tmp_path / "data").write_bytes(DATA)
    return tmp_path / "data"


def open_source(target, budget=10**9, **more):
    return Source(Location(str(target), **more), Budget(budget))


@pytest.mark.parametrize("over_http", [False, True])
def test_any_read_gives_the_files_bytes_even_from_a_tiny_cache(file, server, over_http, monkeypatch):
    monkeypatch.setattr(source_module, "CACHE_PAGES", 20)
    rng = random.Random(2)
    with open_source(server.url(file) if over_http else file) as source:
        for _ in range(60):
            offset, length = rng.randrange(len(DATA) + 9000), rng.choice([0, 1, 4096, 5000, 150_000])
            assert source.read(offset, length) == DATA[offset : offset + length]


def test_counts_agree_with_the_server_and_rereading_is_free(file, server):
    with open_source(server.url(file), headers=KEY) as source:
        for _ in range(2):
            source.read(300_000, 50_000)
        assert (source.bytes_read, source.requests) == (server.bytes_sent, server.requests)
    assert server.requests == 2
    assert len(server.clients) == 1
    assert all(headers["X-Emby-Token"] == "hunter2" for headers in server.headers_seen)


def test_one_budget_binds_several_sources_before_they_fetch(file):
    budget = Budget(2 * HEAD + 1000)
    with Source(Location(str(file)), budget) as first, Source(Location(str(file)), budget) as second:
        assert first.size == second.size
        with pytest.raises(BudgetSpent):
            second.read(200_000, 5000)
        assert first.bytes_read + second.bytes_read == 2 * HEAD


def test_a_rate_limit_waits_between_fetches(file, monkeypatch):
    waits = []
    monkeypatch.setattr(source_module.time, "sleep", waits.append)
    with open_source(file, bytes_per_second=HEAD // 100) as source:
        source.read(200_000, 1)
    assert sum(waits) == pytest.approx(100, abs=5)


def with_header(name, value):
    return lambda status, headers, body: (status, {**headers, name: value}, body)


def another_size(status, headers, body):
    return status, {**headers, "Content-Range": headers["Content-Range"] + "0"}, body


FAULTS = {
    "401": (lambda *_: (401, {}, b""), ServerAway),
    "429": (lambda *_: (429, {}, b""), ServerAway),
    "500": (lambda *_: (500, {}, b"oops"), MediaUnavailable),
    "page": (lambda *_: (200, {"Content-Type": "text/html"}, b"<html>Sign in</html>"), Diverted),
    "short": (lambda status, headers, body: (status, headers, body[:-1]), MediaUnavailable),
    "long": (lambda status, headers, body: (status, headers, body + b"x"), RangesIgnored),
    "whole file": (lambda *_: (200, {}, DATA), RangesIgnored),
    "another range": (with_header("Content-Range", "bytes 7-9/700001"), RangesIgnored),
    "new tag": (with_header("ETag", '"2"'), MediaChanged),
    "new size": (another_size, MediaChanged),
}


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("healthy_requests", [1, 4])
def test_a_fault_comes_out_of_a_scan_as_itself(clip, server, fault, healthy_requests):
    (server.fault, expected), server.healthy_requests = FAULTS[fault], healthy_requests
    with pytest.raises(MediaUnavailable) as caught:
        scan(ScanRequest(Location(server.url(clip) + "?api_key=hunter2", KEY), ItemKind.MOVIE))
    assert type(caught.value) is expected or fault == "new size"
    assert caught.value.cost.requests == server.requests == healthy_requests + 1
    assert "hunter2" not in str(caught.value)


def test_a_fault_at_any_request_is_never_a_result(clip, server):
    request = ScanRequest(Location(server.url(clip)), ItemKind.MOVIE)
    requests = scan(request).cost.requests
    server.fault = FAULTS["500"][0]
    for server.healthy_requests in range(0, requests, 2):
        server.requests = 0
        with pytest.raises(MediaUnavailable):
            scan(request)


def test_a_stall_in_the_body_times_out(file, server, monkeypatch):
    monkeypatch.setattr(transport, "TIMEOUT", httpx.Timeout(0.2))
    server.fault = lambda status, headers, body: (status, {**headers, "Content-Length": len(body)}, body[:10])
    with open_source(server.url(file)) as source, pytest.raises(MediaUnavailable, match="stalled"):
        source.read(0, 1)


def test_a_redirect_is_not_followed(file, server):
    with serving(file.parent) as other:
        server.fault = lambda *_: (302, {"Location": other.url(file)}, b"")
        with open_source(server.url(file), headers=KEY) as source, pytest.raises(MediaUnavailable, match="redirects"):
            source.read(0, 1)
        assert other.requests == 0


def test_what_is_not_there_is_unavailable(tmp_path, server):
    for target in (tmp_path / "gone" / "film.mkv", tmp_path, server.url(tmp_path / "gone"), "http://"):
        with pytest.raises(MediaUnavailable):
            identify(Location(str(target)))


def test_a_file_of_another_size_than_listed_has_changed(file):
    with pytest.raises(MediaChanged):
        identify(Location(str(file), size=len(DATA) - 1))


def test_a_file_touched_while_being_read_has_changed(file):
    with open_source(file) as source:
        source.read(0, 1)
        os.utime(file, (1, 1))
        with pytest.raises(MediaChanged):
            source.read(500_000, 1)


def test_a_file_is_opened_once_and_a_swap_by_renaming_is_still_noticed(file, monkeypatch):
    (other := file.with_name("other")).write_bytes(DATA[1:])
    opened, open_path = [], type(file).open
    monkeypatch.setattr(type(file), "open", lambda *arguments: opened.append(open_path(*arguments)) or opened[-1])
    with open_source(file) as source:
        for offset in (100_000, 300_000, 200_000):
            source.read(offset, 1)
        other.replace(file)
        with pytest.raises(MediaChanged):
            source.read(500_000, 1)
    assert [one.closed for one in opened] == [True]


def test_the_hash_keeps_its_stored_format(file, server):
    expected = hashlib.sha256(b"700001\n" + DATA[:65536] + DATA[-65536:]).hexdigest()
    assert identify(Location(str(file)))[0] == identify(Location(server.url(file)))[0] == expected
    assert server.requests == 2


def test_a_scan_reports_the_same_hash(clip):
    location = Location(str(clip))
    assert scan(ScanRequest(location, ItemKind.MOVIE)).content_hash == identify(location)[0]


def test_what_the_daemon_imports_loads_no_decoder():
    code = "import sys, sidecar.media.identity, sidecar.commands.detect; print({'av', 'numpy'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
