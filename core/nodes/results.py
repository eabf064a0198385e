"""What comes of a call: its value or its error, through the callbacks, to the model."""

import logging
from typing import Any

from core.attachments import checked_files, for_sending, references
from core.cleaning import valid_text
from core.context import Context
from core.effects import is_final, state_changes, transfer_target
from core.errors import RunError
from core.events import Event, EventData
from core.frames import Call
from core.nodes.hooks import Hook, Hooks, Outcome
from core.nodes.visit import Visit
from core.tools import Tool
from core.toolsets import ToolRefused
from core.values import MAX_MESSAGE_CHARS, as_json, as_text, cut, stored

log = logging.getLogger("bots.tools")

_LEFT_OUT = "(The tool finished, but this value is too big or is not JSON, so it is left out.)"
_WITHHELD = "(The tool finished, but its result could not be checked, so it is left out.)"


def respond(
    visit: Visit, call: Call, response: dict[str, Any], ctx: Context | None = None, **fields: Any
) -> None:
    ran = call.get("started") or "visit" in call
    if "edited" in call and ran and (terms := call.get("terms")):
        response |= {"note": visit.run.host.text("result_edited"), "arguments": terms["args"]}
    call["response"] = response
    call.pop("returned", None)
    _tidy(visit, call)
    data: EventData = {"call": call["id"], "tool": call["name"], "response": response}
    if call.get("failed"):
        data["failed"] = True
    if files := list(references(response.get("output"))):
        data["files"] = files
    if ctx is None:
        visit.emit(kind="tool", data=data, **fields)
    else:
        conclude(visit, call, ctx, kind="tool", data=data, **fields)


def conclude(visit: Visit, call: Call, ctx: Context, **fields: Any) -> None:
    """End a step of the tool or of one of its callbacks."""
    if target := transfer_target(ctx):
        call["transfer"] = target
    if is_final(ctx):
        call["final"] = True
    if visit.conclude(ctx, **fields):
        call["exit_loop"] = True


def _tidy(visit: Visit, call: Call) -> None:
    call.pop("state", None)
    call.pop("input", None)
    visit.frame.get("children", {}).pop(call.get("visit", ""), None)


async def call_hook(hook: Hook, visit: Visit, tool: Tool, call: Call, **values: Any) -> Outcome:
    details = {"input": call["args"], "call_id": call["id"]}
    return await hook.run(visit, details, tool=tool, args=call["args"], **values)


async def succeed(
    visit: Visit, tool: Tool, call: Call, hooks: Hooks, value: Any, ctx: Context
) -> None:
    if isinstance(value, Event):
        value = _send(visit, tool, value, ctx)
    output = _storable(visit, tool, call, value, ctx)
    if not hooks.after_tool:
        return respond(visit, call, {"output": output}, ctx)
    call["returned"] = output
    _tidy(visit, call)
    conclude(visit, call, ctx)
    if not visit.run.over:  # or nothing will resume it
        await visit.run.host.save()  # A crash in the callback then leaves no doubt about the tool.
    return await review(visit, tool, call, hooks)


def _send(visit: Visit, tool: Tool, event: Event, ctx: Context) -> Any:
    """Give the user the message and files of an event that a tool returned. Gives the result."""
    ctx.state.update(event.state or {})
    try:
        files = for_sending(checked_files(event.attachments, tool.name))
    except RunError as error:  # The tool's work is done, so this is no failure of the call.
        log.error("The tool %s finished, but its files could not be sent.", tool.name)
        return {"output": event.output, "not_sent": str(error)}
    message = valid_text(as_text(event.message)) or None
    if message or files:
        visit.emit(message=message, attachments=files)
    if event.output is None and files:
        return {"sent": [file.name for file in files]}
    return event.output


async def review(visit: Visit, tool: Tool, call: Call, hooks: Hooks) -> None:
    """Let the callbacks see what the tool returned, before the model does."""
    try:
        value, ctx, given = await call_hook(
            hooks.after_tool, visit, tool, call, tool_response=call["returned"]
        )
    except Exception:
        respond(visit, call, {"output": _WITHHELD})
        raise
    value = given["tool_response"] if value is None else value
    respond(visit, call, {"output": _storable(visit, tool, call, value, ctx)}, ctx)


async def fail(visit: Visit, tool: Tool, call: Call, hooks: Hooks, error: Exception) -> None:
    """Raises the error, unless a callback gives a result, or it is meant for the model."""
    call["failed"] = True
    # If the node is retried, the model learns of the failure; the call itself never repeats.
    response = {"error": f"The tool failed with {type(error).__name__}."}
    ctx = None
    if hooks.on_tool_error:
        try:
            value, ctx, _ = await call_hook(hooks.on_tool_error, visit, tool, call, error=error)
        except Exception:
            respond(visit, call, response)
            raise
        if value is not None:
            return await succeed(visit, tool, call, hooks, value, ctx)
    if isinstance(error, ToolRefused):
        return respond(visit, call, {"error": cut(valid_text(str(error)), MAX_MESSAGE_CHARS)}, ctx)
    respond(visit, call, response, ctx)
    raise error


def _state_problem(ctx: Context) -> str | None:
    try:
        state_changes(ctx)
    except RunError as error:
        return str(error)
    return None


def _storable(visit: Visit, tool: Tool, call: Call, value: Any, ctx: Context) -> Any:
    """Drop what cannot be stored. The tool's work is done, so nothing may call it a failure."""
    problems: list[str] = []

    def kept(part: Any, what: str, otherwise: Any) -> Any:
        try:
            return stored(part, what)
        except RunError as error:
            problems.append(str(error))
            return otherwise

    what = f"The result of {tool.name}"
    output = kept(value, what, _LEFT_OUT)
    if problems and isinstance(value, dict):
        output = {valid_text(str(key)): kept(part, what, _LEFT_OUT) for key, part in value.items()}
        output = kept(output, what, _LEFT_OUT)
    before = call.get("state", visit.run.host.state())

    def undo(key: str) -> None:
        del ctx.state[key]
        ctx.state.update({key: before[key]} if key in before else {})

    if _state_problem(ctx):
        for key, part in list(ctx.state.items()):
            if kept({key: part}, f"The state that {tool.name} set", None) is None:
                undo(key)
        # If the whole is still too big, the largest changes go first.
        changed = [key for key, part in ctx.state.items() if before.get(key, ...) != part]
        changed.sort(key=lambda key: len(as_json(ctx.state[key], what)))
        while changed and (problem := _state_problem(ctx)):
            problems.append(problem)
            undo(changed.pop())
    if problems:
        # The details can quote a person's data, so they go in the session and not in the log.
        log.error(
            "The tool %s finished, but part of its result or state is too big, too deep or not "
            "JSON data, and was left out. Use plain data or a pydantic model.",
            tool.name,
        )
        visit.emit(data={"text": valid_text(" ".join(dict.fromkeys(problems)))})
    return output
