"""Nothing leaves the machine unasked, whatever the environment says of proxies and certificates."""

import socket
import subprocess
import sys

import pytest

from sidecar.detect.sound import weights
from tests.faults.process import HURRIED, Run, wait_until
from tests.standin import Dialect, PluginKind, StandIn


@pytest.fixture
def server():
    with StandIn(Dialect.JELLYFIN_12, plugins=[PluginKind.BRIDGE]) as server:
        yield server


@pytest.fixture
def proxy(monkeypatch):
    """A listener that every proxy variable names. It accepts nobody, so whoever has called is still waiting."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        for spell in (str.lower, str.upper):
            monkeypatch.delenv(spell("no_proxy"), raising=False)
            for name in ("http_proxy", "https_proxy", "all_proxy"):
                monkeypatch.setenv(spell(name), f"http://127.0.0.1:{listener.getsockname()[1]}")
        yield listener


def test_a_scan_and_a_theme_search_call_nobody_and_store_no_device_id(server, videos, proxy, tmp_path, monkeypatch):
    show = server.library.add_series("Harbour")
    episodes = [server.library.add_episode(show, 1, n, video.path) for n, video in enumerate(videos[:3], 1)]
    server.audience.connect("ann").play(episodes[0])
    settings = {"scan__weights_dir": weights.weights_file().parent, "demand__lookahead": 0, **HURRIED}
    for name in ("ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY", "HF_HUB_OFFLINE", "XDG_CACHE_HOME", "CI"):
        monkeypatch.delenv(name, raising=False)
    (home := tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(home))

    with Run(tmp_path / "data", server, **settings) as run:
        run.logged("theme_learnt")
        wait_until(lambda: "credits" in [marker.type for marker in server.library.markers(episodes[0])])
        run.process.terminate()
        assert run.wait() == 0

    with pytest.raises(BlockingIOError):
        proxy.accept()
    assert list(home.rglob("*")) == []


def test_the_hubs_client_sees_its_switch(monkeypatch):
    monkeypatch.delenv("HF_HUB_DISABLE_TELEMETRY")
    code = "import sidecar.cli, huggingface_hub.constants as hub; assert hub.HF_HUB_DISABLE_TELEMETRY"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("name", "value"),
    [("ALL_PROXY", "socks5://127.0.0.1:{port}"), ("NO_PROXY", "fd00::/8"), ("SSL_CERT_FILE", "missing.pem")],
)
def test_the_daemon_and_the_doctor_go_straight_to_the_server(server, film, proxy, tmp_path, monkeypatch, name, value):
    for spelling in (name, name.lower()):
        monkeypatch.setenv(spelling, value.format(port=proxy.getsockname()[1]))
    server.library.add_film("Film", film.path)
    with Run(tmp_path / "data", server) as run:
        run.logged("server_connected")

    monkeypatch.setenv("SIDECAR_SERVERS__0__URL", server.url)
    monkeypatch.setenv("SIDECAR_SERVERS__0__API_KEY", server.api_key)
    doctor = subprocess.run([sys.executable, "-m", "sidecar", "doctor"], cwd=tmp_path, capture_output=True, text=True)

    assert (doctor.returncode, doctor.stderr) == (0, "")
    assert "from the middle of a video" in doctor.stdout
    with pytest.raises(BlockingIOError):
        proxy.accept()
