"""The pages. Each shows what the API's routes return, and its buttons call the API."""

import re
from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import RedirectResponse
from starlette.exceptions import HTTPException

from sidecar.admin.views import overview, titles
from sidecar.console import api
from sidecar.console.guard import SIGN_IN, address_of
from sidecar.console.inputs import Offset, Only, SearchText, TheDaemon
from sidecar.console.keys import SESSION_SECONDS, Keys, cookie_name
from sidecar.console.render import page, playback_bars

SCANS_SHOWN = 5
EPISODES_SHOWN = 30  # each costs a request to the server
OWN_PAGE = re.compile(r"/([a-z].*)?")  # "//host" would lead away from the console

router = APIRouter(include_in_schema=False)


@router.get("/")
async def overview_page(request: Request, daemon: TheDaemon) -> Response:
    if not daemon.settings.servers:
        return RedirectResponse(f"{daemon.settings.console.base_path}/setup", 303)
    status, queue, scans = overview.status(daemon), overview.queue(daemon), overview.recent_scans(daemon, SCANS_SHOWN)
    period, bars = playback_bars(status.hours, daemon.clock.now())
    return page(request, "overview.html", status=status, queue=queue, scans=scans, period=period, bars=bars)


@router.get("/discards")
async def discards_page(request: Request, daemon: TheDaemon) -> Response:
    return page(request, "discards.html", dropped=overview.discards(daemon))


@router.get("/viewers")
async def viewers_page(request: Request, daemon: TheDaemon, q: api.ViewerName = "") -> Response:
    return page(request, "viewers.html", recent=await api.get_viewers(daemon, q), q=q.strip())


@router.get("/library")
async def library_page(
    request: Request, daemon: TheDaemon, q: SearchText = "", only: Only = None, offset: Offset = 0
) -> Response:
    listing = await api.get_library(daemon, q, only, offset)
    shelves, adoptions = titles.shelves(daemon), (await api.get_adoptions(daemon)).adoptions
    return page(request, "library.html", listing=listing, q=q.strip(), only=only, shelves=shelves, adoptions=adoptions)


@router.get("/library/{server}/{library_id}")
async def titles_page(
    request: Request, daemon: TheDaemon, server: str, library_id: str, offset: Offset = 0
) -> Response:
    shelf, listing = await titles.titles_in(daemon, server, library_id, offset)
    return page(request, "titles.html", listing=listing, shelf=shelf, shelves=titles.shelves(daemon), offset=offset)


@router.get("/series/{server}/{series_id}")
async def season_page(
    request: Request, daemon: TheDaemon, server: str, series_id: str, season: int | None = None, offset: Offset = 0
) -> Response:
    report = await api.get_season(daemon, server, series_id, season, offset, EPISODES_SHOWN)
    return page(request, "season.html", season=report, offset=offset, step=EPISODES_SHOWN)


@router.get("/items/{server}/{item_id}")
async def item_page(request: Request, daemon: TheDaemon, server: str, item_id: str, source_id: str = "") -> Response:
    return page(request, "item.html", report=await api.get_item(daemon, server, item_id, source_id))


@router.get("/doctor")
async def doctor_page(request: Request, daemon: TheDaemon) -> Response:
    return page(request, "doctor.html", report=await api.get_doctor(daemon))


@router.get("/doctor/verdict")
async def doctor_verdict(request: Request, daemon: TheDaemon, failed: int = 0, checked: str = "") -> Response:
    """`checked` names the kinds of problem that were listed when the checks ran."""
    return page(request, "verdict.html", problems=daemon.health.problems(), failed=failed, checked=checked, alone=True)


@router.get(SIGN_IN)
async def sign_in_page(request: Request, daemon: TheDaemon, next: str = "/") -> Response:
    if not request.app.state.keys.required:
        return RedirectResponse(f"{daemon.settings.console.base_path}/", 303)
    return page(request, "sign_in.html", next=next, error="")


@router.post(SIGN_IN)
async def sign_in(
    request: Request, daemon: TheDaemon, token: Annotated[str, Form()] = "", next: Annotated[str, Form()] = "/"
) -> Response:
    keys: Keys = request.app.state.keys
    try:
        if not keys.accepts(token.strip(), address_of(request)):
            raise HTTPException(401, "That is not the token.")
    except HTTPException as refusal:
        return page(request, "sign_in.html", refusal.status_code, next=next, error=refusal.detail)
    base = daemon.settings.console.base_path
    response = RedirectResponse(base + (next if OWN_PAGE.fullmatch(next) else "/"), 303)
    response.set_cookie(value=keys.open_session(), max_age=int(SESSION_SECONDS), **_cookie(request, base))
    return response


@router.post("/sign-out")
async def sign_out(request: Request, daemon: TheDaemon) -> Response:
    base = daemon.settings.console.base_path
    request.app.state.keys.close_session(request.cookies.get(cookie_name(request, base), ""))
    response = RedirectResponse(base + SIGN_IN, 303)
    response.delete_cookie(**_cookie(request, base))
    return response


def _cookie(request: Request, base: str) -> dict[str, Any]:
    """TLS ends at a proxy, so only the headers can tell of it."""
    secure = any(request.headers.get(name, "").startswith("https") for name in ("origin", "x-forwarded-proto"))
    return {
        "key": cookie_name(request, base),
        "path": base or "/",
        "secure": secure,
        "httponly": True,
        "samesite": "lax",
    }
