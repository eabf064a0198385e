"""Schemas within Gemini's rules. The other spellings never leave this adapter."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from core.model import ModelReply, ModelRequest, ToolCall, ToolSpec

_NAME = re.compile(r"[A-Za-z_]\w{0,63}", re.ASCII)

Names = Mapping[str, str]


class Aliases:
    """Other names for parameters such as `page-size`, one of which would fail the whole request."""

    def __init__(self, tools: Sequence[ToolSpec]) -> None:
        found = {tool.name: _aliases(tool.parameters.get("properties", {})) for tool in tools}
        self._by_tool = {tool: names for tool, names in found.items() if names}

    def apply(self, request: ModelRequest) -> ModelRequest:
        if not self._by_tool:
            return request
        history = [
            replace(turn, calls=_calls(turn.calls, self._by_tool)) for turn in request.history
        ]
        return replace(request, tools=list(map(self._tool, request.tools)), history=history)

    def undo(self, reply: ModelReply) -> ModelReply:
        back = {
            tool: {alias: name for name, alias in names.items()}
            for tool, names in self._by_tool.items()
        }
        return replace(reply, calls=_calls(reply.calls, back)) if back else reply

    def _tool(self, tool: ToolSpec) -> ToolSpec:
        if not (names := self._by_tool.get(tool.name)):
            return tool
        properties = {
            name: _described(part, name) if name in names else part
            for name, part in tool.parameters["properties"].items()
        }
        schema = {**tool.parameters, "properties": _renamed(properties, names)}
        if "required" in schema:
            schema["required"] = [names.get(name, name) for name in schema["required"]]
        return replace(tool, parameters=schema)


def _aliases(names: Collection[str]) -> Names:
    aliases: dict[str, str] = {}
    for name in sorted(name for name in names if not _NAME.fullmatch(name)):
        alias = stem = re.sub(r"\W|^(?=\d)|^$", "_", name, flags=re.ASCII)[:56]
        number = 1
        while alias in names or alias in aliases.values():
            number += 1
            alias = f"{stem}_{number}"
        aliases[name] = alias
    return aliases


def _described(schema: Any, name: str) -> Any:
    """The alias of a name in another script says nothing, so the model is told the real one."""
    if not isinstance(schema, dict):
        return schema
    return {**schema, "description": f"({name}) {schema.get('description', '')}".strip()}


def _renamed(values: Mapping[str, Any], names: Names) -> dict[str, Any]:
    return {names.get(name, name): value for name, value in values.items()}


def _calls(calls: Sequence[ToolCall], by_tool: Mapping[str, Names]) -> list[ToolCall]:
    return [replace(call, args=_renamed(call.args, by_tool.get(call.name, {}))) for call in calls]


def with_lone_references(schema: Any) -> Any:
    """In a response schema, `$ref` may not stand beside a description, as pydantic puts it."""
    if isinstance(schema, list):
        return list(map(with_lone_references, schema))
    if not isinstance(schema, dict):
        return schema
    parts = {key: with_lone_references(part) for key, part in schema.items()}
    if isinstance(parts.get("$ref"), str) and not all(key.startswith("$") for key in parts):
        reference = {"$ref": parts.pop("$ref")}
        parts.setdefault("anyOf", [reference])
    return parts
