"""The console's routes, behind its guard."""

from fastapi import FastAPI
from starlette.responses import JSONResponse
from starlette.types import ASGIApp

from sidecar.app import Daemon
from sidecar.console import overview
from sidecar.console.guard import Guard
from sidecar.console.keys import Keys
from sidecar.console.shapes import Health, Queue, Scans


def build_site(daemon: Daemon, token: str) -> ASGIApp:
    settings = daemon.settings.console
    app = FastAPI(docs_url=None, redoc_url=None, openapi_url=None)

    @app.get("/healthz")
    async def health() -> Health:
        return overview.health(daemon)

    @app.get("/api/queue")
    async def queue() -> Queue:
        return overview.queue(daemon)

    @app.get("/api/scans")
    async def scans() -> Scans:
        return Scans(overview.recent_scans(daemon, 50))

    keys = Keys(token, settings.webhook_token.get_secret_value(), daemon.clock)
    return Guard(app, settings, keys, lambda _, no: JSONResponse({"detail": no.detail}, no.status_code, no.headers))
