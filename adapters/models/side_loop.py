"""A second event loop, in a thread, for calls that would hold up every chat on the first.

The providers' SDKs convert a whole history without yielding, at about 0.2 ms for each part.
A client belongs to the loop that it was made on, so a model keeps one for each.
"""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

T = TypeVar("T")

_THREAD = "bots-side-loop"


def is_current() -> bool:
    return threading.current_thread().name == _THREAD


async def run(work: Callable[[], Awaitable[T]]) -> T:
    """Work begins in the order given. Cancelling this cancels it, or keeps it from beginning."""
    wanted = True

    async def begin() -> T:
        if not wanted:  # asyncio's own cancellation comes only after the first, costly step
            raise asyncio.CancelledError
        return await work()

    try:
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(begin(), _loop()))
    finally:
        wanted = False


@contextmanager
def calling_back(callback: Callable[[str], None]) -> Iterator[Callable[[str], None]]:
    """Gives the side loop a way to have `callback` called on this one, until the block ends."""
    loop, wanted = asyncio.get_running_loop(), True

    def arrive(text: str) -> None:
        if wanted:
            callback(text)

    def send(text: str) -> None:
        loop.call_soon_threadsafe(arrive, text)

    try:
        yield send
    finally:
        wanted = False


@cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name=_THREAD, daemon=True).start()
    return loop
