"""Keeps quick sync calls in order across parallel branches, as if they ran on the event loop.

Every call starts in its thread at once, so no overlap is lost. Only its outcome waits, behind
those of the calls that began before it. A call that turns out to be slow loses its place.
"""

import asyncio
from collections.abc import Awaitable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from core.deadlines import Deadline, deadlines, stopped

TICK_SECONDS = 0.01
QUICK_TICKS = 10
"""A call is slow after this many. A stall of the whole process, however long, counts as one."""
_TURNS_TO_SETTLE = 10
"""Enough turns of the event loop for the steps that follow an outcome to take their places."""


@dataclass(slots=True, eq=False)
class _Place:
    first: asyncio.Future[None]
    """Done once no other place is ahead of it."""
    deadlines: frozenset[Deadline] = field(default_factory=deadlines.get)
    """Those of the nodes around its call."""


class Line:
    """The calls of one run whose outcomes are still to come."""

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._trunk = asyncio.current_task()
        self._places: dict[_Place, asyncio.TimerHandle | None] = {}
        """Each has a timer while its call is running."""

    async def in_turn(self, call: Awaitable[Any]) -> Any:
        if asyncio.current_task() is self._trunk:  # Branches have tasks of their own.
            return await call
        with self._place() as place:
            self._age(place, QUICK_TICKS)
            try:
                result = await call
            except (asyncio.CancelledError, GeneratorExit):
                raise
            except BaseException:  # A question is raised, and has its turn as a failure does.
                await self._reach_front(place)
                raise
            await self._reach_front(place)
            return result

    async def wait(self) -> None:
        """For an outcome that needed no thread, so that it does not overtake those that did."""
        if self._places:
            with self._place() as place:
                await self._reach_front(place)

    @contextmanager
    def _place(self) -> Iterator[_Place]:
        place = _Place(self._loop.create_future())
        self._places[place] = None
        self._call_first()
        try:
            yield place
        finally:
            self._leave(place)

    def _age(self, place: _Place, ticks: int) -> None:
        if ticks:
            self._places[place] = self._loop.call_later(TICK_SECONDS, self._age, place, ticks - 1)
        else:
            self._leave(place)

    async def _reach_front(self, place: _Place) -> None:
        if place in self._places:
            if timer := self._places[place]:
                timer.cancel()
            with stopped(self._excused(place)):
                await place.first
            for _ in range(_TURNS_TO_SETTLE):
                await asyncio.sleep(0)

    def _excused(self, place: _Place) -> set[Deadline]:
        """Waiting is not a node's own work, unless a call ahead is inside that node too."""
        own = set(place.deadlines)
        for ahead in self._places:
            if ahead is place or not own:
                break
            own -= ahead.deadlines
        return own

    def _leave(self, place: _Place) -> None:
        if timer := self._places.pop(place, None):
            timer.cancel()
        self._call_first()

    def _call_first(self) -> None:
        if (place := next(iter(self._places), None)) and not place.first.done():
            place.first.set_result(None)


current_line: ContextVar[Line | None] = ContextVar("current_line", default=None)


@contextmanager
def calls_in_order() -> Iterator[None]:
    """Surrounds a node that may start branches. Those of nested nodes share the one line."""
    token = current_line.set(current_line.get() or Line())
    try:
        yield
    finally:
        current_line.reset(token)
