"""Functions as ADK's nodes, and nodes that run once for each item of a list."""

import copy
import inspect
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import aclosing
from dataclasses import replace
from functools import partial
from typing import Any, Literal, NoReturn, cast, get_args

from adapters import genai
from bots.adk._context import Context, Pass
from bots.adk._events import Event, as_event
from bots.adk._inputs import RequestInput, answer, as_stored
from bots.adk._options import converted, node_options
from core import context, events, functions
from core.call_order import calls_in_order, current_line
from core.effects import apply_once, outdated
from core.errors import ConfigError
from core.frames import AdkFunctionFrame, InputRequest
from core.functions import Signature
from core.nodes import function
from core.nodes.base import Node, NodeFailed
from core.nodes.dynamic import Outdated, renew_state
from core.nodes.edges import Join
from core.nodes.parallel import Map
from core.nodes.visit import Result, Visit
from core.tools import Approval, FunctionTool
from core.values import stored

MAX_WORKERS = 64


class FunctionNode(function.FunctionNode):
    def __init__(
        self,
        *,
        func: Callable[..., Any],
        name: str | None = None,
        rerun_on_resume: bool | None = False,
        require_confirmation: bool | Callable[..., bool] | None = False,
        parameter_binding: Literal["state", "node_input"] = "state",
        **options: Any,
    ) -> None:
        name = name or Signature(func).name
        super().__init__(func, name=name, **node_options(name, options))
        if parameter_binding not in ("state", "node_input"):
            raise ConfigError(f"The parameter_binding of {name} must be 'state' or 'node_input'.")
        if require_confirmation and not (
            require_confirmation is True or callable(require_confirmation)
        ):
            raise ConfigError(
                f"The require_confirmation of {name} must be True or a function. For an Approval, "
                "use a FunctionTool."
            )
        self._given: dict[str, Any] = options | {
            "func": func,
            "name": name,
            "rerun_on_resume": rerun_on_resume,
            "require_confirmation": require_confirmation,
            "parameter_binding": parameter_binding,
        }
        self._rerun, self._confirm = rerun_on_resume, require_confirmation
        self._is_async = inspect.iscoroutinefunction(func) or inspect.isasyncgenfunction(func)
        self._binds_input = parameter_binding == "node_input"
        self._wants_content = genai.Content in (self.input_type, *get_args(self.input_type))
        # ADK checks neither against its neighbours, and a return type may be a mere event.
        self._takes = str if self._wants_content else super().takes()
        self.input_type = self.output_type = Any

    def takes(self) -> Any:
        return self._takes

    async def run(self, visit: Visit) -> Result:
        with calls_in_order():
            return await super().run(visit)

    def _converted(self, parameter: str, value: Any) -> Any:
        if parameter == "node_input" and self._wants_content and isinstance(value, str):
            return genai.from_user(value)
        return converted(self._adapters[parameter], value)

    async def _invoke(self, visit: Visit, ctx: context.Context) -> AsyncIterator[events.Event]:
        return self._events(visit, cast(AdkFunctionFrame, visit.frame), ctx)

    async def _events(
        self, visit: Visit, frame: AdkFunctionFrame, ours: context.Context
    ) -> AsyncIterator[events.Event]:
        """One pass, which either hears answers or runs the function."""
        if "requests" in frame:
            _hear(frame, ours)
        if "inputs" in frame and not self._rerun:
            yield _answers_as_output(frame)
            return
        attempt = frame.get("failures", 0) + 1
        this = Pass(as_node=as_node, attempt=attempt, inputs=frame.get("inputs", {}))
        ctx = Context(ours, this)
        visit.by_name |= self._binds_input and isinstance(visit.input, dict)
        arguments = self._arguments(visit, ctx)
        if self._confirm and not await self._confirmed(ctx, arguments):
            yield events.Event(output={"error": ctx.text("result_declined")})
            return
        requests, outputs, preview = [], [], ""
        returned = await functions.call(self._function, **arguments)
        async with aclosing(functions.values(returned)) as values:
            async for value in values:
                if isinstance(value, Event) and value.partial:
                    preview += as_event(value).message or ""
                    if visit.run.setup.stream:
                        visit.emit(kind="fragment", data={"text": preview})
                    continue
                # One that has children is in step with them, and could be paused if it waited.
                if self._is_async and "runs" not in frame and (line := current_line.get()):
                    await line.wait()
                if isinstance(value, RequestInput):
                    requests.append(as_stored(value, self.name))
                    continue
                event = as_event(value)
                if isinstance(value, Event) and value.actions.escalate:
                    ctx.exit_loop()
                if event.output is not None:
                    outputs.append(stored(event.output, f"The output of {self.name}"))
                preview = "" if event.message else preview
                yield replace(event, output=None)
        if this.delegated or not outputs:
            outputs = [this.output]
        if requests:
            await self._put(visit, frame, ours, requests, outputs[0])
        for output in outputs:
            yield events.Event(output=output)

    async def _put(
        self,
        visit: Visit,
        frame: AdkFunctionFrame,
        ctx: context.Context,
        requests: list[InputRequest],
        output: Any,
    ) -> NoReturn:
        """Store all that this pass did, with its requests, and leave the asking to the next."""
        await visit.hold_shared(ctx)
        if not outdated(ctx):
            frame["output"] = stored(output, f"The output of {self.name}")
            frame["route"] = None if ctx.route is None else self._route(ctx.route)
            frame["requests"], frame["answers"] = requests, []
            apply_once(ctx, frame)
            frame["said"], frame["applied"] = {}, {}  # If it runs again, that is from scratch.
            if visit.conclude(ctx):
                frame["callback_exit"] = True
            renew_state(visit)
        raise Outdated

    async def _confirmed(self, ctx: Context, arguments: dict[str, Any]) -> bool:
        """Put the arguments to the user on a card, as those of a tool that does nothing."""
        shown = {key: value for key, value in arguments.items() if value is not ctx}
        if callable(self._confirm):
            wanted, known = Signature(self._confirm), ctx.state | {"node_input": ctx.input} | shown
            given = {p.name: known[p.name] for p in wanted.parameters if p.name in known}
            given |= shown if wanted.takes_any else {}
            if not await functions.call(self._confirm, **wanted.with_context(given, ctx)):
                return True
        approval = Approval(by="user", details=lambda card: card.input["arguments"])
        gate = FunctionTool(
            _nothing, name=self.name, require_confirmation=approval, idempotent=True
        )
        try:
            await ctx.run_node(gate, {"arguments": shown}, run_id="confirmation")
        except NodeFailed as error:
            if error.__cause__:
                raise
            return False
        return True


async def _nothing(arguments: dict[str, Any]) -> None:
    """Ask the user to confirm."""


def _hear(frame: AdkFunctionFrame, ctx: context.Context) -> NoReturn:
    answers = {request["id"]: answer(ctx, request) for request in frame["requests"]}
    frame["inputs"] = frame.get("inputs", {}) | answers
    del frame["requests"]
    frame["answers"] = []  # They are used up, and a question in the same words is a new one.
    raise Outdated


def _answers_as_output(frame: AdkFunctionFrame) -> events.Event:
    answers = frame["inputs"]
    output = next(iter(answers.values())) if len(answers) == 1 else answers
    own = frame["output"]
    return events.Event(output=output if own is None else own, route=frame["route"])


class ParallelWorker(Map):
    """It has its node's name, so that a join finds the list of results under that."""

    input_type: Any = Any

    def __init__(self, each: Node, limit: int | None) -> None:
        if limit is not None and limit < 1:
            raise ConfigError(f"The max_parallel_workers of {each.name} must be at least 1.")
        super().__init__(
            name=each.name,
            node=each,
            concurrency=limit or MAX_WORKERS,
            description=each.description,
        )

    async def run(self, visit: Visit) -> Result:
        if not isinstance(visit.input, list):
            visit.input = [visit.input]
        with calls_in_order():
            result = await super().run(visit)
        visit.emit(output=stored(result.output, f"The output of {self.name}"))
        return result


def as_worker(each: Node, parallel: bool | None, limit: int | None) -> Node:
    if limit is not None and not parallel:
        raise ConfigError(
            f"{each.name} has max_parallel_workers, so it needs parallel_worker=True."
        )
    return ParallelWorker(each, limit) if parallel else each


def as_node(given: Any) -> Any:
    """What stands for `given` in a graph. Anything that cannot is left for the graph to refuse."""
    if isinstance(given, Node):
        return getattr(given, "worker", given)
    return FunctionNode(func=given) if callable(given) else given


def as_nodes(given: Sequence[Any]) -> Any:
    if not isinstance(given, list | tuple):
        return given
    made = {id(one): as_node(one) for one in given}
    return [made[id(one)] for one in given]


def node(
    node_like: Any = None,
    *,
    parallel_worker: bool = False,
    max_parallel_workers: int | None = None,
    **options: Any,
) -> Any:
    """A decorator that makes a node of a function. Given a node, it makes a changed copy."""
    if node_like is None:
        options |= {
            "parallel_worker": parallel_worker,
            "max_parallel_workers": max_parallel_workers,
        }
        return partial(node, **options)
    options = {key: value for key, value in options.items() if value is not None}
    if isinstance(node_like, FunctionNode):
        made: Node = FunctionNode(**node_like._given | options)
    elif isinstance(node_like, Node | FunctionTool):
        made = _changed(function.as_node(node_like), options)
    else:
        made = FunctionNode(func=node_like, **options)
    return as_worker(made, parallel_worker, max_parallel_workers)


def _changed(original: Node, options: dict[str, Any]) -> Node:
    options = node_options(original.name, options)
    for key in options.keys() - {"name", "retry", "timeout"}:
        raise ConfigError(f"node() cannot change the {key} of {original.name}. Set it there.")
    options.setdefault("name", original.name)
    checked = Join(**options)  # for the checks that every node makes
    made: Node = copy.copy(as_node(original))
    vars(made).pop("worker", None)
    for key in options:
        setattr(made, key, getattr(checked, key))
    return made
