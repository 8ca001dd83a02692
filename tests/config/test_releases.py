"""A release's config files and environments mean today what they meant then.

Each case in tests/formats/settings-N.json has a config file, an environment, and what that release loaded from them.
"""

import json
import re
from pathlib import Path

import pytest
from pydantic import SecretStr

from sidecar.config.loading import ignored_variables, load_settings
from sidecar.model import SegmentType

FORMATS = Path(__file__).parents[1] / "formats"
CASES = {
    f"{path.stem}, {name}": case
    for path in sorted(FORMATS.glob("settings-*.json"))
    for name, case in json.loads(path.read_text())["cases"].items()
}


def by_dotted_name(value, name=""):
    if isinstance(value, dict):
        inner = (by_dotted_name(one, f"{name}.{key}".lstrip(".")) for key, one in value.items())
        return {key: leaf for part in inner for key, leaf in part.items()}
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return by_dotted_name(dict(enumerate(value)), name) | {name: len(value)}
    if isinstance(value, SecretStr):
        return {name: value.get_secret_value()}
    return {name: str(value) if isinstance(value, Path) else value}


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_it_loads_as_it_did(case, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in case["files"].items():
        Path(name).write_text(text)
    for name, value in case["environment"].items():
        monkeypatch.setenv(name, value)

    settings = load_settings(None)

    then, now = dict(case["loaded"]), by_dotted_name(settings.model_dump())
    # The first release had one delay for every type.
    if (delay := then.pop("publish.start_delay_seconds", None)) is not None:
        assert [settings.publish.start_delay_seconds.get(kind, 0) for kind in SegmentType] == [delay] * len(SegmentType)
    if not any(re.search(r"(?im)^[^#\n]*backfill", text) for text in (*case["files"].values(), *case["environment"])):
        then["demand.backfill"] = "starts"  # the changelog announces this new default
    assert {name: now.get(name, "missing") for name in then} == then
    assert ignored_variables() == []
    assert not (settings.notify.urls or settings.types.off or settings.scan.paused_until)
