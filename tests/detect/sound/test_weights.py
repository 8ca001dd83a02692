"""Finding and fetching the speech model's weights. The hub is a stand-in on loopback."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from sidecar.config.settings import Settings
from sidecar.demo.parts import credit_cards, story
from sidecar.detect.sound import weights
from sidecar.detect.sound.talk_model import talk_model
from sidecar.health.problems import Kind
from sidecar.health.speech_model import SpeechModelWatch
from sidecar.runtime.clock import SystemClock
from tests.detect.credit_clips import clip, detect, dubbed
from tests.rig import until

CACHED = weights.weights_file()


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        is_served = self.server.content and self.path.endswith(f"/resolve/{weights.REVISION}/{weights.FILE}")
        self.send_response(200 if is_served else 503)
        self.send_header("Content-Length", len(self.server.content) if is_served else 0)
        self.send_header("X-Repo-Commit", weights.REVISION)
        self.send_header("ETag", '"abc"')
        self.end_headers()
        return is_served

    def do_GET(self):
        if self.do_HEAD():
            self.server.downloads += 1
            self.wfile.write(self.server.content)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.content, server.downloads = b"", 0
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.delenv("HF_HUB_OFFLINE")
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HOME", str(tmp_path))
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(weights, "HF_HUB_CACHE", tmp_path / "hub")
        yield server
        server.shutdown()


@pytest.mark.needs_weights
async def test_wrong_weights_are_refused_and_the_right_ones_are_fetched_once(hub):
    hub.content = b"a portal's sign-in page"
    assert "is damaged, or is not the speech model" in await weights.fetch()
    with pytest.raises(weights.NoWeights):
        talk_model()

    hub.content = CACHED.read_bytes()
    assert [await weights.fetch(), await weights.fetch(), hub.downloads] == ["", "", 2]
    assert talk_model()


async def test_what_an_interrupted_download_left_is_removed(hub):
    partial = weights.weights_file().parents[2] / "blobs" / "abc.1f2e3d4c.incomplete"
    partial.parent.mkdir(parents=True)
    partial.write_bytes(b"half")
    await weights.fetch()
    assert not partial.exists()


async def test_a_cache_that_cannot_be_written_is_named(hub, tmp_path):
    hub.content = b"weights"
    (tmp_path / "hub").write_text("a file")
    assert f"cannot be saved in {tmp_path / 'hub'}" in await weights.fetch()


@pytest.mark.needs_weights
async def test_a_named_folder_is_used_and_never_fetched_into(hub, tmp_path, monkeypatch):
    hub.content = b"weights"
    monkeypatch.setenv(weights.FOLDER_VARIABLE, "")  # so that it is cleared afterwards
    weights.use_folder(tmp_path)
    assert f"cannot be read from {tmp_path / weights.FILE}" in await weights.fetch()
    (tmp_path / weights.FILE).symlink_to(CACHED)
    assert (await weights.fetch(), hub.downloads) == ("", 0)
    assert talk_model()


@pytest.mark.needs_weights
async def test_the_daemon_lists_missing_weights_with_their_fix_until_they_are_there(hub, tmp_path, monkeypatch):
    monkeypatch.setenv(weights.FOLDER_VARIABLE, "")
    watch = SpeechModelWatch(SystemClock())
    watch.start(Settings(scan={"weights_dir": tmp_path}))
    await until(lambda: list(watch.problems()))
    [problem] = watch.problems()
    assert problem.kind is Kind.NO_SPEECH_MODEL
    assert str(tmp_path) in problem.cause
    assert "scan.weights_dir" in problem.fix

    (tmp_path / weights.FILE).symlink_to(CACHED)
    await watch.retry()
    assert list(watch.problems()) == []
    await watch.stop()

    watch.start(Settings())
    await until(lambda: list(watch.problems()))
    assert "could not be fetched" in next(watch.problems()).cause
    await watch.stop()


def test_a_scan_that_needs_hearing_gives_no_result_and_fetches_nothing(hub):
    hub.content = b"weights"
    with pytest.raises(weights.NoWeights):
        detect(dubbed(clip([story(20), credit_cards(30)]), talk=[(0, 32)]))
    assert hub.downloads == 0


def test_detect_leaves_unsure_what_needs_the_weights_and_says_how_to_get_them(hub):
    path = dubbed(clip([story(20), credit_cards(30)]), talk=[(0, 32)])
    command = [sys.executable, "-m", "sidecar", "detect", "--json", os.fspath(path)]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    line = json.loads(result.stdout)
    assert (line["segments"], line["duration"]) == ([], pytest.approx(50, abs=1))
    assert "speech model" in line["not_found"]["credits"]["reason"]
    assert line["not_found"]["recap"]["status"] == "absent"
    assert "could not be fetched" in result.stderr
    assert weights.FOLDER_VARIABLE in result.stderr


@pytest.mark.parametrize(
    ("name", "value", "told"),
    [
        ("all_proxy", "socks5://ann:secret@127.0.0.1:{port}", "not SOCKS"),
        ("SSL_CERT_FILE", "missing.pem", "SSL_CERT_FILE names missing.pem"),
        ("no_proxy", "127.0.0.1,fd00::/8", "is not the speech model"),  # so the download took place
    ],
)
async def test_a_download_copes_with_the_environment_or_names_the_variable(hub, monkeypatch, name, value, told):
    hub.content = b"weights"
    monkeypatch.setenv(name, value.format(port=hub.server_port))
    cause = await weights.fetch()
    assert told in cause
    assert "secret" not in cause
