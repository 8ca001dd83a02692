"""The kinds of value that settings have, and the ways in which a file or the environment may write each."""

import re
from pathlib import Path
from typing import Annotated, Any

import httpx
from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, TypeAdapter
from pydantic_settings import NoDecode

from sidecar.model import SegmentType


def _base_url(text: str) -> str:
    try:
        url = httpx.URL(text)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65535:
        raise ValueError("write the whole address, such as http://localhost:8096")
    if url.userinfo or url.query:
        raise ValueError("leave passwords and keys out of the address; the key goes in api_key")
    # An address copied from the browser ends in the web client's own path.
    path = re.sub(r"/web(/(index\.html)?)?$", "", url.path).rstrip("/")
    return str(url.copy_with(path=path, fragment=None))


def _header_safe(secret: SecretStr) -> SecretStr:
    text = secret.get_secret_value().strip()
    if not re.fullmatch(r"[!#-~]*", text):
        raise ValueError("use ASCII letters, digits and punctuation only, without spaces or quotes")
    return SecretStr(text)


def _server_name(text: str) -> str:
    """It is part of the console's addresses."""
    if not re.fullmatch(r"[^/\x00-\x1f]{1,64}", text) or text in (".", ".."):
        raise ValueError("give a name of 1 to 64 characters, without a slash")
    return text


def _names(value: Any) -> Any:
    """One name may stand for a list of one, and the environment gives a list as JSON."""
    if isinstance(value, str) and value.startswith("["):
        return TypeAdapter(list[str]).validate_json(value)
    return [value] if isinstance(value, str) and value else value or []


def _addresses(value: Any) -> Any:
    """One entry may hold several addresses. They are parted where Apprise would part them, and each is kept once."""
    entries = value.split() if isinstance(value, str) and not value.startswith("[") else _names(value)
    if not (isinstance(entries, list) and all(isinstance(entry, str | SecretStr) for entry in entries)):
        return entries
    texts = (entry if isinstance(entry, str) else entry.get_secret_value() for entry in entries)
    parts = (part.strip().rstrip(",") for text in texts for part in re.split(r"(?i)[\s,;]+(?=[a-z0-9]+://)", text))
    return list(dict.fromkeys(filter(None, parts)))


def _lower_case(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def _types(value: Any) -> Any:
    """In any case, and also by the names that Jellyfin shows."""
    if not isinstance(names := _names(value), list):
        return names
    words = [_lower_case(word) for name in names for word in str(name).split(",")]
    return [next((kind for kind in SegmentType if kind.jellyfin_name.lower() == word), word) for word in words]


def from_home(path: Path) -> Path:
    """No shell stands between a file or a container's environment and us, so `~` is ours to expand."""
    try:
        return path.expanduser()
    except RuntimeError:
        raise ValueError("it starts with a home folder that does not exist. Write the whole path") from None


def _in_order(value: Any) -> Any:
    """The environment numbers its tables: SIDECAR_SERVERS__0__URL."""
    if isinstance(value, dict):
        if not all(str(index).isdecimal() for index in value):
            raise ValueError("this is a list: write its name in [[double brackets]], or number it in the environment")
        return [value[index] for index in sorted(value, key=int)]
    return value


def _by_type(value: Any) -> Any:
    """One number stands for every type."""
    if isinstance(value, str) and value.startswith("{"):
        value = TypeAdapter(dict[str, float]).validate_json(value)
    if isinstance(value, dict):
        return dict(zip(_types(list(value)), value.values(), strict=True))
    return dict.fromkeys(SegmentType, value)


SecondsByType = Annotated[dict[SegmentType, Annotated[float, Field(ge=0)]], NoDecode, BeforeValidator(_by_type)]
Url = Annotated[str, AfterValidator(_base_url)]
Secret = Annotated[SecretStr, AfterValidator(_header_safe)]
ServerName = Annotated[str, AfterValidator(_server_name)]
Names = Annotated[list[str], NoDecode, BeforeValidator(_names)]
Addresses = Annotated[list[SecretStr], NoDecode, BeforeValidator(_addresses)]
Types = Annotated[list[SegmentType], NoDecode, BeforeValidator(_types)]
LocalPath = Annotated[Path, AfterValidator(from_home)]
ANY_CASE = BeforeValidator(_lower_case)
NUMBERED = BeforeValidator(_in_order)
NO_SECRET = SecretStr("")


def label(number: int, address: str) -> str:
    """Names an alert address without its secrets."""
    scheme = re.match(r"[a-z0-9]{1,20}(?=://)", address)
    return f"Address {number + 1}" + (f" ({scheme[0]})" if scheme else "")
