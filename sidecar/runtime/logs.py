"""One line an event, as text or JSON, on standard error."""

import contextlib
import logging
import sys
from typing import Protocol

import structlog
from structlog.typing import EventDict, Processor, WrappedLogger


class LogSettings(Protocol):
    @property
    def format(self) -> str: ...

    @property
    def level(self) -> str: ...


class _Unfailing(structlog.WriteLogger):
    """A log on a full disk or a closed pipe loses lines. It must not end the job that was writing one."""

    def msg(self, message: str) -> None:
        with contextlib.suppress(OSError):
            super().msg(message)

    debug = info = warning = error = msg


def configure_logging(settings: LogSettings) -> None:
    render: Processor = structlog.processors.JSONRenderer() if settings.format == "json" else render_text
    stamp: list[Processor] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="%Y-%m-%dT%H:%M:%SZ", utc=True),
        structlog.processors.format_exc_info,
    ]
    structlog.configure(
        processors=[*stamp, render],
        wrapper_class=structlog.make_filtering_bound_logger(settings.level),
        logger_factory=lambda *_: _Unfailing(sys.stderr),
    )
    # Libraries log through the standard module, and must keep to the same format.
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=stamp, processors=[structlog.stdlib.ProcessorFormatter.remove_processors_meta, render]
        )
    )
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)


def render_text(_logger: WrappedLogger, _method: str, event: EventDict) -> str:
    traceback = event.pop("exception", "")
    head = f"{event.pop('timestamp')} {event.pop('level'):<7} {event.pop('event')}"
    fields = " ".join(f"{name}={_shown(value)}" for name, value in event.items())
    return f"{head} {fields}\n{traceback}".rstrip()


def _shown(value: object) -> str:
    """Quotes all but plain words, so that a title cannot start a line or move the cursor."""
    return str(value) if isinstance(value, str) and value.replace("_", "").isalnum() else repr(value)
