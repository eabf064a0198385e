"""Graphs in which a branch that has nowhere to go simply ends."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from bots.adk._nodes import as_node
from bots.adk._options import Schema, node_options
from core.call_order import calls_in_order
from core.errors import RunError
from core.events import Route
from core.frames import Arrival, WorkflowFrame
from core.nodes import workflow
from core.nodes.edges import Join
from core.nodes.visit import Result, Visit


@dataclass(frozen=True, kw_only=True)
class Edge:
    from_node: Any
    to_node: Any
    route: Route | Sequence[Route] | None = None
    """Of a list, any one will do."""


class JoinNode(Join):
    def __init__(self, *, name: str, input_schema: Any = None, **options: Any) -> None:
        super().__init__(name, **node_options(name, options))
        self._each = Schema(input_schema, f"The input_schema of {name}")

    async def run(self, visit: Visit) -> Result:
        visit.input = {name: self._each.check(output) for name, output in visit.input.items()}
        return await super().run(visit)


class Workflow(workflow.Workflow):
    def __init__(
        self,
        *,
        name: str,
        edges: Sequence[Edge | Sequence[Any]],
        input_schema: Any = None,
        output_schema: Any = None,
        **options: Any,
    ) -> None:
        made: dict[Any, Any] = {}
        chains = [_with_nodes(_chain(edge), made) for edge in edges]
        super().__init__(name=name, edges=chains, **node_options(name, options))
        self._input = Schema(input_schema, f"The input_schema of {name}")
        self._output = Schema(output_schema, f"The output_schema of {name}")

    def takes(self) -> Any:
        return super().takes() if self._input.type is Any else self._input.type

    async def run(self, visit: Visit) -> Result:
        if "arrivals" not in visit.frame:
            visit.input = self._input.check(visit.input)
        with calls_in_order():
            result = await super().run(visit)
        return result._replace(output=self._output.check(result.output))

    def _pass_on(self, visit: Visit, arrival: Arrival, result: Result) -> None:
        try:
            self.graph.follow(arrival["node"], result.route)
        except RunError:  # No edge has this route, which is how a loop ends in ADK.
            return
        super()._pass_on(visit, arrival, result)

    def _check_joins(self, frame: WorkflowFrame) -> None:
        """A join that a branch never reached does not run, and that is no failure."""


def _chain(edge: Edge | Sequence[Any]) -> Any:
    if not isinstance(edge, Edge):
        return edge
    routes = edge.route if isinstance(edge.route, list) else [edge.route]
    return edge.from_node, dict.fromkeys(routes, edge.to_node)


def _with_nodes(part: Any, made: dict[Any, Any]) -> Any:
    """The part of a chain, with one node for each function however often that appears."""
    if isinstance(part, Mapping):
        return {route: _with_nodes(target, made) for route, target in part.items()}
    if isinstance(part, tuple | list):
        return tuple(_with_nodes(one, made) for one in part)
    if not callable(part):
        return as_node(part)
    if part not in made:
        made[part] = as_node(part)
    return made[part]
