"""Server failures, sorted by what the caller should do."""

from sidecar.runtime.errors import Problem

LONGEST_RETRY_AFTER = 900.0


class ServerError(Problem):
    pass


class Unavailable(ServerError):
    """Down, starting, busy or talking nonsense. Wait, and conclude nothing about its items."""

    def __init__(self, message: str, retry_after: float = 0.0) -> None:
        super().__init__(message)
        self.retry_after = min(retry_after, LONGEST_RETRY_AFTER)


class Failed(Unavailable):
    """An error inside the server. It may be about this one request alone."""


class Misconfigured(ServerError):
    """The address or the key is wrong. Tell the admin, and keep trying in case a proxy is at fault."""


class KeyRefused(Misconfigured):
    """The server answers, but not to this key."""


class Refused(ServerError):
    """The server is well but turned this one request down."""


class NotFound(Refused):
    """No such item or route."""
