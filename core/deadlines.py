"""A node's timeout, which counts its own work and not its waits in line."""

import asyncio
from collections.abc import AsyncIterator, Collection, Iterator
from contextlib import asynccontextmanager, contextmanager
from contextvars import ContextVar


class Deadline:
    """A timeout whose clock stands still while anything under it has stopped it."""

    def __init__(self, timeout: asyncio.Timeout) -> None:
        self._timeout = timeout
        self._stops = 0
        self._left = 0.0

    def stop(self) -> None:
        self._stops += 1
        if (when := self._timeout.when()) is not None and not self._timeout.expired():
            self._left = when - asyncio.get_running_loop().time()
            self._timeout.reschedule(None)

    def resume(self) -> None:
        self._stops -= 1
        if not self._stops and not self._timeout.expired():
            self._timeout.reschedule(asyncio.get_running_loop().time() + self._left)


deadlines: ContextVar[frozenset[Deadline]] = ContextVar("deadlines", default=frozenset())
"""Those of the nodes around the code that is running."""


@asynccontextmanager
async def working_timeout(seconds: float | None) -> AsyncIterator[asyncio.Timeout]:
    """As `asyncio.timeout`, but its clock can be `stopped`."""
    async with asyncio.timeout(seconds) as timeout:
        outer = deadlines.set(deadlines.get() | {Deadline(timeout)})
        try:
            yield timeout
        finally:
            deadlines.reset(outer)


@contextmanager
def stopped(excused: Collection[Deadline]) -> Iterator[None]:
    for deadline in excused:
        deadline.stop()
    try:
        yield
    finally:
        for deadline in excused:
            deadline.resume()
