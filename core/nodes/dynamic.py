"""The children that a function starts with `ctx.run_node`.

A function runs again from its top after a pause, and must then retrace its steps. So its frame
keeps each child's result, the state as the function first saw it, and how that had changed when
each child ended. A child that waits never raises into the author's code, where `gather` or an
`except` could swallow the pause. Once all that are left are waiting, the function is cancelled.
"""

import asyncio
import json
import threading
import weakref
from collections import Counter
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from typing import Any, cast

from core.cleaning import valid_text
from core.context import Context
from core.digest import digest
from core.effects import apply_once, outdated
from core.errors import RunError
from core.frames import ChildRun, FunctionFrame
from core.nodes.base import Node, NodeFailed
from core.nodes.branches import outlast
from core.nodes.paused import Paused
from core.nodes.tool import is_gated
from core.nodes.upgrades import check_visit
from core.nodes.visit import Visit
from core.parent_state import ParentState
from core.pauses import NotYet
from core.questions import Unanswered
from core.run import Waiting
from core.values import copied, stored

MAX_CHILDREN = 1000
"""How many one function may start with no word from a person, unless `max_steps` is higher."""
_TURNS_TO_SETTLE = 25
"""Enough turns of the event loop for a result to pass through nested tasks to the next call."""
_SECONDS_TO_RETRACE = 5


class Outdated(BaseException):
    """The function built on state that has changed, so it must run again."""


def count_step(visit: Visit) -> None:
    limit = max(MAX_CHILDREN, visit.run.setup.max_steps)
    visit.spend(limit, "steps", "Check its loops around ctx.run_node, or raise max_steps.")


def renew_state(visit: Visit) -> None:
    """Let the function's later passes begin from the state as it is now."""
    frame = cast(FunctionFrame, visit.frame)
    if "runs" in frame:
        frame["state"], frame["changes"] = dict(visit.run.host.state()), []
        for child in frame["runs"].values():
            if "change" in child:
                child["change"] = 0


class Children:
    """Those of one pass through a function."""

    def __init__(self, visit: Visit, ctx: Context) -> None:
        self._visit = visit
        self._ctx: Context = weakref.proxy(ctx)  # it refers to this, and a cycle is slow to free
        self._frame = cast(FunctionFrame, visit.frame)
        self._thread = threading.get_ident()
        self._own_task = asyncio.current_task()
        self._interrupt = asyncio.timeout(None)
        self._calls: Counter[str] = Counter()
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._waiting: set[str] = set()
        self._given_up: set[str] = set()
        self._names: dict[str, str] = {}
        self._watcher: asyncio.Task[None] | None = None
        self._followed = 0
        self._closed = self._outdated = False

    @asynccontextmanager
    async def supervised(self) -> AsyncIterator[None]:
        """Surrounds the author's code. When that ends, children that are working may finish."""
        error: BaseException | None = None
        try:
            async with self._interrupt:
                yield
        except (Exception, Unanswered, NotYet, Outdated) as raised:
            error = raised
            if not (isinstance(error, Exception) or self._interrupt.expired()):
                self._note_given_up()
        except BaseException:
            for task in self._tasks.values():
                task.cancel()
            raise
        finally:
            await self._close()
        self._end_given_up()
        if self._outdated:
            raise Outdated
        if self._interrupt.expired() or (self._waiting and isinstance(error, Unanswered | NotYet)):
            raise Waiting
        if isinstance(error, Exception):
            self._visit.void_children()
        if isinstance(error, NodeFailed) and error.__cause__:
            raise error.__cause__  # The runtime tells some kinds of failure apart.
        if error:
            raise error

    def _note_given_up(self) -> None:
        """Call this before the function is interrupted, when only the author cancels children."""
        self._given_up |= {key for key, task in self._tasks.items() if task.cancelling()}

    def _end_given_up(self) -> None:
        """Their cards close, or they would hold up the function for an answer that it ignores."""
        for key in self._given_up:
            name, child = self._names[key], self._frame["runs"][key]
            self._waiting.discard(key)
            if "change" not in child:
                child["cancelled"] = True
                self._end(child, self._visit.child(name, child["number"], child["input"]))

    async def _close(self) -> None:
        self._closed = True
        self._watch()
        for key in self._waiting:
            self._tasks[key].cancel()
        try:
            if self._tasks:
                await asyncio.wait(self._tasks.values())
        finally:
            for task in self._tasks.values():
                task.cancel()
            await outlast(self._tasks.values())

    def start(self, node: Node, input: Any, key: str, foreseen: bool) -> Coroutine[Any, Any, Any]:
        """Name the child now, in the order of the author's calls, and run it when it is awaited."""
        if threading.get_ident() != self._thread:
            raise RunError(f"{self._visit.name} must be `async def`, and await ctx.run_node.")
        input = stored(input, f"The input of {node.name}")
        given = digest(json.dumps(input, sort_keys=True), size=8)
        if key:
            name = f"{node.name}:{key}"
        elif asyncio.current_task() is self._own_task:
            name = node.name
        else:  # The order in which concurrent tasks get here can differ between passes.
            name = f"{node.name}={given}"
        self._calls[name] += 1
        name += f"#{self._calls[name]}"
        known = self._frame.get("runs", {}).get(name)
        if known and not key and known["given"] != given:
            raise RunError(
                f"{self._visit.name} ran again after a pause, and gave {node.name} another input "
                "than before. Work out what varies in a node of its own, or pass key= to "
                "ctx.run_node, which keeps the first input."
            )
        return self._result(node, name, ChildRun(given=given, input=input), foreseen)

    async def _result(self, node: Node, key: str, new: ChildRun, foreseen: bool) -> Any:
        if key not in self._frame.get("runs", {}) and not self._stopped:
            await self._visit.hold_shared(self._ctx)
            if not self._stopped and outdated(self._ctx):
                self._outdated = True
                self._interrupt.reschedule(0)
        if self._stopped:
            raise asyncio.CancelledError
        if key not in self._frame.get("runs", {}):
            self._begin(node, key, new, foreseen)
        self._state.settle()
        child = self._frame["runs"][key]
        if "change" not in child:
            self._names[key] = node.name
            self._tasks[key] = task = asyncio.create_task(self._drive(node, key, child))
            task.add_done_callback(lambda _: self._watch())
            self._watch()
            await task
        if child.get("cancelled"):
            # The function should cancel it again. If it is slow to, that was after a timeout.
            await asyncio.sleep(_SECONDS_TO_RETRACE)
            raise TimeoutError(f"{node.name} was cancelled, and does not run again.")
        self._catch_up(child)
        if "error" in child:
            raise NodeFailed(child["error"])
        if child.get("exit_loop"):
            self._ctx.exit_loop()
        return copied(child["output"])

    @property
    def _stopped(self) -> bool:
        return self._closed or self._outdated or self._interrupt.expired()

    @property
    def _state(self) -> ParentState:
        return cast(ParentState, self._ctx.state)

    def _begin(self, node: Node, key: str, child: ChildRun, foreseen: bool) -> None:
        """Store what the function has done so far, for the child to see."""
        visit, frame = self._visit, self._frame
        count_step(visit)
        if "runs" not in frame:
            frame["runs"], frame["changes"] = {}, []
            frame["state"], frame["fork"] = dict(self._state.base), visit.run.fork()
        visit.keep_state(self._ctx)
        apply_once(self._ctx, frame)
        child["number"], child["side"] = visit.count_visit(node.name), len(frame["runs"])
        frame["runs"][key] = child
        if not foreseen:
            frame.setdefault("unforeseen", []).append(f"{node.name}@{child['number']}")

    async def _drive(self, node: Node, key: str, child: ChildRun) -> None:
        visit, signal = self._visit, self._visit.run.signal
        visit.yield_floor()
        while True:
            seen = signal.count
            inner = visit.child(node.name, child["number"], child["input"])
            inner.in_graph, inner.branch = True, visit.branch_for(node.name)
            inner.forks = [*visit.forks, f"{self._frame['fork']}.{child['side']}"]
            try:
                check_visit(node, Paused(inner.path, inner.frame, visit.run.events))
                result = await node.enter(inner)
            except Waiting:
                self._waiting.add(key)
            except Exception as error:
                child["error"] = valid_text(f"{node.name} failed. {type(error).__name__}: {error}")
                self._end(child, inner)
                self._catch_up(child)
                raise NodeFailed(child["error"]) from error
            else:
                if is_gated(node) and result.route == "denied":
                    child["error"] = f"{node.name} was not approved."
                child["output"], child["exit_loop"] = result.output, result.exit_loop
                return self._end(child, inner)
            if self._closed:
                raise asyncio.CancelledError
            self._watch()
            while signal.count == seen:
                await asyncio.shield(signal.next())
            self._waiting.remove(key)
            self._watch()

    def _end(self, child: ChildRun, inner: Visit) -> None:
        self._visit.dismiss(inner)
        del child["input"]
        self._follow(len(self._frame["changes"]))
        self._note_change(child)

    def _note_change(self, child: ChildRun) -> None:
        changes = self._frame["changes"]
        change = self._state.change_to(self._visit.run.host.state())
        if change["changed"] or change["removed"]:
            changes.append(change)
        child["change"] = len(changes)
        self._follow(len(changes))

    def _catch_up(self, child: ChildRun) -> None:
        """Show the function the state as of this child's end, or as it is, if no more is known."""
        self._follow(child["change"])
        runs = self._frame["runs"]
        last = self._calls.total() >= len(runs) and child["change"] == len(self._frame["changes"])
        if last and all("change" in one for one in runs.values()):
            self._note_change(child)

    def _follow(self, count: int) -> None:
        for change in self._frame["changes"][self._followed : count]:
            self._state.follow(change)
        self._followed = max(self._followed, count)

    def _watch(self) -> None:
        """Something has moved, so decide afresh whether the function can only wait."""
        if self._watcher:
            self._watcher.cancel()
        unfinished = {key for key, task in self._tasks.items() if not task.done()}
        if unfinished and unfinished <= self._waiting and not self._stopped:
            self._watcher = asyncio.create_task(self._pause())

    async def _pause(self) -> None:
        begun = {key for key, child in self._frame["runs"].items() if "change" not in child}
        if begun - self._tasks.keys() and not self._visit.run.halted:
            # The child that an answer is for may lie behind some work of the function's own.
            await asyncio.sleep(_SECONDS_TO_RETRACE)
        for _ in range(_TURNS_TO_SETTLE):
            await asyncio.sleep(0)
        if not self._stopped:
            self._note_given_up()
            self._interrupt.reschedule(0)
