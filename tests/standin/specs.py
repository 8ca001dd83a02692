"""Check requests and replies against the servers' OpenAPI documents, where a copy of those is at hand."""

import json
import os
import re
from functools import cache
from pathlib import Path

import pytest
from jsonschema import Draft4Validator

REFERENCE = Path(os.environ.get("SIDECAR_TEST_API_REFERENCE") or Path(__file__).parents[3] / "shared" / "api")
needs_reference = pytest.mark.skipif(
    not (REFERENCE / "specs").is_dir(), reason="no API reference: set SIDECAR_TEST_API_REFERENCE to its folder"
)

SUBTITLE_ROUTE = "/Videos/{id}/{source}/Subtitles/{index}/Stream.{format}"  # our copies of the specs leave it out
# Plugins have no spec. Their methods and query names, by path:
PLUGIN_ROUTES = {
    "jellyfin": {
        "/MediaPreviewBridge/Ping": {"GET": ()},
        "/MediaPreviewBridge/Markers/{id}": {"GET": (), "POST": (), "DELETE": ()},
        "/MediaSegmentsApi": {"GET": ()},
        "/MediaSegmentsApi/{id}": {"POST": ("providerId",), "DELETE": ("itemId", "type")},
        "/Episode/{id}/Segments": {"GET": ("includeSuppressed",)},
        "/Episode/{id}/Segments/{segment}/Restore": {"POST": ()},
        "/Episode/{id}/Timestamps": {"POST": (), "GET": ()},  # the GET is from the plugin's source
        "/Items/{id}/Collections": {"GET": ("userId", "fields")},  # recorded on 12; our copy of the spec lacks it
        SUBTITLE_ROUTE: {"GET": ()},
    },
    "emby": {
        "/MediaPreviewBridge/Ping": {"GET": ()},
        "/MediaPreviewBridge/Markers/{id}": {"GET": (), "POST": (), "DELETE": ()},
        "/chapter_api/get_chapters": {"GET": ("id",)},
        "/chapter_api/update_chapters": {"GET": ("id", "action", "type", "time", "name", "index_list")},
        SUBTITLE_ROUTE: {"GET": ()},
    },
}
KEY_PARAMETER = {"jellyfin": "apikey", "emby": "api_key"}
# Parameters that work on Emby although its spec leaves them out.
EMBY_OMISSIONS = {
    "/Videos/{Id}/stream": ("MediaSourceId", "PlaySessionId"),
    "/Shows/NextUp": ("LegacyNextUp",),
    "/Sessions/{Id}/Playing/{Command}": ("SeekPositionTicks",),
}


def load_sample(name):
    return json.loads((REFERENCE / "samples" / name).read_text(encoding="utf-8"))


def request_problems(dialect, request):
    """Why a logged request is outside the dialect's spec and the plugins' routes; empty if it is not."""
    family, where = dialect.partition("-")[0], f"{request.method} {request.path}"
    allowed, required, enums = {KEY_PARAMETER[family]}, set(), {}
    plugin_methods = PLUGIN_ROUTES[family].get(_template(PLUGIN_ROUTES[family], request.path), {})
    template, operation = _operation(dialect, request.method, request.path)
    if request.method in plugin_methods:
        allowed |= {name.lower() for name in plugin_methods[request.method]}
    elif operation:
        parameters = {p["name"].lower(): p for p in operation.get("parameters", ()) if p["in"] == "query"}
        allowed |= parameters.keys()
        required = {name for name, parameter in parameters.items() if parameter.get("required")}
        if family == "emby":
            allowed |= {name.lower() for name in EMBY_OMISSIONS.get(template, ())}
        else:
            enums = {name: _enum(dialect, parameter["schema"]) for name, parameter in parameters.items()}
    else:
        return [f"{where}: no such route on {dialect}"]

    sent = {name.lower() for name, _ in request.query}
    return [
        *(f"{where}: unknown parameter {name}" for name in sorted(sent - allowed)),
        *(f"{where}: missing parameter {name}" for name in sorted(required - sent)),
        *(
            f"{where}: {word} is no value of {name}"
            for name, value in request.query
            for word in value.split(",")
            if enums.get(name.lower()) and word.lower() not in enums[name.lower()]
        ),
    ]


def reply_problems(dialect, method, path, body):
    """Why a 200 reply does not fit its schema. Stricter than the spec: an unlisted property is a problem too."""
    if dialect.startswith("emby") and path.endswith("/Episodes"):
        path = "/Items"  # the spec gives this route no reply, and a real one is a list of items
    _, operation = _operation(dialect, method, path)
    schema = operation["responses"]["200"]["content"]["application/json"]["schema"]
    validator = Draft4Validator({**schema, "components": {"schemas": _strict_schemas(dialect)}})
    return [f"{method} {path}: {error.json_path}: {error.message[:200]}" for error in validator.iter_errors(body)]


@cache
def _spec(dialect):
    return json.loads((REFERENCE / "specs" / f"{dialect}.json").read_text(encoding="utf-8"))


@cache
def _strict_schemas(dialect):
    def convert(node):
        if not isinstance(node, dict):
            return node
        node = {key: convert(value) for key, value in node.items()}
        if node.get("type") == "object" and "properties" in node:
            node["additionalProperties"] = False
        if node.get("nullable") is True and "type" in node:
            node["type"] = [node["type"], "null"]
        return node

    return convert(_spec(dialect)["components"]["schemas"])


def _template(templates, path):
    matching = [one for one in templates if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", one), path, re.IGNORECASE)]
    return min(matching, key=lambda one: one.count("{"), default=None)


def _operation(dialect, method, path):
    paths = _spec(dialect)["paths"]
    template = _template(paths, path)
    return template, paths.get(template, {}).get(method.lower())


def _enum(dialect, schema):
    schema = schema.get("items", schema)
    if "$ref" in schema:
        schema = _spec(dialect)["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
    return {value.lower() for value in schema.get("enum", ())}
