"""Sends messages to Apprise addresses. An address is a secret, so it is named only by its number and scheme."""

import asyncio
import logging
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from sidecar.config.values import label
from sidecar.workers.process import ChildProcess, WorkerBug, WorkerDied

ANSWER_SECONDS = 30.0  # a receiver that answers later has shown the message, and yet gets it again
MOST_AT_ONCE = 4  # each sending takes a process
# Apprise's log quotes addresses and replies, so only these words of ours are passed on.
CAUSES = {
    r"(?:error|status)[= ]+([45]\d\d)\b": r"it answered with HTTP status \1",
    r"Connection refused|actively refused": "it refused the connection",
    r"NameResolution|not known|name resolution": "its host name was not found",
    r"CERTIFICATE_VERIFY_FAILED": "its certificate is not trusted",
    r"SSLError|\[SSL": "the encrypted connection failed",
    r"timed out": "it did not answer in time",
    r"\(535,|Authentication (failed|unsuccessful)": "it refused the user name or password",
    r"Connection error": "the connection failed",
}


@dataclass(frozen=True)
class Message:
    title: str
    body: str
    tone: Literal["info", "success", "failure"] = "info"


def unusable(addresses: Sequence[str]) -> list[str]:
    """A sentence for each address that Apprise refuses. Runs in a child process, since Apprise takes 25 MB."""
    import apprise

    return [
        f"{label(number, address)} is not an Apprise address. Write it as in ntfy://host/topic."
        for number, address in enumerate(addresses)
        if not apprise.Apprise.instantiate(address)
    ]


def send(address: str, message: Message) -> str:
    """Gives the cause of a failure, or nothing. Runs in a child process, which is killed afterwards."""
    import apprise

    logging.getLogger("apprise").propagate = False
    apprise.URLBase.socket_read_timeout = ANSWER_SECONDS  # an address's own `rto` still wins
    if not (receiver := apprise.Apprise(address)):
        return "it is not an Apprise address"
    with apprise.LogCapture(level=logging.DEBUG) as captured:  # type: ignore[no-untyped-call]
        if receiver.notify(message.body, message.title, message.tone, apprise.NotifyFormat.TEXT):
            return ""
        # The log also holds the message, whose own words may tell of a refused connection.
        said = "\n".join(re.findall(r"(?:WARNING|ERROR|Exception).*", re.sub(r".*Payload.*", "", captured.getvalue())))
    found = (match.expand(cause) for pattern, cause in CAUSES.items() if (match := re.search(pattern, said, re.I)))
    return next(found, "its service did not take the message")


async def deliver(messages: Mapping[str, Message]) -> dict[str, str]:
    """Gives the cause for each address that its message did not reach."""
    turns = asyncio.Semaphore(MOST_AT_ONCE)

    async def attempt(address: str) -> str:
        async with turns:
            child = ChildProcess()
            try:
                return str(await child.call(f"{__name__}:send", (address, messages[address]), 3 * ANSWER_SECONDS))
            except (WorkerBug, WorkerDied):  # the error's text may hold an address
                return "the sending hung or crashed"
            finally:
                await child.close()

    causes = await asyncio.gather(*map(attempt, messages))
    return {address: cause for address, cause in zip(messages, causes, strict=True) if cause}
