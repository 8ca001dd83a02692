"""A pytest plugin for what tests need from outside: the speech model's weights, and no skips where all is at hand.

`--quick` leaves out the tests that need video, a browser or the weights, those that serve the console, and those
marked `slow`. Of a test that runs a whole daemon (the `rigged` fixture), it keeps only the first set of parameters.
"""

import asyncio
import os

import av
import pytest

from sidecar.detect.sound import weights
from tests import clips

MISSING_WEIGHTS = pytest.StashKey[str]()
HEAVY = {"chromium", "needs_weights", "slow"}  # fixtures and markers


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="only the tests that need no video, browser or download")


def pytest_configure(config):
    """Fetches the weights once, into Hugging Face's cache. After that, nothing that a test starts asks the hub."""
    config.addinivalue_line("markers", "needs_weights: skipped without the speech model's weights")
    config.addinivalue_line("markers", "may_skip: needs a kind of machine, so it may skip where skips are forbidden")
    config.addinivalue_line("markers", "slow: starts Python again and again, so --quick leaves it out")
    os.environ.pop(weights.FOLDER_VARIABLE, None)  # each test clears it too
    may_fetch = not (config.option.quick or hasattr(config, "workerinput"))
    config.stash[MISSING_WEIGHTS] = asyncio.run(weights.fetch()) if may_fetch else weights.why_missing()
    os.environ["HF_HUB_OFFLINE"] = "1"


def pytest_collection_modifyitems(config, items):
    if not config.option.quick:
        return
    kept, left_out, with_daemon = [], [], set()
    for item in items:
        needs = {*item.fixturenames, *(marker.name for marker in item.iter_markers())}
        is_heavy = needs & HEAVY or needs >= {"serve", "rigged"}
        function = item.nodeid.partition("[")[0]
        (left_out if is_heavy or function in with_daemon else kept).append(item)
        if "rigged" in needs:
            with_daemon.add(function)
    config.hook.pytest_deselected(items=left_out)
    items[:] = kept


@pytest.fixture(autouse=True, scope="session")
def no_video_when_quick(request):
    """A test is skipped as it asks for a stored clip or encodes one, so a new test needs no marker.

    Without the weights no clip can be scanned, so the same tests are skipped then.
    """
    open_media = av.open

    def skip(*arguments):
        pytest.skip(request.config.stash[MISSING_WEIGHTS] or "needs video")

    def open_to_read(file, mode="r", *arguments, **options):
        return skip() if mode == "w" else open_media(file, mode, *arguments, **options)

    with pytest.MonkeyPatch.context() as patch:
        if request.config.option.quick or request.config.stash[MISSING_WEIGHTS]:
            patch.setattr(clips, "made_once", skip)
            patch.setattr(av, "open", open_to_read)
        yield


def pytest_runtest_setup(item):
    if item.get_closest_marker("needs_weights") and (missing := item.config.stash[MISSING_WEIGHTS]):
        pytest.skip(missing)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    return report if item.config.option.quick or item.get_closest_marker("may_skip") else _failed_if_skipped(report)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _failed_if_skipped((yield))


def _failed_if_skipped(report):
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get("SIDECAR_TEST_FORBID_SKIPS") == "1":
        report.outcome, report.longrepr = "failed", f"This test must run here. {report.longrepr[2]}"
    return report


@pytest.fixture
def without_weights(monkeypatch, tmp_path):
    monkeypatch.setenv(weights.FOLDER_VARIABLE, str(tmp_path / "no weights"))
