"""What a piece of work has read so far. Another thread may watch it, and ask the work to stop."""

import threading
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Cost:
    bytes_read: int = 0
    requests: int = 0
    sibling_bytes: tuple[int, ...] = ()  # the part of `bytes_read` that each of the request's siblings took


@dataclass
class Meter:
    bytes_read: int = 0  # counted as they arrive, so also those of a read that then fails
    requests: int = 0
    pauses: int = 0  # waits on a rate limit, which are progress too
    stop: threading.Event = field(default_factory=threading.Event)  # once set, the next read raises `Interrupted`
