"""What a kill in the middle of a write leaves behind, and for how long."""

import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from click.testing import CliRunner

from sidecar.cli import main
from sidecar.publish.routes import edl
from sidecar.runtime.files import replacing, write_private
from sidecar.store.backups import back_up
from sidecar.store.database import LIVE_FILES
from sidecar.store.store import Store

PRELUDE = """
import os, signal, sys
from pathlib import Path
from sidecar.runtime.files import write_private
os.fsync = lambda file: signal.raise_signal(signal.SIGKILL)
folder = Path(sys.argv[1])
"""


def killed_in(statement, folder):
    run = subprocess.run([sys.executable, "-c", PRELUDE + statement, folder], cwd=Path(__file__).parents[2])
    assert run.returncode == -signal.SIGKILL


def files(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.name not in LIVE_FILES}


@pytest.mark.parametrize(
    "statement",
    [
        "write_private(folder / 'settings.json', 'a key')",
        "from sidecar.store import backups; backups.back_up(folder, folder / 'backups/sidecar-2020-01-01.db')",
        "from sidecar.store import backups; backups.restore(folder, folder / 'backups/mine.db', 0)",
    ],
)
async def test_the_next_start_clears_what_a_kill_left(rigged, statement):
    rig = await rigged().start()
    await rig.stop()
    (data := rig.settings.data_dir).joinpath("backups").mkdir(exist_ok=True)
    back_up(data, data / "backups/mine.db")
    before = files(data)
    killed_in(statement, data)
    assert files(data) > before
    await rig.start()
    assert files(data) == before


@pytest.mark.parametrize(
    ("then", "left"),
    [(lambda path: write_private(path, "new"), {"a.edl"}), (lambda path: edl._put(path, "", "new", None), set())],
)
def test_outside_the_data_folder_the_next_change_to_the_file_clears_its_draft(tmp_path, then, left):
    killed_in("write_private(folder / 'a.edl', 'new')", tmp_path)
    then(tmp_path / "a.edl")
    assert files(tmp_path) == left


async def test_what_release_0_3_left_is_cleared_and_the_users_files_stay(rigged):
    rig = await rigged().start()
    await rig.stop()
    (data := rig.settings.data_dir).joinpath("backups").mkdir(exist_ok=True)
    for name, mode in [
        ("tmp/settings.json", 0o700),
        ("tmpsettings/settings.json", 0o755),
        ("tmpab12cd34/notes.txt", 0o700),
        ("restore-20260101/sidecar.db", 0o700),
        ("restore-original/sidecar.db", 0o755),
        ("backups/draft-mine/sidecar.db", 0o700),
    ]:
        (data / name).parent.mkdir()
        (data / name).parent.chmod(mode)
        (data / name).touch()
    (data / "tmplinked01").symlink_to(data / "tmp")
    before = set(data.rglob("*"))
    for folder, prefix, name in [
        (data, "tmp", "settings.json"),
        (data, "draft-", "sidecar.db"),
        (data, "restore-", "draft-ab12cd34/sidecar.db"),
        (data, "import-", "checked.db"),
        (data / "backups", "draft-", "sidecar.db"),
    ]:
        left = Path(tempfile.mkdtemp(dir=folder)).rename(folder / f"{prefix}x7_k2q9a") / name
        left.parent.mkdir(exist_ok=True)
        left.touch()
    await rig.start()
    await rig.stop()
    assert set(data.rglob("*")) - {data / name for name in LIVE_FILES} == before - {data / name for name in LIVE_FILES}


def test_a_write_that_fails_keeps_the_earlier_file_and_leaves_no_draft(tmp_path):
    write_private(path := tmp_path / ("long" * 63), "old")
    with pytest.raises(ZeroDivisionError), replacing(path) as draft:
        draft.write_text(str(1 / 0))
    assert (files(tmp_path), path.read_text(), path.stat().st_mode & 0o777) == ({path.name}, "old", 0o600)


def test_an_export_follows_a_link_keeps_the_mode_and_matches_standard_output(tmp_path):
    Store(tmp_path).close()
    (real := tmp_path / "real.json").touch(0o600)
    (tmp_path / "link.json").symlink_to(real)
    runner = CliRunner(env={"SIDECAR_DATA_DIR": str(tmp_path)})
    assert runner.invoke(main, ["export", str(tmp_path / "link.json")]).exit_code == 0
    assert (real.read_text(), real.stat().st_mode & 0o777) == (runner.invoke(main, ["export"]).stdout, 0o600)
    assert "Cannot write the export" in runner.invoke(main, ["export", str(tmp_path / "missing/a.json")]).output
