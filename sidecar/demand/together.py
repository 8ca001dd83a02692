"""Asking a server many things, a few at a time."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from sidecar.servers.errors import Failed, Refused, ServerError

T = TypeVar("T")

AT_ONCE = 4
# From a server that has just answered something else, these say only that it cannot list one series.
ABOUT_ONE_SERIES = (Failed, Refused)


async def together(ask: Callable[[T], Awaitable[None]], subjects: Sequence[T]) -> None:
    """A subject that the server refuses or fails on, such as a user just deleted, stops no other. An outage does."""
    pending = iter(subjects)
    outages: list[ServerError] = []
    failures: list[Failed] = []

    async def work() -> None:
        for subject in pending:
            if outages:
                return
            try:
                await ask(subject)
            except Refused:
                continue
            except Failed as error:
                failures.append(error)
                if len(failures) == len(subjects):
                    outages.append(error)
            except ServerError as error:
                outages.append(error)

    if subjects:
        await asyncio.gather(*(work() for _ in subjects[:AT_ONCE]))
    if outages:
        raise outages[0]
