"""Asking a server many things, a few at a time."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from sidecar.servers.errors import Refused, ServerError

T = TypeVar("T")

AT_ONCE = 4


async def together(ask: Callable[[T], Awaitable[None]], subjects: Sequence[T]) -> None:
    """One subject that the server refuses, such as a user just deleted, does not stop the rest. An outage does."""
    pending = iter(subjects)
    outages: list[ServerError] = []

    async def work() -> None:
        for subject in pending:
            if outages:
                return
            try:
                await ask(subject)
            except Refused:
                continue
            except ServerError as error:
                outages.append(error)

    if subjects:
        await asyncio.gather(*(work() for _ in subjects[:AT_ONCE]))
    if outages:
        raise outages[0]
