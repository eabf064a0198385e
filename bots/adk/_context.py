"""Our context, with ADK's names for what it holds."""

import asyncio
from collections.abc import Callable, Coroutine, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from adapters import genai
from bots.adk._instead import OF_CONTEXT
from core import context
from core.context import NoSuchMember
from core.digest import digest
from core.errors import RunError
from core.nodes.paused import split_key


@dataclass(kw_only=True)
class Pass:
    """What only a function node's context has, for one pass through the function."""

    as_node: Callable[[Any], Any]
    attempt: int
    inputs: Mapping[str, Any]
    task: object = field(default_factory=asyncio.current_task)
    output: Any = None
    delegated: bool = False
    """`output` is a child's, and stands whatever the function returns."""


class Session(NamedTuple):
    id: str
    user_id: str
    state: dict[str, Any]


class Actions:
    """What a step asks for besides its result."""

    def __init__(self, ctx: "Context") -> None:
        vars(self).update(
            _ctx=ctx, escalate=None, transfer_to_agent=None, skip_summarization=None, route=None
        )

    @property
    def state_delta(self) -> dict[str, Any]:
        return self._ctx.state  # type: ignore[no-any-return]

    def __getattr__(self, name: str) -> Any:
        raise NoSuchMember(
            f"There is no ctx.actions.{name}. It has escalate, transfer_to_agent, "
            "skip_summarization, route and state_delta."
        )

    def __setattr__(self, name: str, value: Any) -> None:
        ctx = self._ctx
        match name:
            case "escalate":
                ctx._exit_loop = bool(value)
            case "transfer_to_agent":
                ctx.transfer_to_agent(value or "")
            case "skip_summarization":
                ctx._final = bool(value)
            case "route":
                ctx.route = value
            case "state_delta":
                return ctx.state.update(value)  # type: ignore[no-any-return]
            case _:
                self.__getattr__(name)
        vars(self)[name] = value
        return None


class Context(context.Context):
    """A second view of a step's context: a change made through either shows in both."""

    _pass: Pass | None
    _actions: Actions

    def __init__(self, ctx: context.Context, function: Pass | None = None) -> None:
        self.__dict__ = vars(ctx)
        self._pass, self._actions = function, Actions(self)

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            for word, fix in OF_CONTEXT.items():
                if word in name:
                    raise NoSuchMember(f"bots.adk does not offer ctx.{name}. {fix}")
            return super().__getattr__(name)

        def __setattr__(self, name: str, value: Any) -> None:
            if name == "output" and self._pass:
                self._pass.output = value
            else:
                super().__setattr__(name, value)

    @property
    def output(self) -> Any:
        return self._pass.output if self._pass else super().output

    @property
    def actions(self) -> Actions:
        return self._actions

    @property
    def attempt_count(self) -> int:
        return self._pass.attempt if self._pass else 1

    @property
    def resume_inputs(self) -> dict[str, Any]:
        """The answers to this visit's `RequestInput`s, by `interrupt_id`."""
        return dict(self._pass.inputs) if self._pass else {}

    @property
    def node_path(self) -> str:
        return self._path

    @property
    def agent_name(self) -> str:
        return split_key(self._path.rpartition("/")[2])[0]

    @property
    def run_id(self) -> str:
        """Which of the node's visits this is."""
        return self._path.rpartition("@")[2]

    @property
    def invocation_id(self) -> str:
        """The same for all of a run, through its pauses."""
        return f"{self._session_id}-{self._run.number}"

    @property
    def _session_id(self) -> str:
        return digest(self._run.conversation, str(self._run.session.number), size=8)

    @property
    def session(self) -> Session:
        return Session(self._session_id, self.user.id, self.state)

    @property
    def user_id(self) -> str:
        return self.user.id

    @property
    def user_content(self) -> genai.Content:
        return genai.from_user(self.message)

    @property
    def function_call_id(self) -> str | None:
        return self.call_id

    def run_node(  # type: ignore[override]
        self,
        node: Any,
        node_input: Any = None,
        *,
        use_as_output: bool = False,
        run_id: str | None = None,
        use_sub_branch: bool = False,
    ) -> Coroutine[Any, Any, Any]:
        """Every child has a branch of its own, whatever `use_sub_branch` says."""
        if (function := self._pass) is None:
            return super().run_node(node)  # which says where it can be used
        if use_as_output and function.delegated:
            raise RunError(f"{self.agent_name} can have only one child with use_as_output.")
        function.delegated |= use_as_output
        # Calls that share a key are matched by their order alone, which is how ADK matches them.
        key = f"id:{run_id}" if run_id else "next" if _current_task() is function.task else ""
        running = super().run_node(function.as_node(node), node_input, key=key)
        return _as_output(running, function) if use_as_output else running


def _current_task() -> object:
    try:
        return asyncio.current_task()
    except RuntimeError:  # A sync function is in a thread, and will be told to be async.
        return None


async def _as_output(running: Coroutine[Any, Any, Any], function: Pass) -> Any:
    function.output = await running
    return function.output
