"""Calling a tool that a toolset lists, which may have changed or gone since the call began."""

from collections.abc import Iterable

from core.frames import Call
from core.model import ToolSpec
from core.nodes.calls import GO_ON, decline, give_up, perform, put_off
from core.nodes.tool import CallNode
from core.nodes.visit import Visit
from core.run import Waiting
from core.tools import Tool
from core.toolsets import Toolset, ToolUnavailable


async def find_listed(visit: Visit, toolset: Toolset | None, call: Call) -> Tool | None:
    """The call's tool as it is now. With None, the call has been given its response instead."""
    if "request" in call:  # Its card is open or is refused, whatever becomes of the toolset.
        if call["request"] not in visit.run.progress.answers:
            raise Waiting
        if visit.run.progress.answers[call["request"]][0] not in GO_ON:
            call["asked"] = True
            decline(visit, call, *visit.run.answer(call.pop("request")))
            return None
    visit.wait_out(call.get("outage"))
    try:
        tools = await visit.run.setup.toolsets.use(toolset).tools(fresh=True) if toolset else ()
    except ToolUnavailable:
        if "returned" not in call:
            put_off(visit, call)
            return None
        tools = ()
    by_name = {tool.own_name if "own_name" in call else tool.name: tool for tool in tools}
    if tool := by_name.get(call.get("own_name", call["name"])):
        call["own_name"] = tool.own_name
    elif "returned" in call:  # Only its callbacks are left to run, and a name will do for them.
        tool = Tool(ToolSpec(call["name"], "", {}), require_confirmation=False)
    else:
        give_up(visit, call, "The tool is no longer offered.")
    return tool


class ListedToolNode(CallNode):
    """One tool of a toolset as a node. Its arguments are known only once it has been listed."""

    def __init__(self, toolset: Toolset, tool_name: str, *, name: str, gated: bool) -> None:
        super().__init__(name, description=f"A tool of {toolset.name}.")
        self.toolset, self.tool_name, self.gated = toolset, tool_name, gated

    def known(self) -> Iterable[Tool]:
        return [tool for tool in self.toolset.known if tool.own_name == self.tool_name]

    async def advance(self, visit: Visit, call: Call) -> None:
        call.setdefault("own_name", call["name"])
        if "response" not in call and (tool := await find_listed(visit, self.toolset, call)):
            if "checked" not in call:
                call["args"] = self.arguments(visit, tool.spec.parameters["properties"])
            await perform(visit, tool, call, None)
