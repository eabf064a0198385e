"""What an author writes: which server, which of its tools, and who must approve each."""

import logging
import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from adapters.mcp.schemas import portable_name
from adapters.mcp.target import Argument, checked_target
from core.digest import digest
from core.errors import ConfigError, missing_extra
from core.nodes.base import Node
from core.nodes.listed import ListedToolNode
from core.tools import Approval, Confirmation, Tool
from core.toolsets import Toolset

if TYPE_CHECKING:
    from adapters.mcp.server import Listing

log = logging.getLogger("bots.tools")


class McpToolset(Toolset):
    """The tools of an MCP server, reached at a `url` or started as a `command`.

    Every tool needs staff approval unless `require_confirmation` says otherwise: for all of them,
    or in a dict by name. `tool_filter` names those to use, and `idempotent` those that are safe
    to call again when an answer is lost. `timeout` is the seconds that a call may take.
    """

    def __init__(
        self,
        *,
        url: str | None = None,
        command: Argument | None = None,
        args: Sequence[Argument] = (),
        headers: Mapping[str, str] | None = None,
        env: Mapping[str, str] | None = None,
        tool_filter: Sequence[str] | None = None,
        require_confirmation: Confirmation | Mapping[str, Confirmation] = True,
        idempotent: Sequence[str] = (),
        timeout: float = 60,
        name: str | None = None,
    ) -> None:
        try:
            from adapters.mcp.server import Server
        except ModuleNotFoundError as error:
            raise missing_extra("mcp", "This bot's MCP server") from error
        target = checked_target(url, headers, command, args, env)
        if type(timeout) not in (int, float) or not 0 < timeout < math.inf:
            raise ConfigError("An McpToolset's timeout must be a number of seconds, above zero.")
        self._filter = None if tool_filter is None else _names(tool_filter, "tool_filter")
        self._idempotent = _names(idempotent, "idempotent")
        self._gates: dict[str, Confirmation] = {}
        self._usual: Confirmation = True
        if isinstance(require_confirmation, Mapping):
            self._gates = dict(require_confirmation)
        else:
            self._usual = require_confirmation
        for gate in (self._usual, *self._gates.values()):
            if not (isinstance(gate, bool | Approval) or callable(gate)):
                raise ConfigError(
                    "An McpToolset's require_confirmation must be True, False, a predicate, an "
                    'Approval, or a dict of these by tool, such as {"search": False}.'
                )
        self.name = name or target.label
        self.mark = "" if name else digest(*target.parts, *(self._filter or ()), size=4)
        self._server = Server(target, timeout)
        self._steps: set[str] = set()
        self._listing: Listing | None = None

    def __repr__(self) -> str:
        return f"McpToolset({self.name!r})"

    def tool(self, tool: str, /, *, name: str | None = None) -> Node:
        """One of its tools as a step of a workflow, or for `ctx.run_node`. `name` is the step's."""
        if self._filter is not None and tool not in self._filter:
            raise ConfigError(f"The tool_filter of {self.name} leaves out {tool!r}. Add it there.")
        self._steps.add(tool)
        name = name or portable_name(tool, ()).replace("-", "_")
        return ListedToolNode(self, tool, name=name, gated=bool(self._gate(tool)))

    async def tools(self, *, fresh: bool = False) -> Sequence[Tool]:
        listing = await self._server.listing(fresh)
        if listing != self._listing:
            self._listing, self.known = listing, self._adopt(listing)
        return self.known

    async def close(self) -> None:
        await self._server.close()

    def _gate(self, name: str) -> Confirmation:
        return self._gates.get(name, self._usual)

    def _adopt(self, listing: "Listing") -> list[Tool]:
        from adapters.mcp.tool import McpTool

        offered = {listed.name: listed for listed in listing}
        named = {*(self._filter or ()), *self._gates, *self._idempotent, *self._steps}
        for name in sorted(named - offered.keys()):
            has = ", ".join(map(repr, offered)) or "none"
            log.warning("%s has no tool %r. Its tools are: %s.", self.name, name, has)
        wanted = [name for name in offered if self._filter is None or name in self._filter]
        tools: list[Tool] = []
        for name in wanted:
            try:
                tool = McpTool(
                    self._server,
                    offered[name],
                    portable_name(name, wanted),
                    require_confirmation=self._gate(name),
                    idempotent=name in self._idempotent,
                )
                tools.append(tool)
            except ConfigError as error:
                log.warning("The %r of %s is left out. %s", name, self.name, error)
        return tools


def _names(given: Sequence[str], what: str) -> list[str]:
    if not isinstance(given, list | tuple | set) or not all(isinstance(n, str) for n in given):
        raise ConfigError(f"An McpToolset's {what} must be a list of tools' names: [\"search\"].")
    return sorted(given)
