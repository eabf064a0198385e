"""Threads for authors' sync code, which may hang for ever and cannot be stopped.

Each conversation has a number of slots and the process has no limit of its own, so a call waits
only behind calls of the same conversation. The threads are daemons, which a `ThreadPoolExecutor`'s
are not, so that one that hangs cannot keep the process from exiting.
"""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable, Hashable
from concurrent.futures import Future
from contextlib import asynccontextmanager, suppress
from contextvars import ContextVar, copy_context
from functools import partial
from queue import Empty, SimpleQueue
from typing import Any
from weakref import WeakValueDictionary

from core.call_order import current_line

THREADS_PER_CONVERSATION = 256
IDLE_SECONDS = 60

_slots: ContextVar[asyncio.Semaphore | None] = ContextVar("slots", default=None)
_by_owner: WeakValueDictionary[Hashable, asyncio.Semaphore] = WeakValueDictionary()
_jobs: SimpleQueue[tuple[Future[Any], Callable[[], Any]]] = SimpleQueue()
_idle = threading.Semaphore(0)

unfinished: set[Future[Any]] = set()
"""The calls that are in a thread or waiting for one. A crash test has to see them out."""


def charge_to(owner: Hashable) -> None:
    """Count the threads that this task and its children use against `owner`."""
    key = asyncio.get_running_loop(), owner
    _slots.set(_by_owner.setdefault(key, asyncio.Semaphore(THREADS_PER_CONVERSATION)))
    if current_line.get():  # It belongs to another run, from which this one was started.
        current_line.set(None)


@asynccontextmanager
async def reserved() -> AsyncIterator[None]:
    """Wait for a slot now, while that can be cancelled, so that a call inside starts at once."""
    async with _slots.get() or asyncio.Semaphore():
        token = _slots.set(None)
        try:
            yield
        finally:
            _slots.reset(token)


async def in_thread(function: Callable[[], Any]) -> Any:
    loop, slots = asyncio.get_running_loop(), _slots.get() or asyncio.Semaphore()

    def release(_: object) -> None:
        with suppress(RuntimeError):  # The thread has outlived the loop.
            loop.call_soon_threadsafe(slots.release)

    await slots.acquire()
    try:
        if not _idle.acquire(blocking=False):
            threading.Thread(target=_work, name="bots", daemon=True).start()
    except RuntimeError:
        slots.release()
        raise
    future: Future[Any] = Future()
    future.add_done_callback(release)  # A call that is abandoned keeps its slot until it ends.
    unfinished.add(future)
    future.add_done_callback(unfinished.discard)
    _jobs.put((future, partial(copy_context().run, function)))
    return await asyncio.wrap_future(future)


def _work() -> None:
    while True:
        try:
            _run(*_jobs.get(timeout=IDLE_SECONDS))
        except Empty:
            if _idle.acquire(blocking=False):  # Otherwise a job is already on its way here.
                return
        else:
            _idle.release()


def _run(future: Future[Any], function: Callable[[], Any]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(function())
        except BaseException as error:
            future.set_exception(error)
