"""What a release says about itself, and that any clone of it can be built."""

import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import httpx
import pytest
from click.testing import CliRunner

from sidecar import __version__
from sidecar.admin.words import CAUSE_LABELS
from sidecar.cli import main
from sidecar.console.serving import serve_console
from sidecar.runtime.activity import Cause

ROOT = Path(__file__).parents[1]
MANUAL = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "config.example.toml"]


async def test_the_command_the_console_and_the_changelog_show_one_version(rigged):
    assert CliRunner().invoke(main, ["--version"]).output == f"sidecar, version {__version__}\n"
    assert re.search(r"(?m)^## (.+)", (ROOT / "CHANGELOG.md").read_text())[1] == __version__
    rig = rigged()
    await rig.start(console={"port": 0})
    async with serve_console(rig.daemon) as url, httpx.AsyncClient(base_url=url, trust_env=False) as client:
        assert f"sidecar {__version__}" in (await client.get("/")).text


def test_users_meet_no_commit_hash():
    commit = re.compile(r"\b(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{7}\b")
    files = [*MANUAL, *ROOT.glob("deploy/*"), *ROOT.glob("sidecar/**/*.py"), *ROOT.glob("sidecar/**/*.html")]
    assert [(file.name, found) for file in files for found in commit.findall(file.read_text())] == []


def test_inner_terms_stay_on_the_architecture_page():
    inner = re.compile(r"coverage doubt|speculative|(an)?other provider|\bticks\b|\breconcile\b", re.IGNORECASE)
    pages = [page for page in MANUAL if page.name != "architecture.md"]
    pages += ROOT.glob("sidecar/console/templates/*.html")
    assert [(page.name, found[0]) for page in pages if (found := inner.search(page.read_text()))] == []


def test_every_cause_of_a_dropped_scan_has_a_label():
    assert set(CAUSE_LABELS) == set(Cause)


def test_the_readme_names_the_pythons_that_pip_accepts():
    accepted = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["requires-python"]
    oldest, too_new = re.fullmatch(r">=3\.(\d+),<3\.(\d+)", accepted).groups()
    assert f"Python 3.{oldest} to 3.{int(too_new) - 1}" in (ROOT / "README.md").read_text()


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_a_clone_by_git_for_windows_changes_no_byte(tmp_path):
    names = [".gitattributes", "Dockerfile", "deploy/entrypoint.sh", "sidecar/detect/sound/talk_head.npz"]
    for name in names:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / name)
    for command in (["init"], ["add", "."], ["checkout-index", "--all", "--prefix=clone/"]):
        subprocess.run(["git", "-c", "core.autocrlf=true", *command], cwd=tmp_path, check=True, capture_output=True)
    assert [name for name in names if (tmp_path / "clone" / name).read_bytes() != (ROOT / name).read_bytes()] == []
