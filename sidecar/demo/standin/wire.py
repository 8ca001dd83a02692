"""Requests, replies and routes as the handlers see them."""

import asyncio
import json
import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal, TypeVar

from sidecar.demo.standin.records import Item

Json = dict[str, Any]
# Which faults reach a route: "writes" are the plugins' writes, which the API's faults reach too.
Scope = Literal["api", "media", "writes"]
Value = TypeVar("Value")


@dataclass(frozen=True)
class FileRange:
    item: Item
    start: int
    length: int


@dataclass
class Reply:
    status: int = 200
    body: Json | list[Any] | str | FileRange = ""
    headers: dict[str, str] = field(default_factory=dict)
    # Awaited in mid-body, with a future that ends when the client goes. False drops the connection.
    halfway: Callable[[asyncio.Future[Any]], Awaitable[bool]] | None = None


class Refusal(Exception):
    """Ends a handler with this reply."""

    def __init__(self, status: int, body: Json | str = "", headers: dict[str, str] | None = None) -> None:
        self.reply = Reply(status, body, headers or {})


@dataclass
class Call:
    method: str
    path: str
    query: Sequence[tuple[str, str]]
    headers: Mapping[str, str]  # by lower-case name
    body: bytes

    def values(self, name: str) -> list[str]:
        """Both servers match query names in any case."""
        return [value for key, value in self.query if key.lower() == name.lower() and value]

    def text(self, name: str) -> str | None:
        return next(iter(self.values(name)), None)

    def required(self, name: str) -> str:
        if (value := self.text(name)) is None:
            raise Refusal(400, f"The {name} field is required.")
        return value

    def words(self, name: str) -> list[str]:
        """A comma-separated list, in lower case."""
        return [word.strip().lower() for value in self.values(name) for word in value.split(",")]

    def number(self, name: str) -> int | None:
        return self._parsed(name, int)

    def flag(self, name: str) -> bool | None:
        return self._parsed(name, lambda value: {"true": True, "false": False}[value.lower()])

    def date(self, name: str) -> float | None:
        moment = self._parsed(name, datetime.fromisoformat)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() if moment else None

    def json(self) -> Json:
        """The body's object, with every key in lower case because both servers bind them in any case."""
        if not self.headers.get("content-type", "").startswith("application/json"):
            raise Refusal(415, "Send Content-Type: application/json.")
        try:
            body = json.loads(self.body, object_hook=lambda found: {key.lower(): found[key] for key in found})
        except ValueError:
            body = None
        if not isinstance(body, dict):
            raise Refusal(400, "The body is not a JSON object.")
        return body

    def _parsed(self, name: str, parse: Callable[[str], Value]) -> Value | None:
        value = self.text(name)
        try:
            return None if value is None else parse(value)
        except (KeyError, ValueError):
            raise Refusal(400, f"The value '{value}' is not valid for {name}.") from None


@dataclass(frozen=True)
class Route:
    """Each `{}` in the template is one path segment, passed to the handler after the call."""

    method: str
    template: str
    handler: Callable[..., Reply | Json | list[Any]]
    scope: Scope = "api"
    public: bool = False

    def match(self, path: str) -> tuple[str, ...] | None:
        found = re.fullmatch(self.template.replace("{}", "([^/]+)"), path, re.IGNORECASE)
        return found.groups() if found else None


def whole(body: Json, key: str) -> int | None:
    """A 64-bit field of a body; neither server's binder takes a fraction for one."""
    value = body.get(key.lower())
    if value is not None and type(value) is not int:
        raise Refusal(400, f"{key} is not a whole number.")
    return value


def guid(text: str) -> str:
    """An id as Jellyfin writes it, from any form that it accepts."""
    digits = text.replace("-", "").lower()
    if not re.fullmatch("[0-9a-f]{32}", digits):
        raise Refusal(400, f"The value '{text}' is not valid.")
    return digits


def date(moment: float | None) -> str | None:
    return None if moment is None else datetime.fromtimestamp(moment, UTC).strftime("%Y-%m-%dT%H:%M:%S.%f0Z")


def present(**fields: Any) -> Json:
    """Both servers leave nulls out."""
    return {key: value for key, value in fields.items() if value is not None}
