"""The one way to let a series, a user or an item that the server chokes on fail alone."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from sidecar.servers.errors import Failed, Refused, ServerError

T = TypeVar("T")
R = TypeVar("R")

AT_ONCE = 4
# These may be about one request alone. Any other error is about the server, and is raised.
ABOUT_ONE_REQUEST = (Failed, Refused)
# When this many subjects fail before any succeeds, the trouble is the server's after all.
MOST_FAILURES_FIRST = 12


@dataclass
class Answers(Generic[T, R]):
    replies: list[R] = field(default_factory=list)  # in the subjects' order
    failures: list[tuple[T, ServerError]] = field(default_factory=list)

    def raise_if_all_failed(self) -> None:
        """For a caller that would take no replies to mean that there is nothing."""
        if self.failures and not self.replies and isinstance(self.failures[0][1], Failed):
            raise self.failures[0][1]


async def ask_each(ask: Callable[[T], Awaitable[R]], subjects: Sequence[T]) -> Answers[T, R]:
    """One request for each subject, a few at a time."""
    answers: Answers[T, R] = Answers()
    pending, replies = enumerate(subjects), dict[int, R]()
    outages: list[ServerError] = []

    async def work() -> None:
        for place, subject in pending:
            if outages:
                return
            try:
                replies[place] = await ask(subject)
            except ABOUT_ONE_REQUEST as error:
                answers.failures.append((subject, error))
            except ServerError as error:
                outages.append(error)

    if subjects:
        await asyncio.gather(*(work() for _ in subjects[:AT_ONCE]))
    if outages:
        raise outages[0]
    answers.replies = [replies[place] for place in sorted(replies)]
    return answers


async def ask_together(
    ask: Callable[[Sequence[T]], Awaitable[R]],
    subjects: Sequence[T],
    check_server: Callable[[], Awaitable[object]] | None = None,
) -> Answers[T, R]:
    """One request for all. If it fails it is halved until those at fault stand alone.

    `check_server` is a request that names no subject. If that works, any number of them may be at fault.
    """
    answers: Answers[T, R] = Answers()
    batches = [subjects] if subjects else []
    while batches:
        batch = batches.pop()
        try:
            answers.replies.append(await ask(batch))
        except ABOUT_ONE_REQUEST as error:
            if half := len(batch) // 2:
                batches += [batch[half:], batch[:half]]
                continue
            answers.failures.append((batch[0], error))
            if len(answers.failures) == MOST_FAILURES_FIRST and not answers.replies:
                if not check_server:
                    raise
                await check_server()
    return answers
