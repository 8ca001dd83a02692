"""Where the console answers and which token opens it. The daemon and the commands that call it both ask here."""

import ipaddress
import os
import secrets
from pathlib import Path

from sidecar.config.settings import ConsoleSettings, Settings
from sidecar.runtime.errors import Problem

TOKEN_NAME = "console.token"
LOOPBACK_FOR = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def ip_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def console_url(console: ConsoleSettings, port: int) -> str:
    """As seen from this machine, with no trailing slash."""
    host = LOOPBACK_FOR.get(console.host, console.host)
    return f"http://{f'[{host}]' if ':' in host else host}:{port}{console.base_path}"


def token_file(settings: Settings) -> Path | None:
    """Where the generated token is kept, if the console needs one."""
    address = ip_address(settings.console.host)
    on_loopback = address.is_loopback if address else settings.console.host == "localhost"
    return None if on_loopback or settings.console.token else settings.data_dir / TOKEN_NAME


def console_token(settings: Settings, create: bool = False) -> str:
    """Empty if none is needed, or if none has been made yet and `create` is off."""
    if not (path := token_file(settings)):
        return settings.console.token.get_secret_value()
    try:
        token = path.read_text(encoding="utf-8-sig", errors="replace").strip() if path.exists() else ""
        if create and not token:
            token = secrets.token_urlsafe(24)
            path.unlink(missing_ok=True)
            with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
                file.write(f"{token}\n")
    except OSError as error:
        raise Problem(f"Cannot use the token file {path}: {error.strerror}. Fix that, or set console.token.") from None
    if not (token.isascii() and token.isprintable()):
        raise Problem(f"{path} does not hold a token. Delete it and restart, and a new one will be made.")
    return token
