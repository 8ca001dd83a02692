"""A proxy, a certificate or a processor that is in the way is named, with a fix that works."""

import asyncio
import os
import subprocess
import sys

import pytest

from sidecar.admin.doctor import Grade, examine
from sidecar.admin.views.overview import checkup, health
from sidecar.config.settings import Settings
from sidecar.health.problems import Kind
from sidecar.servers.errors import Misconfigured
from sidecar.servers.http import direct_client
from sidecar.workers.process import ChildProcess
from tests.faults.process import Run
from tests.media.range_server import serving
from tests.standin import Fault
from tests.standin.https import behind_https

# As NumPy 2.4 words it.
NUMPY_REFUSAL = "NumPy was built with baseline optimizations: \n(X86_V2) but your machine doesn't support:\n(X86_V2)."


@pytest.fixture
def rig(rigged, film):
    rig = rigged()
    rig.film = rig.library.add_film("Film", film.path)
    return rig


async def failures(rig, url, **server):
    """What the doctor finds wrong with the server at that address, each with its fix."""
    settings = Settings(data_dir=rig.folder, servers=[{"url": url, "api_key": rig.server.api_key, **server}])
    child = ChildProcess()
    async with direct_client() as client:
        checks = await examine(settings, client, child)
    await child.close()
    return [f"{check.detail} {check.fix}" for check in checks if check.result is Grade.FAILED]


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        ('401 No\r\nWWW-Authenticate: Basic realm="home"', "asks for a password"),
        ("401 No\r\nLocation: /login", "asks for a password"),
        ("403 No\r\nContent-Type: text/html", "denies access"),
        ("407 No", "asks for a password"),
        ("302 Found\r\nLocation: /login?rd=/System/Info/Public", "sign-in page"),
        ("302 Found\r\nLocation: /auth/web/login", "sign-in page"),
    ],
)
async def test_a_proxy_that_wants_a_sign_in_is_not_taken_for_a_bad_key_or_a_new_address(rig, reply, advice):
    heard = []

    async def answer(reader, writer):
        heard.append(await reader.readuntil(b"\r\n\r\n"))
        writer.write(f"HTTP/1.1 {reply}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n".encode())
        writer.close()

    async with await asyncio.start_server(answer, "127.0.0.1") as proxy:
        [failure] = await failures(rig, f"http://127.0.0.1:{proxy.sockets[0].getsockname()[1]}")

    assert advice in failure
    assert "server's own address" in failure
    assert "key" not in failure
    assert "login" not in failure
    assert rig.server.api_key.encode() not in b"".join(heard)


async def test_video_that_is_redirected_is_not_blamed_on_a_disk(rig, tmp_path):
    await rig.start()
    with serving(tmp_path) as storage:
        rig.faults.add(Fault.REDIRECT, "media", to=storage.url(tmp_path / "film.mp4") + "?signature=secret")
        [failure] = await failures(rig, rig.server.url)
        [problem] = [one for one in (await checkup(rig.daemon)).problems if one.kind is Kind.READS_FAIL]

    for told in (failure, f"{problem.cause} {problem.fix}"):
        assert "redirects the video to 127.0.0.1" in told
        assert "server's own address" in told
        assert "disk" not in told
        assert "secret" not in told
    assert storage.requests == 0


@pytest.fixture
async def self_signed(rig, tmp_path):
    async with behind_https(rig.server, tmp_path) as url:
        yield url


async def test_a_self_signed_certificate_is_refused_until_it_is_trusted(rig, self_signed):
    [failure] = await failures(rig, self_signed)
    assert 'tick "Trust its certificate"' in failure
    assert rig.server.requests == []

    assert await failures(rig, self_signed, trust_certificate=True) == []
    assert rig.server.reads.requests


async def test_trust_in_one_server_does_not_spread_to_another(rig, self_signed):
    den = {"name": "den", "url": self_signed, "api_key": rig.server.api_key}
    await rig.start(servers=[den | {"trust_certificate": True}, den | {"name": "loft", "url": f"{self_signed}/loft"}])
    assert rig.pipeline.link.up
    with pytest.raises(Misconfigured, match="is not trusted"):
        await rig.daemon.pipelines["loft"].connect()
    await rig.stop()


async def test_a_private_authority_is_taken_from_ssl_cert_file(rig, self_signed, tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "missing.pem"))
    [failure] = await failures(rig, self_signed)
    assert f"SSL_CERT_FILE names {tmp_path / 'missing.pem'}" in failure

    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert.pem"))
    assert await failures(rig, self_signed) == []
    assert rig.server.reads.requests


async def test_a_processor_that_numpy_refuses_is_named(rig, film, tmp_path, monkeypatch, without_weights):
    (tmp_path / "numpy.py").write_text(f"raise RuntimeError({NUMPY_REFUSAL!r})")
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(tmp_path), *sys.path]))
    await rig.start(ChildProcess)
    await rig.watch(rig.film)
    await rig.work()

    [problem] = [one for one in rig.daemon.health.problems() if one.kind is Kind.DECODER_FAILS]
    assert "processor" in problem.cause
    assert "kvm64" in problem.fix
    assert Kind.DECODER_FAILS in [one.kind for one in health(rig.daemon).problems]
    detect = subprocess.run([sys.executable, "-m", "sidecar", "detect", film.path], capture_output=True, text=True)
    assert "kvm64" in detect.stderr
    assert "Traceback" not in detect.stderr
    with Run(tmp_path / "data", rig.server) as run:
        run.logged("server_connected")
