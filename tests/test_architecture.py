"""The tree is as the manual describes it."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
SOURCE = ROOT / "sidecar"


def test_the_manual_lists_the_tree():
    rows = re.findall(r"^\| (`.*?) \|", (ROOT / "docs/architecture.md").read_text(), re.MULTILINE)
    listed = {name.rstrip("/") for row in rows for name in re.findall(r"`(.*?)`", row)}
    assert listed == {path.name for path in SOURCE.iterdir() if not path.name.startswith(("_", "."))}


def matching(pattern, *folders, but=()):
    paths = [path for folder in folders for path in (SOURCE / folder).rglob("*.py")]
    names = {path.relative_to(SOURCE).as_posix(): path for path in paths}
    return [name for name, path in names.items() if not name.startswith(but) and re.search(pattern, path.read_text())]


def test_only_the_catalog_touches_the_tables_of_files_scans_and_themes():
    tables = "files|scans|themes|theme_searches|series"
    pattern = rf"(?<!sidecar\.)store\.({tables})\b|\b(FROM|INTO|UPDATE|JOIN) ({tables})\b"
    assert matching(pattern, ".", but=("catalog/", "store/")) == []


def test_listings_reach_the_catalog_only_through_the_intake():
    assert matching(r"\.take_listing\(", ".", but="catalog/") == ["upkeep/intake.py"]


def test_only_the_loop_writes_through_a_plugin_and_only_the_catalog_records_markers():
    assert matching(r"route\.write\(", ".") == ["publish/publisher.py"]
    assert matching(r"seen\.update\(.*\bmarkers=", ".") == ["catalog/catalog.py"]
