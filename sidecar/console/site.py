"""The console's routes behind its guard, and how a failure is told."""

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from sidecar import __version__
from sidecar.admin.actions import NotAllowed, Unknown
from sidecar.admin.words import sentence
from sidecar.app import Daemon
from sidecar.config.loading import Sources
from sidecar.console import api, changes, hooks, pages, setup
from sidecar.console.guard import Guard, wants_page
from sidecar.console.keys import Keys
from sidecar.console.render import page
from sidecar.host import Host
from sidecar.runtime.errors import Problem

# Any other problem is one that may pass: a server, the database, a decoder or a full backlog.
STATUSES = {Unknown: 404, NotAllowed: 422}


class Failure(BaseModel):
    detail: str


def build_site(daemon: Daemon, token: str, host: Host | None = None) -> FastAPI:
    settings = daemon.settings.console
    site = FastAPI(
        title="sidecar",
        version=__version__,
        servers=[{"url": settings.base_path or "/"}],
        openapi_url=None,
        redirect_slashes=False,  # the redirect would lose the sub-path
        generate_unique_id_function=lambda route: route.name,
        responses={"default": {"model": Failure, "description": "A failure, in one line."}},
    )
    site.state.host = host or Host(daemon, Sources.of(daemon.settings))
    site.state.keys = Keys(token, settings.webhook_token.get_secret_value(), daemon.clock)
    for router in (api.router, changes.router, hooks.router, pages.router, setup.router):
        site.include_router(router)
    site.mount("/static", StaticFiles(packages=[("sidecar.console", "static")]))

    @site.get("/api/openapi.json", include_in_schema=False)
    async def openapi() -> Response:
        document = site.openapi()
        document["security"] = [{"token": []}]
        document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        return JSONResponse(document)

    for failure in (HTTPException, RequestValidationError, Problem):
        site.add_exception_handler(failure, _tell)
    site.add_middleware(Guard, settings=settings, keys=site.state.keys)
    return site


async def _tell(request: Request, error: Exception) -> Response:
    headers = None
    if isinstance(error, HTTPException):
        status, detail, headers = error.status_code, sentence(error.detail), error.headers
    elif isinstance(error, RequestValidationError):
        status, detail = 422, _first_fault(error)
    else:
        status, detail = next((code for kind, code in STATUSES.items() if isinstance(error, kind)), 503), str(error)
    if wants_page(request):
        return page(request, "failure.html", status, detail=detail)
    return JSONResponse({"detail": detail}, status, headers)


def _first_fault(error: RequestValidationError) -> str:
    fault = error.errors()[0]
    if fault["type"] == "value_error":
        return sentence(fault["msg"].removeprefix("Value error, "))
    if fault["type"] == "json_invalid" or fault["loc"] == ("body",):
        return "The body must be a JSON object, sent with Content-Type: application/json."
    return f"{'.'.join(map(str, fault['loc'][1:]))}: {fault['msg']}."
