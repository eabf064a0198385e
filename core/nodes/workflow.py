"""A graph of nodes."""

import asyncio
import json
from collections.abc import Sequence
from functools import partial
from typing import Any, Unpack, cast

from core.digest import digest
from core.errors import ConfigError, RunError
from core.frames import Arrival, Token, WorkflowFrame
from core.nodes.base import Node, Options
from core.nodes.branches import Branch, run_branches
from core.nodes.edges import END, START, Graph, Join
from core.nodes.paused import Obstacle, Paused
from core.nodes.visit import Result, Visit


class Workflow(Node):
    kind = "workflow"

    def __init__(
        self,
        *,
        name: str,
        edges: Sequence[Sequence[Any]],
        max_steps: int | None = None,
        **options: Unpack[Options],
    ) -> None:
        super().__init__(name, **options)
        if max_steps is not None and max_steps < 1:
            raise ConfigError(f"The max_steps of {name} must be at least 1.")
        self.max_steps = max_steps
        self.graph = Graph(name, edges)
        self._children = list(self.graph.nodes.values())
        self._ranks = {name: rank for rank, name in enumerate(self.graph.nodes)}
        self._joins = [node.name for node in self.children if isinstance(node, Join)]
        self._edges = digest(*sorted(map(json.dumps, self.graph.edges)), size=8)
        ends = [node for node in self.children if not self.graph.leaving[node.name]]
        if len(ends) == 1 and not self.graph.sources(END):
            self.output_type = ends[0].output_type

    def takes(self) -> Any:
        first = (self.graph.nodes.get(edge.target) for edge in self.graph.leaving[START])
        types = (node.takes() for node in first if node)
        return next((one for one in types if one is not Any and not isinstance(one, list)), Any)

    def check_paused(self, paused: Paused) -> None:
        frame = cast(WorkflowFrame, paused.frame)
        due = [arrival["node"] for arrival in frame.get("arrivals", ())]
        joins = frame.get("joins", {})
        filling = [name for name, received in joins.items() if _is_waiting(received)]
        for name in (*due, *filling):
            if name not in self.graph.nodes:
                raise Obstacle(f"{name} is no longer in {self.name}.")
        for name in set(filling).difference(self._joins):
            raise Obstacle(f"{name} is no longer a Join.")
        if not self._joins or frame.get("edges") == self._edges or frame.get("exit_loop"):
            return
        possible = set(due).union(*map(self.graph.reachable, due))
        certain = set(filling).union(*(self.graph.reachable(name, surely=True) for name in due))
        for name in filter(certain.__contains__, self._joins):
            sources = set(self.graph.sources(name))
            if not sources & possible or sources - possible - joins.get(name, {}).keys():
                raise Obstacle(f"The join {name} would wait for a node that will not run.")

    async def run(self, visit: Visit) -> Result:
        frame = cast(WorkflowFrame, visit.frame)
        if "arrivals" not in frame:
            frame["arrivals"], frame["visits"] = [], {}
            if self._joins:
                frame["edges"] = self._edges
            start = Arrival(
                node=START, number=1, input=None, forks=list(visit.forks), branch=visit.branch
            )
            self._pass_on(visit, start, Result(visit.input))
        await run_branches(visit.run, partial(self._unfinished, visit))
        if not frame.get("exit_loop"):
            self._check_joins(frame)
        return Result(frame.get("output"), exit_loop=frame.get("exit_loop", False))

    def _unfinished(self, visit: Visit) -> list[Branch]:
        first: dict[str, Arrival] = {}  # a node never overlaps itself
        for arrival in cast(WorkflowFrame, visit.frame)["arrivals"]:
            first.setdefault(arrival["node"], arrival)
        return [
            Branch(
                f"{visit.path}/{name}@{arrival['number']}",
                self._ranks[name],
                partial(self._advance, visit, arrival),
            )
            for name, arrival in first.items()
        ]

    async def _advance(self, visit: Visit, arrival: Arrival) -> None:
        frame, name = cast(WorkflowFrame, visit.frame), arrival["node"]
        if arrival["number"] > 1:
            await asyncio.sleep(0)  # a cycle that never waits must not starve other sessions
        inner = visit.child(name, arrival["number"], arrival["input"])
        inner.in_graph, inner.forks, inner.branch = True, arrival["forks"], arrival["branch"]
        if not self.graph.goes_on(name):
            inner.output_for = [*visit.output_for, self.name]
        result = await self.graph.nodes[name].enter(inner)
        if result.exit_loop and visit.in_loop:
            frame["exit_loop"] = True
        self._pass_on(visit, arrival, result)
        visit.forget(inner)
        frame["arrivals"].remove(arrival)

    def _pass_on(self, visit: Visit, arrival: Arrival, result: Result) -> None:
        frame, source = cast(WorkflowFrame, visit.frame), arrival["node"]
        targets = [] if frame.get("exit_loop") else self.graph.follow(source, result.route)
        if (END in targets or not self.graph.goes_on(source)) and result.output is not None:
            if frame.setdefault("terminal", source) != source:
                raise RunError(
                    f"{frame['terminal']} and {source} both end {self.name} with an output. "
                    "Lead them into a Join, or let only one give an output."
                )
            frame["output"] = result.output
        targets = [name for name in targets if name != END]
        fork = visit.run.fork() if len(targets) > 1 else None
        for side, name in enumerate(targets):
            onward: Token | None = {
                "input": result.output,
                "forks": [*arrival["forks"], f"{fork}.{side}"] if fork else arrival["forks"],
                "branch": visit.branch_for(name) if fork else arrival["branch"],
            }
            if onward and isinstance(self.graph.nodes[name], Join):
                onward = self._join(visit, name, source, onward)
            if onward:
                visit.spend(
                    self.max_steps or max(visit.run.setup.max_steps, len(self.children)),
                    "steps",
                    f"Check the routes that lead to {name}, or raise max_steps.",
                )
                number = visit.count_visit(name)
                frame["arrivals"].append({**onward, "node": name, "number": number})

    def _join(self, visit: Visit, name: str, source: str, token: Token) -> Token | None:
        """Note what has reached a join, and merge it all if that was the last."""
        frame = cast(WorkflowFrame, visit.frame)
        received = frame.setdefault("joins", {}).setdefault(name, {})
        received[source] = token
        sources = self.graph.sources(name)
        if not received.keys() >= set(sources):
            return None
        merged: Token = {
            "input": {source: received[source]["input"] for source in sources},
            "forks": sorted({tag for one in received.values() for tag in one["forks"]}),
            "branch": visit.branch,
        }
        # In a cycle, what came from outside it will not come again, and still counts next time.
        downstream = self.graph.reachable(name)
        frame["joins"][name] = {
            source: {**one, "used": True}
            for source, one in received.items()
            if name in downstream and source not in downstream
        }
        return merged

    def _check_joins(self, frame: WorkflowFrame) -> None:
        for name, received in frame.get("joins", {}).items():
            if _is_waiting(received):
                missing = [source for source in self.graph.sources(name) if source not in received]
                raise RunError(
                    f"The join {name} is waiting for {', '.join(missing)}, which will never run. "
                    "Join only nodes that always run together."
                )


def _is_waiting(received: dict[str, Token]) -> bool:
    """Whether a join holds something that it has yet to merge."""
    return not all(token.get("used") for token in received.values())
