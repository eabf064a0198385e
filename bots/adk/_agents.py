"""ADK's agents."""

import re
from collections.abc import Callable, Sequence
from typing import Any, Literal

from bots.adk._callbacks import MOMENTS, around_calls
from bots.adk._context import Context
from bots.adk._instead import Refusing
from bots.adk._nodes import as_nodes, as_worker
from bots.adk._options import Schema, node_options
from bots.adk._tools import FunctionTool
from core import functions
from core.call_order import calls_in_order
from core.errors import ConfigError
from core.frames import Call
from core.model import Mode, Model
from core.nodes import agent, loop, parallel, sequential
from core.nodes.visit import Result, Visit
from core.templates import KEY
from core.tools import exit_loop
from core.values import as_text

_BRACED = re.compile(rf"([$\\]?)(?:\{{\{{ *({KEY}\??) *\}}\}}|\{{ *({KEY}\??) *\}})")


class LlmAgent(Refusing, agent.Agent):
    def __init__(
        self,
        *,
        name: str,
        model: str | Model | None = None,
        instruction: str | Callable[[Context], Any] = "",
        tools: Sequence[Any] = (),
        include_contents: Literal["default", "none"] | None = None,
        input_schema: Any = None,
        parallel_worker: bool | None = None,
        max_parallel_workers: int | None = None,
        **options: Any,
    ) -> None:
        if include_contents not in (None, "default", "none"):
            raise ConfigError(f"The include_contents of {name} must be 'default' or 'none'.")
        self._forgetful = include_contents == "none"
        options.setdefault("include_history", include_contents == "default")
        self._provider = instruction if callable(instruction) else None
        if self._provider:
            functions.check_takes_ctx(instruction, f"Unless it is text, the instruction of {name}")
        callbacks = {moment: options.pop(f"{moment}_callback", None) for moment in MOMENTS}
        listed = tools if isinstance(tools, Sequence) else [tools]
        super().__init__(
            name=name,
            model=_spec(model),
            instruction="" if callable(instruction) else _template(instruction),
            tools=[FunctionTool(tool) if callable(tool) else tool for tool in listed],
            **node_options(name, options) | around_calls(self, name, callbacks),
        )
        for member in options.get("sub_agents", ()):
            for inner in member.walk():
                if isinstance(inner, LlmAgent):
                    inner.model = inner.model or self.model
        self._input = Schema(input_schema, f"The input_schema of {name}")
        self.worker = as_worker(self, parallel_worker, max_parallel_workers)
        """What stands for it in a graph."""

    def takes(self) -> Any:
        return self._input.type

    async def run(self, visit: Visit) -> Result:
        if visit.in_graph and "instruction" not in visit.frame:
            visit.input = self._input.check(visit.input)
        visit.in_graph |= self._forgetful  # where an agent sees only its input
        with calls_in_order():
            return await super().run(visit)

    def _leaves_at_once(self, calls: Sequence[Call]) -> bool:
        return any("final" in call or call["name"] == exit_loop.name for call in calls)

    def _mode(self, root: bool) -> Mode:
        return super()._mode(root and not self._forgetful)

    async def _instruction(self, visit: Visit) -> str:
        if self._provider is None:
            text = await super()._instruction(visit)
        else:
            text = as_text(await functions.call(self._provider, Context(visit.context())))
        if not self.description:
            return text
        # An agent that was written for ADK may have only this to tell it what its job is.
        return f"{text}\n\nOthers know you as {self.name}: {self.description}".lstrip()


def _template(instruction: str) -> str:
    """ADK also fills `{{key}}` and `{ key }`, and nothing after a dollar sign or a backslash."""

    def ours(found: re.Match[str]) -> str:
        mark, key = found[1], found[2] or found[3]
        filled = f"{{{key}}}"
        return found[0].replace(filled, f"{{{filled}}}") if mark else filled

    return _BRACED.sub(ours, instruction) if isinstance(instruction, str) else instruction


def _spec(model: str | Model | None) -> str | Model | None:
    if isinstance(model, str) and model.startswith(("gemini-", "models/", "projects/")):
        return f"gemini:{model}"
    return model or None


class SequentialAgent(Refusing, sequential.SequentialAgent):
    def __init__(self, *, name: str, sub_agents: Sequence[Any] = (), **options: Any) -> None:
        super().__init__(name=name, sub_agents=as_nodes(sub_agents), **node_options(name, options))


class ParallelAgent(Refusing, parallel.ParallelAgent):
    def __init__(self, *, name: str, sub_agents: Sequence[Any] = (), **options: Any) -> None:
        super().__init__(name=name, sub_agents=as_nodes(sub_agents), **node_options(name, options))

    async def run(self, visit: Visit) -> Result:
        with calls_in_order():
            return await super().run(visit)


class LoopAgent(Refusing, loop.LoopAgent):
    def __init__(
        self,
        *,
        name: str,
        sub_agents: Sequence[Any] = (),
        max_iterations: int | None = None,
        **options: Any,
    ) -> None:
        if max_iterations is not None:
            options["max_iterations"] = max_iterations
        super().__init__(name=name, sub_agents=as_nodes(sub_agents), **node_options(name, options))
