"""The settings that the console offers, read from the settings' model. It never gives out a secret."""

import hmac
import re
import secrets
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel, SecretStr
from pydantic.fields import FieldInfo

from sidecar.config.loading import READ_AT_START
from sidecar.config.settings import Hint, PathSettings, Service, Settings
from sidecar.config.values import label
from sidecar.model import SegmentType

HANDLE_KEY = secrets.token_bytes()  # without it, a guess at a secret could be checked against the page


class Control(StrEnum):
    SWITCH = "switch"
    NUMBER = "number"
    TEXT = "text"
    MOMENT = "moment"
    CHOICE = "choice"
    SECRET = "secret"
    SECRETS = "secrets"
    NAMES = "names"
    TYPES = "types"
    NUMBER_BY_TYPE = "number_by_type"
    TABLE = "table"  # there may be one
    TABLES = "tables"


PLAIN = {bool: Control.SWITCH, int: Control.NUMBER, float: Control.NUMBER, datetime: Control.MOMENT}
LISTS = {SecretStr: Control.SECRETS, SegmentType: Control.TYPES}


@dataclass(frozen=True)
class Setting:
    name: str  # dotted, or within a table a column's name
    label: str
    help: str
    control: Control
    value: Any  # for a secret, whether it is set. For a table, each row's settings.
    hints: list[Hint]
    choices: list[str] = field(default_factory=list)
    blank_row: list["Setting"] = field(default_factory=list)


@dataclass(frozen=True)
class Group:
    title: str
    settings: list[Setting]


def groups(settings: Settings) -> list[Group]:
    return [
        Group(_label(name, info), list(_settings(name, info, getattr(settings, name))))
        for name, info in Settings.model_fields.items()
        if name not in READ_AT_START
    ]


def label_of(settings: Settings, path: str) -> str:
    """What the page calls the setting at a path such as `servers[0].url`."""
    parts = re.split(r"\[\d+]\.?|\.", path)
    for group in groups(settings):
        for setting in group.settings:
            own = setting.name.split(".")
            if parts[: len(own)] == own:
                shown = next((column for column in setting.blank_row if column.name in parts[len(own) :]), setting)
                return f'"{shown.label}" under {group.title}'
    return path


def in_page_words(settings: Settings, text: str) -> str:
    """Puts the page's name for a setting wherever the text has the config file's."""
    for name, column in (Service.model_fields | PathSettings.model_fields).items():
        text = re.sub(rf"(?<= )(the {name} setting|{name})(?=[.,]?( |$))", f'"{_label(name, column)}"', text)
    return re.sub(r"(?<!\S)[a-z_]+\.[a-z_]+(?=[.,]?( |$))", lambda name: label_of(settings, name[0]), text)


def handle(secret: SecretStr) -> str:
    """Stands for a stored secret on the page, until the next restart."""
    return hmac.new(HANDLE_KEY, secret.get_secret_value().encode(), "sha256").hexdigest()


def _settings(name: str, info: FieldInfo, value: Any, heading: str = "") -> Iterator[Setting]:
    """A section stands for the settings in it."""
    if not (section := _model(info.annotation)):
        yield _setting(name, info, value, heading)
        return
    for key, inner in section.model_fields.items():
        yield from _settings(f"{name}.{key}", inner, getattr(value, key), _label(name, info) if "." in name else "")


def _setting(name: str, info: FieldInfo, value: Any, heading: str = "") -> Setting:
    kind = info.annotation
    if get_origin(kind) in (Union, UnionType):
        kind = next(one for one in get_args(kind) if one is not NoneType)
    origin, inner, choices, blank_row = get_origin(kind), next(iter(get_args(kind)), None), [], []
    if table := _model(kind) or _model(inner):
        control, rows = (Control.TABLES, value) if origin is list else (Control.TABLE, [value] if value else [])
        value, blank_row = [_row(table, row) for row in rows], _row(table, None)
    elif origin is Literal:
        control, choices = Control.CHOICE, list(get_args(kind))
    elif origin is dict:
        control, choices = Control.NUMBER_BY_TYPE, list(SegmentType)
    elif origin is list:
        control = LISTS.get(inner, Control.NAMES)  # type: ignore[arg-type]
        choices = list(SegmentType) if control is Control.TYPES else []
        if control is Control.SECRETS:
            value = {handle(secret): label(number, secret.get_secret_value()) for number, secret in enumerate(value)}
    elif kind is SecretStr:
        control, value = Control.SECRET, bool(value)
    else:
        control = PLAIN.get(kind, Control.TEXT)  # type: ignore[arg-type]
    title = f"{heading}: {_label(name, info).lower()}" if heading else _label(name, info)
    hints = [hint for hint in info.metadata if isinstance(hint, Hint)]
    return Setting(name, title, info.description or "", control, value, hints, choices, blank_row)


def _row(table: type[BaseModel], row: BaseModel | None) -> list[Setting]:
    return [
        _setting(name, info, getattr(row, name) if row else None if info.is_required() else info.default)
        for name, info in table.model_fields.items()
    ]


def _model(kind: Any) -> type[BaseModel] | None:
    return kind if isinstance(kind, type) and issubclass(kind, BaseModel) else None


def _label(name: str, info: FieldInfo) -> str:
    return info.title or name.rpartition(".")[2].replace("_", " ").capitalize()
