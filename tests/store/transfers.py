"""Export, import and the commands around them, as tests call them."""

import asyncio
import io
import json
from pathlib import Path

from click.testing import CliRunner

from sidecar.cli import main
from sidecar.store.exporting import export_markers
from sidecar.store.importing import import_markers

# What each released format looks like with something in every table. These files never change.
FORMATS = Path(__file__).parents[1] / "formats"


def exported(store):
    return "".join(export_markers(store))


def import_text(store, text):
    return import_markers(store, io.BytesIO(text.encode()), on_clash=print)


def in_todays_format(text):
    """A released export without the fields that follow from others, and with Keep theirs among the owners."""
    document = json.loads(text)
    for entry in document["files"]:
        detected = entry["detected"] or {}
        detected.pop("outcome", None)
        if "types" in detected:  # format 1 has only this version
            detected.pop("detector_version", None)
        for search in detected.get("types", {}).values():
            if (learn_at := search.pop("learn_at", None)) is not None:
                search |= {"wants_theme": True} | ({"theme_near": learn_at} if learn_at else {})
        for kind, copy in entry.get("adopted", {}).items():
            if copy.pop("preferred", False):
                entry.setdefault("owners", {})[kind] = {"choice": "theirs", "spans": copy["spans"]}
    return document


def as_format_1(text):
    """An export without the fields that later formats added."""
    files = json.loads(text)["files"]
    for entry in files:
        entry.pop("size", None)
        if detected := entry["detected"]:
            (detected["detector_version"],) = {one["detector_version"] for one in detected.pop("types").values()}
            del detected["first_timestamp"]
    return {"format": "sidecar-markers", "version": 1, "files": files}


async def command(rig, *arguments, name="den", environment=()):
    """Runs `sidecar` on the rig's server and data folder."""
    environment = {
        "SIDECAR_URL": rig.server.url,
        "SIDECAR_API_KEY": rig.server.api_key,
        "SIDECAR_SERVERS__0__NAME": name,
        "SIDECAR_DATA_DIR": str(rig.folder / "data"),
        **dict(environment),
    }
    return await asyncio.to_thread(CliRunner().invoke, main, list(map(str, arguments)), env=environment)
