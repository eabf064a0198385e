"""Children side by side: different ones with one input, or the same one over a list."""

from collections.abc import Sequence
from functools import partial
from itertools import islice
from typing import Any, Unpack

from core.context import SharedState
from core.errors import ConfigError, RunError
from core.nodes.base import Options
from core.nodes.branches import Branch, run_branches
from core.nodes.composite import Composite, NodeLike
from core.nodes.visit import Result, Visit


class _Fork(Composite):
    async def _fork(self, visit: Visit, count: int, limit: int) -> tuple[list[Any], bool]:
        """Run sides 0 to `count`, `limit` at a time. Gives their outputs, and any `exit_loop`."""
        frame = visit.frame
        if "fork" not in frame:
            frame.update(fork=visit.run.fork(), outputs={})
        outputs = frame["outputs"]
        left = dict.fromkeys(side for side in range(count) if str(side) not in outputs)

        async def advance(side: int, inner: Visit) -> None:
            result = await self._roster.by_name[inner.name].enter(inner)
            visit.forget(inner)
            outputs[str(side)] = result.output
            del left[side]
            if result.exit_loop:
                frame["exit_loop"] = True

        def branch(side: int) -> Branch:
            inner = self._side(visit, side)
            inner.forks = [*visit.forks, f"{frame['fork']}.{side}"]
            return Branch(inner.path, side, partial(advance, side, inner))

        await run_branches(visit.run, lambda: [branch(side) for side in islice(left, limit)])
        return [outputs[str(side)] for side in range(count)], frame.get("exit_loop", False)

    def _side(self, visit: Visit, side: int) -> Visit:
        raise NotImplementedError


class ParallelAgent(_Fork):
    """Outputs `{name: output}`. Each child sees the history before the fork, not its siblings'."""

    output_type = dict

    def __init__(
        self,
        *,
        name: str,
        sub_agents: Sequence[NodeLike] = (),
        shared_state: bool = False,
        **options: Unpack[Options],
    ) -> None:
        super().__init__(name, sub_agents, **options)
        if len(set(self.children)) < len(self.children):
            raise ConfigError(f"{name} lists a child twice. To run one node many times, use Map.")
        self.shared_state = shared_state

    async def run(self, visit: Visit) -> Result:
        if self.shared_state:
            visit.frame.setdefault("shared", {})
            visit.shared = SharedState(visit.frame)
        outputs, leaving = await self._fork(visit, len(self.children), len(self.children))
        named = {child.name: output for child, output in zip(self.children, outputs, strict=True)}
        return Result(named, exit_loop=leaving)

    def _side(self, visit: Visit, side: int) -> Visit:
        inner = self.visit(visit, self.children[side], 1, visit.input)
        inner.branch = visit.branch_for(inner.name)
        return inner


class Map(_Fork):
    """Runs `node` on each item of its input, a list, and outputs the results in that order."""

    input_type = output_type = list

    def __init__(
        self, *, name: str, node: NodeLike, concurrency: int = 8, **options: Unpack[Options]
    ) -> None:
        super().__init__(name, [node], **options)
        if concurrency < 1:
            raise ConfigError(f"The concurrency of {name} must be at least 1.")
        self.concurrency = concurrency

    async def run(self, visit: Visit) -> Result:
        if not isinstance(visit.input, list):
            given = type(visit.input).__name__
            raise RunError(
                f"{self.name} maps over a list, but its input is a {given}. "
                "Put a function that returns a list before it."
            )
        outputs, leaving = await self._fork(visit, len(visit.input), self.concurrency)
        return Result(outputs, exit_loop=leaving)

    def _side(self, visit: Visit, side: int) -> Visit:
        inner = self.visit(visit, self.children[0], side + 1, visit.input[side])
        inner.branch = visit.branch_for(str(side + 1))
        inner.in_graph = True
        return inner
