"""Webhooks from the media servers, Sonarr and Radarr. The guard has already checked their token."""

import json
from typing import Any

from fastapi import APIRouter, HTTPException, Request

from sidecar.console.guard import HOOKS
from sidecar.console.inputs import TheDaemon
from sidecar.upkeep.webhooks import SOURCES, read_webhook

router = APIRouter()


@router.post(HOOKS + "{source}", status_code=204)
async def take_webhook(daemon: TheDaemon, source: str, request: Request) -> None:
    """Brings a poll or a recheck forward. `source` is jellyfin, emby, sonarr or radarr."""
    if source not in SOURCES:
        raise HTTPException(404, f"There is no such webhook. The names are: {', '.join(SOURCES)}.")
    webhook = read_webhook(source, await _event(request))
    for pipeline in daemon.pipelines.values():
        pipeline.take_webhook(webhook)


async def _event(request: Request) -> dict[str, Any]:
    """Jellyfin calls its JSON text/plain, and Emby may put its own in a form's `data` field."""
    text: str | bytes = await request.body()
    async with request.form() as form:
        if field := form.get("data"):
            text = field if isinstance(field, str) else await field.read()
    try:
        event = json.loads(text)
    except (ValueError, RecursionError):
        event = None
    if not isinstance(event, dict):
        raise HTTPException(400, "The body is not a JSON object. In Jellyfin, turn on Send All Properties.")
    return event
