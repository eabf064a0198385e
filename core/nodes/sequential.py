"""Children one after another."""

import asyncio
from collections.abc import Sequence
from itertools import pairwise
from typing import Unpack

from core.errors import ConfigError
from core.nodes.base import Options
from core.nodes.composite import Composite, NodeLike
from core.nodes.edges import check_fit
from core.nodes.tool import is_gated
from core.nodes.visit import Result, Visit


class SequentialAgent(Composite):
    """Each child's input is the last non-empty output before it, which is also the result."""

    def __init__(
        self, *, name: str, sub_agents: Sequence[NodeLike] = (), **options: Unpack[Options]
    ) -> None:
        super().__init__(name, sub_agents, **options)
        for before, after in pairwise(self.children):
            check_fit(name, before, after)
            if is_gated(before):
                raise ConfigError(
                    f"In {name}, {after.name} would run even if {before.name} were denied. Use a "
                    f'Workflow, with ({before.name}, {{"approved": {after.name}, "denied": b}}).'
                )

    async def run(self, visit: Visit) -> Result:
        return await self._steps(visit, len(self.children))

    async def _steps(self, visit: Visit, count: int) -> Result:
        """Run `count` children, going round again from the first if need be."""
        frame = visit.frame
        while (step := frame.get("step", 0)) < count:
            lap, at = divmod(step, len(self.children))
            child = self.children[at]
            number = lap * self.children.count(child) + self.children[: at + 1].count(child)
            inner = self.visit(visit, child, number, frame.get("output", visit.input))
            result = await child.enter(inner)
            visit.forget(inner)
            frame["step"] = step + 1
            if result.output not in (None, "", [], {}):
                frame["output"] = result.output
            if result.exit_loop and visit.in_loop:
                return Result(frame.get("output"), exit_loop=True)
            await asyncio.sleep(0)  # children that never wait must not starve other sessions
        return Result(frame.get("output"))
