"""The node protocol, with what every kind shares: callbacks, retries, timeouts and resuming.

`enter` is called again after every pause, crash or retry. A node reads its frame and carries on,
then returns a result, raises an error, or raises `Waiting`.
"""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypedDict

from core import threads
from core.cleaning import valid_text
from core.context import Context
from core.deadlines import working_timeout
from core.effects import outdated
from core.errors import ConfigError, RunError
from core.events import EventData
from core.frames import NodeKind
from core.functions import call, check_takes_ctx
from core.model import Model, ModelRequest
from core.nodes.paused import Paused
from core.nodes.retry import Retry
from core.nodes.visit import Result, Visit
from core.nodes.window import shorten
from core.values import MAX_NESTING, ROOMY_NESTING, as_text, nesting, stored

Callback = Callable[[Context], Any]

_INSTEAD = {
    "before_agent_callback": "Use before_callback.",
    "after_agent_callback": "Use after_callback.",
    "retry_config": "Use retry=Retry(...).",
    "include_contents": "Use include_history.",
}
"""For arguments that Google ADK has and we do not."""


class NodeFailed(RunError):
    """A `ctx.run_node` has no output. That is stored, so its caller would fail again on a retry."""


class Options(TypedDict, total=False):
    """The keyword arguments that every node takes."""

    description: str
    before_callback: Callback | Sequence[Callback] | None
    after_callback: Callback | Sequence[Callback] | None
    retry: Retry | None
    timeout: float | None


class Node(ABC):
    kind: NodeKind
    _children: Sequence["Node"] = ()
    input_type: Any = Any
    output_type: Any = Any

    def __init__(
        self,
        name: str,
        *,
        description: str = "",
        before_callback: Callback | Sequence[Callback] | None = None,
        after_callback: Callback | Sequence[Callback] | None = None,
        retry: Retry | None = None,
        timeout: float | None = None,
        **unknown: object,
    ) -> None:
        if not isinstance(name, str) or not name.isidentifier() or name == "START":
            raise ConfigError(
                f"{name!r} cannot name a node. Use letters, digits and underscores, and not START. "
                "A lambda gets its name from FunctionNode(f, name='x')."
            )
        for key in unknown:
            fix = _INSTEAD.get(key, "Check its spelling, or remove it.")
            raise ConfigError(f"{type(self).__name__} {name} takes no {key!r}. {fix}")
        if timeout is not None and not (isinstance(timeout, int | float) and timeout > 0):
            raise ConfigError(f"The timeout of {name} must be more than 0 seconds, as a number.")
        if retry is not None and not isinstance(retry, Retry):
            raise ConfigError(f"The retry of {name} must be a Retry, such as Retry(attempts=3).")
        self.name = name
        self.description = description
        self.retry = retry
        self.timeout = timeout
        self._before = _listed(before_callback)
        self._after = _listed(after_callback)
        for callback in (*self._before, *self._after):
            check_takes_ctx(callback, f"Each callback of {name}")

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r})"

    @property
    def children(self) -> Sequence["Node"]:
        return self._children

    @property
    def has_callbacks(self) -> bool:
        return bool(self._before or self._after)

    @abstractmethod
    async def run(self, visit: Visit) -> Result:
        """The node's own work."""

    def check_paused(self, paused: Paused) -> None:
        """Raise `Obstacle` if this node cannot go on from a frame that one of its kind stored."""
        return

    def child(self, name: str) -> "Node | None":
        return next((child for child in self.children if child.name == name), None)

    def takes(self) -> Any:
        """What a model supplies to call it as a tool: its input's type, or a list of parameters."""
        return self.input_type

    def speakers(self) -> int:
        """How many agents can speak in one visit."""
        return sum(child.speakers() for child in self.children)

    def needs(self, root: bool) -> tuple[str | Model | None, ModelRequest] | None:
        """The model that this node names and what it would ask of it, if it uses one."""
        return None

    def walk(self) -> Iterator["Node"]:
        """This node and all that are inside it, each once, as a function may run itself."""
        seen, due = set(), [self]
        while due:
            if (node := due.pop()) not in seen:
                seen.add(node)
                yield node
                due += reversed(node.children)

    async def enter(self, visit: Visit) -> Result:
        depth = visit.path.count("/")
        if not depth:
            threads.charge_to((id(visit.run.setup), visit.run.conversation))
            shorten(visit)
        token = nesting.set(depth)
        try:
            if depth > MAX_NESTING:
                raise RunError(f"{self.name} is inside over {MAX_NESTING} nodes. Flatten the bot.")
            if depth > ROOMY_NESTING:  # Its frame may come to hold these, and has less room.
                stored(visit.input, f"The input of {self.name}")
                stored(visit.run.host.state(), f"The state, for {self.name},")
            return await self._enter(visit)
        finally:
            nesting.reset(token)

    async def _enter(self, visit: Visit) -> Result:
        frame, run = visit.frame, visit.run
        run.proceed()
        visit.retry = self.retry or visit.retry
        try:
            if "error" in frame:  # it failed before a restart, while a sibling was finishing
                raise RunError(frame["error"])
            if self._before and not frame:  # One added in mid-visit waits for the next visit.
                content = await self._call_back(self._before, visit)
                frame["began"] = True
                if content is not None:
                    frame["result"] = Result(content)
            frame["kind"] = self.kind
            if "result" not in frame:
                result = await self._attempt(visit)
                if self.kind in ("parallel", "map", "join"):  # These wrap what others gave.
                    stored(result.output, f"The output of {self.name}")
                frame["result"] = result
                visit.yield_floor()
            result = Result(*frame["result"])
            if self._after and "ended" not in frame:
                run.proceed()
                await self._call_back(self._after, visit, result.output)
                frame["ended"] = True
        except Exception as error:
            frame.setdefault("error", valid_text(f"{type(error).__name__}: {error}"))
            if not any(error is known for known, _ in run.blamed):
                data: EventData = {"type": type(error).__name__, "text": str(error)}
                run.blamed.append((error, visit.event(kind="error", data=data)))
            raise
        return result._replace(exit_loop=result.exit_loop or "callback_exit" in frame)

    async def _attempt(self, visit: Visit) -> Result:
        frame, retry = visit.frame, visit.retry
        while True:
            visit.run.sleep_until(frame.get("retry_at"))
            try:
                return await (self._run_in_time(visit) if self.timeout else self.run(visit))
            except asyncio.CancelledError as error:
                task = asyncio.current_task()
                if task and not task.cancelling():  # it came from something that the node awaited
                    raise RunError(f"Something inside {self.name} was cancelled.") from error
                raise
            except Exception as error:
                # A child's failure has used up the child's own attempts.
                inherited = any(error is known for known, _ in visit.run.blamed)
                frame["failures"] = failures = frame.get("failures", 0) + 1
                if inherited or not retry or failures >= retry.attempts:
                    raise
                if isinstance(error, NodeFailed) or not retry.covers(error):
                    raise
                frame["retry_at"] = visit.run.setup.clock() + retry.wait(failures)
                visit.emit(data={"retrying": type(error).__name__, "text": valid_text(str(error))})

    async def _run_in_time(self, visit: Visit) -> Result:
        try:
            async with working_timeout(self.timeout) as deadline:
                return await self.run(visit)
        except TimeoutError:
            if deadline.expired():
                raise TimeoutError(f"{self.name} took longer than {self.timeout} s.") from None
            raise

    async def _call_back(self, callbacks: Sequence[Callback], visit: Visit, *output: Any) -> Any:
        """Run callbacks until one returns content, which is sent. Before-content is output too."""
        what = f"What a callback of {self.name} returned"
        while True:
            ctx = visit.context(output=output[0] if output else None)
            content = None
            for callback in callbacks:
                content = stored(await call(callback, ctx), what)
                if content is not None:
                    break
            await visit.hold_shared(ctx)
            if not outdated(ctx):
                break
            visit.run.proceed()
        if output or content is None:
            leaving = visit.conclude(ctx, message=as_text(content) or None)
        else:
            self.keep(content, ctx)
            message = content if isinstance(content, str) else None
            leaving = visit.conclude(ctx, message=message, output=content)
        if leaving:
            visit.frame["callback_exit"] = True
        return content

    def keep(self, output: Any, ctx: Context) -> None:
        """Store an output that a callback supplied wherever the node stores its own."""
        return


def _listed(callbacks: Callback | Sequence[Callback] | None) -> Sequence[Callback]:
    if isinstance(callbacks, Sequence):
        return list(callbacks)
    return [] if callbacks is None else [callbacks]
