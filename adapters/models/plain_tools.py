"""Calling tools that take no arguments, which needs no model."""

from core.model import ModelRequest, ToolCall, ToolResult, ToolSpec


def working_tools(request: ModelRequest) -> list[ToolSpec]:
    """All but `exit_loop`: when to leave a loop is a judgement."""
    return [tool for tool in request.tools if tool.name != "exit_loop"]


def results_so_far(request: ModelRequest) -> list[ToolResult]:
    """The results since the model last gave an answer, which ended its previous visit."""
    results: list[ToolResult] = []
    for turn in request.history:
        if turn.role == "model" and not turn.calls:
            results.clear()
        results += turn.results
    return results


def calls_due(request: ModelRequest) -> list[ToolCall]:
    """One call for each argument-free tool that this visit has not called."""
    called = {result.call.name for result in results_so_far(request)}
    return [
        ToolCall(tool.name)
        for tool in working_tools(request)
        if tool.name not in called and not tool.parameters.get("required")
    ]
