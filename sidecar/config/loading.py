"""Loads the settings from the data folder, a TOML file and the environment, and words what is wrong with them."""

import difflib
import os
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any, Self, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails
from pydantic_settings import EnvSettingsSource, SettingsError

from sidecar.config.saved import SAVED_NAME, Saved, WrongValue, read_saved
from sidecar.config.saved import ConfigError as ConfigError
from sidecar.config.settings import Settings, holds_secret
from sidecar.config.values import from_home

LARGEST_CONFIG = 1_000_000
DEFAULT_CONFIG = Path("config.toml")
# So that one server needs no file and no numbered names.
SERVER_SHORTHANDS = {"SIDECAR_URL": "url", "SIDECAR_API_KEY": "api_key", "SIDECAR_API_KEY_FILE": "api_key_file"}
LISTS_OF_TABLES = ("servers", "paths", "auto_skip")
READ_AT_START = ("data_dir", "console", "log")  # the console cannot change these


@dataclass(frozen=True)
class Sources:
    """What the config file and the environment set. Both win over what was saved in the console."""

    file: dict[str, Any]
    file_name: str
    environment: dict[str, Any]

    @classmethod
    def read(cls, path: Path | None) -> Self:
        """With no `path`, config.toml is read if it is there."""
        if path is None and DEFAULT_CONFIG.is_file():
            path = DEFAULT_CONFIG
        file = _numbered(_read_file(_expanded(path, "The config file's path")) if path else {})
        return cls(file, str(path), reduce(_overlay, map(_numbered, _read_environment())))

    @classmethod
    def of(cls, settings: Settings) -> Self:
        """For settings that a program made."""
        return cls(_numbered(settings.model_dump(exclude_unset=True)), "the program's own settings", {})

    def lock(self, name: str) -> str:
        """Where this setting comes from, if the console cannot change it. A list of tables is locked as a whole."""
        if _sets(self.environment, name):
            own = [*SERVER_SHORTHANDS] if name == "servers" else []
            variables = [one for one in os.environ if one in own or one.upper().startswith(_variable(name))]
            return ", ".join(sorted(filter(os.environ.get, variables))) or "the environment"
        return self.file_name if _sets(self.file, name) else ""

    def settings(self, saved: Saved) -> Settings:
        values: dict[str, Any] = {}
        for name, value in saved.items():
            if not (self.lock(name) or name.partition(".")[0] in READ_AT_START or name.startswith("_")):
                values = _overlay(values, reduce(lambda inner, part: {part: inner}, reversed(name.split(".")), value))
        try:
            return Settings(**_overlay(values, _overlay(self.file, self.environment)))
        except ValidationError as error:
            # A mistyped name also makes the right one missing, and the first is the one to report.
            first = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
            raise _explain(first) from None

    def load(self) -> Settings:
        data_dir = self.settings({}).data_dir
        saved = read_saved(data_dir)
        try:
            return self.settings(saved)
        except ConfigError as error:
            raise ConfigError(f"{error} It was saved from the console, in {data_dir / SAVED_NAME}.") from None


def load_settings(path: Path | None) -> Settings:
    return Sources.read(path).load()


def _sets(values: Any, name: str) -> bool:
    *sections, last = name.split(".")
    for section in sections:
        values = values.get(section) if isinstance(values, dict) else None
    return isinstance(values, dict) and (last in values or f"{last}_file" in values)


def require_servers(settings: Settings) -> None:
    if not settings.servers:
        raise ConfigError(
            "No server is set. Enter one in the console of `sidecar run`, set SIDECAR_URL and SIDECAR_API_KEY, "
            "or pass --config with a [[servers]] table."
        )


def ignored_variables() -> list[str]:
    """A sentence for each variable that names a setting without its section, such as SIDECAR_PORT."""
    meant: dict[str, list[str]] = {}
    for setting in setting_names():
        meant.setdefault(_variable(setting.rpartition(".")[2]), []).append(_variable(setting))
    return [
        f"{name} is not a setting, and is ignored. Did you mean {' or '.join(map(_with_number, meant[name]))}?"
        for name, value in os.environ.items()
        # Kubernetes sets SIDECAR_PORT to a tcp:// address for a service of this name.
        if name in meant and name not in (*meant[name], *SERVER_SHORTHANDS) and value and not value.startswith("tcp:")
    ]


def setting_names(model: type[BaseModel] = Settings, prefix: str = "") -> Iterator[str]:
    """Every setting, dotted: `demand.poll_seconds`."""
    for name, field in model.model_fields.items():
        kinds = (field.annotation, *get_args(field.annotation))
        if section := next((kind for kind in kinds if isinstance(kind, type) and issubclass(kind, BaseModel)), None):
            yield from setting_names(section, f"{prefix}{name}.")
        else:
            yield prefix + name
            if holds_secret(field):
                yield f"{prefix}{name}_file"


def _read_file(path: Path) -> dict[str, Any]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(LARGEST_CONFIG + 1)
        if len(text) > LARGEST_CONFIG:
            raise ConfigError(f"{path} is over 1 MB, so it is not a config file. Check the --config path.")
        values = tomllib.loads(text)
    except FileNotFoundError:
        raise ConfigError(
            f"There is no config file at {path}. Copy config.example.toml there, or fix --config."
        ) from None
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}. Check the path and its permissions.") from None
    except UnicodeError:
        raise ConfigError(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        hint = "Put text in straight quotes and Windows paths in single quotes, and retype pasted spaces."
        raise ConfigError(f"{path} is not valid TOML: {error}. {hint}") from None
    # Beside the file, so that every command finds the same database from any folder.
    if isinstance(data_dir := values.get("data_dir", "data"), str):
        values["data_dir"] = path.parent / _expanded(Path(data_dir), "The setting data_dir")
    return values


def _expanded(path: Path, what: str) -> Path:
    try:
        return from_home(path)
    except ValueError as error:
        raise ConfigError(f"{what} is wrong: {error}.") from None


def _variable(setting: str) -> str:
    return f"SIDECAR_{setting.upper().replace('.', '__')}"


def _with_number(variable: str) -> str:
    table = variable.removeprefix("SIDECAR_").partition("__")[0].lower()
    return variable.replace("__", "__0__") if table in LISTS_OF_TABLES else variable


def _read_environment() -> list[dict[str, Any]]:
    known = [*map(_variable, setting_names()), *SERVER_SHORTHANDS]
    for name in os.environ:
        # Only near misses are refused: Kubernetes adds SIDECAR_PORT and the like for a service of this name.
        nested = name.removeprefix("SIDECAR_").partition("__")[0].lower() in Settings.model_fields
        if name.startswith("SIDECAR_") and name not in known and not nested:
            for match in difflib.get_close_matches(name, known, 1, 0.9):
                raise ConfigError(f"Unknown variable {name}. Did you mean {_with_number(match)}?")
    server = {field: value for name, field in SERVER_SHORTHANDS.items() if (value := os.environ.get(name))}
    try:
        return [EnvSettingsSource(Settings)(), {"servers": [server]} if server else {}]  # type: ignore[arg-type]
    except SettingsError as error:
        raise ConfigError(f"A SIDECAR_ variable that holds a list or a table must be JSON: {error}.") from None


def _numbered(values: dict[str, Any]) -> dict[str, Any]:
    """Lists of tables keyed by position, so that a variable can change one field of one table."""
    lists = {name: values[name] for name in LISTS_OF_TABLES if isinstance(values.get(name), list)}
    return values | {name: {str(n): table for n, table in enumerate(tables)} for name, tables in lists.items()}


def _overlay(under: Any, over: Any) -> Any:
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return over
    # A secret's file would otherwise beat the secret itself, from whichever layer.
    kept = {name: value for name, value in under.items() if name.removesuffix("_file") not in over}
    return kept | {name: _overlay(under.get(name), value) for name, value in over.items()}


def _explain(fault: ErrorDetails) -> ConfigError:
    where = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in fault["loc"]).lstrip(".")
    if fault["type"] == "extra_forbidden":
        return ConfigError(_explain_unknown(where, fault["loc"]))
    if fault["type"] == "missing":
        return ConfigError(f"The setting {where} is missing. Add it to the config file or the environment.")
    rule = fault["msg"].removeprefix("Value error, ")
    return WrongValue(where, rule[0].lower() + rule[1:]) if where else ConfigError(f"The settings clash: {rule}.")


def _explain_unknown(where: str, parts: tuple[int | str, ...]) -> str:
    dotted = ".".join(part for part in parts if isinstance(part, str))
    names = list(setting_names())
    if (name := parts[-1]) in names:
        # In TOML every line below a heading belongs to it, however many blank lines come between.
        return f"The setting {name} is inside {parts[0]}. Move it up, above the file's first [heading]."
    misplaced = [name for name in names if name.rpartition(".")[2] == parts[-1]]
    close = misplaced or difflib.get_close_matches(dotted, [*names, *Settings.model_fields], 1)
    return f"Unknown setting {where!r}. " + (f"Did you mean {close[0]}?" if close else "See docs/settings.md.")
