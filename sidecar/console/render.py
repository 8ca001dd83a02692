"""Turns the API's replies into pages. Every value is escaped, and every link starts with the sub-path."""

from collections.abc import Sequence
from functools import partial
from urllib.parse import quote, urlencode

import jinja2
from starlette.requests import Request
from starlette.responses import HTMLResponse

from sidecar.admin import words
from sidecar.admin.views.overview_shapes import Hour
from sidecar.admin.views.search import PAGE_SIZE
from sidecar.config.form import in_page_words
from sidecar.config.settings import Settings
from sidecar.console.guard import OPEN
from sidecar.runtime.clock import DAY, HOUR

_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("sidecar.console"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters |= {"timecode": words.timecode, "size": words.size, "ago": words.ago, "counted": words.counted}
_templates.filters |= {"share": words.share, "reason": words.REASONS.get, "sentence": words.sentence}
_templates.filters |= {"listed": words.listed, "cause": words.CAUSE_LABELS.get}
# Advice names settings as the config file does. Their labels are the same whatever their values are.
_templates.filters |= {"in_page_words": partial(in_page_words, Settings.model_construct())}
_templates.globals |= {"PAGE_SIZE": PAGE_SIZE}


def page(request: Request, template: str, status_code: int = 200, **values: object) -> HTMLResponse:
    daemon, keys = request.app.state.host.daemon, request.app.state.keys

    def url(*parts: str, **query: object) -> str:
        path = "/".join(quote(part, safe="") for part in parts)
        given = urlencode({name: value for name, value in query.items() if value not in (None, "")})
        return f"{daemon.settings.console.base_path}/{path}?{given}".removesuffix("?")

    servers = [server.name for server in daemon.settings.servers]
    shared = {"url": url, "now": daemon.clock.now(), "signs_in": keys.required, "servers": servers}
    # Problems name paths and titles, so a path that needs no sign-in shows none, even on its page of failure.
    shared["health"] = list if request.scope["path"] in OPEN else daemon.health.problems
    return HTMLResponse(_templates.get_template(template).render(shared | values), status_code)


def playback_bars(hours: Sequence[Hour], now: float) -> tuple[str, list[Hour]]:
    """The period that the chart covers, and its bars: by hour, or by day once a playback is over a day old."""
    period, count, step = ("24 hours", 24, HOUR) if not hours or now - hours[0].start < DAY else ("14 days", 14, DAY)
    first = now // HOUR * HOUR + HOUR - count * step
    bars = []
    for start in (first + n * step for n in range(count)):
        within = [hour for hour in hours if start <= hour.start < start + step]
        bars.append(Hour(start, sum(hour.playbacks for hour in within), sum(hour.ready_before_play for hour in within)))
    return period, bars
