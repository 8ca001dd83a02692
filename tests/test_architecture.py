"""The tree is as the manual describes it."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
SOURCE = ROOT / "sidecar"


def test_the_manual_lists_the_tree():
    rows = re.findall(r"^\| (`.*?) \|", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE)
    listed = {name.rstrip("/") for row in rows for name in re.findall(r"`(.*?)`", row)}
    assert listed == {path.name for path in SOURCE.iterdir() if not path.name.startswith(("_", "."))}


@pytest.mark.parametrize(
    ("folder", "strangers"),
    [
        ("media", "detect|store|servers"),
        ("detect", "store|servers|catalog"),
        ("catalog", "servers|media|demand|workers|publish"),
        ("store", "servers|catalog"),
        ("console", "pipeline"),
    ],
)
def test_a_part_imports_none_that_it_should_know_nothing_of(folder, strangers):
    pattern = re.compile(rf"^\s*(from|import) sidecar\.({strangers})\b", re.MULTILINE)
    assert [path.name for path in (SOURCE / folder).rglob("*.py") if pattern.search(path.read_text())] == []
