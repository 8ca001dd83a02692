import os
import re
import shutil
import subprocess
from contextlib import AsyncExitStack

import httpx
import pytest
from playwright.async_api import async_playwright, expect

from sidecar.app import open_daemon
from sidecar.config.loading import Sources
from sidecar.console.serving import serve_console
from sidecar.host import Host
from tests.console.scenes import PHONE
from tests.rig import ScriptedScanner

# It may reach nothing but the console.
CHROMIUM_FLAGS = [
    *("--headless", "--disable-gpu", "--disable-dev-shm-usage", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-extensions", "--no-proxy-server"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--remote-debugging-port=0",
    # Otherwise each window also renders its address bar's pop-ups, which costs more than the page does.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess,RenderDocument",
    "--disable-software-rasterizer",
]
if hasattr(os, "geteuid") and os.geteuid() == 0:
    CHROMIUM_FLAGS.append("--no-sandbox")  # Chromium refuses to start as root with its sandbox
# A test need not wait out the pause between two updates of a page.
POLL_SOONER = "{ const wait = setTimeout; setTimeout = (then, ms) => wait(then, then.name === 'poll' ? 400 : ms); }"

expect.set_options(timeout=30_000)


@pytest.fixture
def rig(rigged):
    return rigged()


@pytest.fixture
async def serve(rigged):
    """`await serve(rig, **settings)` starts the daemon and its console, and gives a client with no token."""
    async with AsyncExitStack() as stack:

        async def start(rig, console=None, **settings):
            if hasattr(rig, "console"):
                await rig.console.aclose()
            await rig.start(console={"port": 0, **(console or {})}, **settings)
            rig.console = await stack.enter_async_context(AsyncExitStack())
            rig.url = await rig.console.enter_async_context(serve_console(rig.daemon))
            client = httpx.AsyncClient(base_url=rig.url, timeout=60, trust_env=False)
            return await stack.enter_async_context(client)

        yield start


@pytest.fixture
async def hosted(rigged, monkeypatch, tmp_path):
    """`await hosted(rig, config)` opens a host on that config file, as `sidecar run` does, and gives a client."""
    monkeypatch.setenv("SIDECAR_CONSOLE__PORT", "0")
    async with AsyncExitStack() as stack:

        async def start(rig, config="", scanner=ScriptedScanner):
            await stack.aclose()
            (tmp_path / "config.toml").write_text(config)
            sources = Sources.read(tmp_path / "config.toml")
            daemon = await stack.enter_async_context(open_daemon(sources.load(), rig.clock, scanner))
            rig.daemon, rig.host = daemon, Host(daemon, sources)
            stack.push_async_callback(rig.host.stop)
            rig.url = await stack.enter_async_context(serve_console(daemon, rig.host))
            rig.client = await stack.enter_async_context(
                httpx.AsyncClient(base_url=rig.url, timeout=60, trust_env=False)
            )
            return rig.client

        yield start


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    """The address of one browser for all tests. Each has its own event loop, so each connects anew."""
    if not (program := shutil.which("chromium")):
        stop = pytest.fail if os.environ.get("SIDECAR_TEST_REQUIRE_BROWSER") == "1" else pytest.skip
        stop("there is no `chromium` on PATH; on Debian, apt-get install chromium")
    command = [program, *CHROMIUM_FLAGS, f"--user-data-dir={tmp_path_factory.mktemp('chromium')}", "about:blank"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as browser:
        try:
            address = next(found[0] for line in browser.stderr if (found := re.search(r"ws://\S+", line)))
            browser.stderr.close()  # or its log could fill the pipe
            yield address
        finally:
            browser.terminate()


@pytest.fixture
async def page(chromium):
    """A script error, a dialog or a breach of the content security policy fails the test."""
    async with async_playwright() as playwright:
        browser = await playwright.chromium.connect_over_cdp(chromium)
        page, faults = await browser.new_page(viewport=PHONE), []
        await page.add_init_script(POLL_SOONER)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        yield page
        await page.context.close()
    assert faults == []
