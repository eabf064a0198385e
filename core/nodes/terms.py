"""What an approval covers: one tool, the arguments on its card, and the people it asked."""

import json
from collections.abc import Sequence
from copy import copy
from dataclasses import is_dataclass
from datetime import date, time
from functools import lru_cache
from itertools import chain, repeat
from typing import Any

from pydantic import BaseModel, PydanticUserError, RootModel, TypeAdapter, ValidationError

from core.digest import digest
from core.errors import RunError
from core.events import Event
from core.frames import Call, Terms
from core.nodes.paused import Obstacle, Paused
from core.tools import Tool
from core.values import stored


@lru_cache(maxsize=1024)
def schema_digest(tool: Tool) -> str:
    return digest(json.dumps(tool.spec.parameters, sort_keys=True, default=str), size=8)


def terms_of(call: Call, path: str, events: Sequence[Event]) -> Terms | None:
    """Those of the call's card. Release 1.0.0 kept them only in the card's event."""
    if "terms" in call or not ("request" in call or "asked" in call):
        return call.get("terms")
    run = max((event.run for event in events), default=0)
    cards = [
        event.data
        for event in events
        if event.kind == "request" and (event.run, event.path) == (run, path)
        if event.data.get("tool") == call["name"]
    ]
    own = [card for card in cards if card["id"] == call.get("request")]
    approvals = [card for card in cards if card["kind"] == "approval"]
    # Once a card was answered its id was dropped, so only a sole approval is known to be its own.
    if "asked" in call and len(approvals) == 1:
        own = approvals
    for card in own:
        return Terms(args=card["args"], by=card["by"] if card["kind"] == "approval" else "")
    return None


def shown_arguments(tool: Tool, call: Call, terms: Terms) -> dict[str, Any] | None:
    """The function's arguments as the card showed them, or None if it cannot be given those.

    A default may have changed since, and a default or a validator may give a new value each time.
    The card's is then passed.
    """
    # A set is listed in a different order by each process.
    unordered = "uniqueItems" in str(tool.spec.parameters)
    given, filled = call["args"], _filled(call["args"], terms["args"])
    for source, restore in ((given, False), (filled, False), (given, True), (filled, True)):
        try:
            arguments = tool.arguments(source)
            if restore:
                # What still differs after a second card would differ after a third.
                twin = None if terms.get("again") else tool.arguments(source)
                arguments = _restored(arguments, twin, terms["args"])
            now = stored(arguments, "An argument")
        except (ValidationError, PydanticUserError, RunError):
            continue
        if _comparable(now, unordered) == _comparable(terms["args"], unordered):
            return arguments
    return None


def asked_enough(tool: Tool, terms: Terms) -> bool:
    """Whether the people who could approve the card would satisfy the tool's `Approval` now."""
    wanted = tool.approval
    if wanted is None:
        return True
    allowed = terms.get("approvers", wanted.approvers)
    return (
        terms["by"] == wanted.by
        and terms.get("quorum", wanted.quorum) >= wanted.quorum
        and (not wanted.approvers or (bool(allowed) and set(allowed) <= set(wanted.approvers)))
    )


def check_call(tool: Tool, call: Call, paused: Paused) -> None:
    """Raise `Obstacle` if an open call no longer fits its tool."""
    terms = terms_of(call, paused.path, paused.events)
    if terms and terms["by"] and not asked_enough(tool, terms):
        raise Obstacle(f"{tool.name} now needs approval from other people than its card asked.")
    if call.get("schema") == schema_digest(tool):
        return  # If a validator refuses now, that is no upgrade, and `perform` deals with it.
    try:
        if terms and shown_arguments(tool, call, terms) is not None:
            return
        tool.arguments(call["args"])
    except Exception as error:  # The author's validators may raise anything.
        raise Obstacle(f"{tool.name} no longer takes the arguments of an open call.") from error
    if terms:
        raise Obstacle(f"{tool.name} would get other arguments than its card showed.")


def _filled(given: Any, shown: Any) -> Any:
    """`given`, with whatever it leaves out taken from `shown`."""
    if isinstance(given, dict) and isinstance(shown, dict):
        return shown | {key: _filled(value, shown.get(key)) for key, value in given.items()}
    if isinstance(given, list) and isinstance(shown, list) and len(given) == len(shown):
        return list(map(_filled, given, shown))
    return given


def _restored(value: Any, twin: Any, shown: Any) -> Any:
    """`value`, with the parts that vary put back as they were `shown`, without their validators.

    A part varies if it is a date or a time, or differs in `twin`, a second validation's result.
    """
    if stored(value, "An argument") == shown:
        return value
    if isinstance(value, RootModel):
        root = _restored(value.root, getattr(twin, "root", None), shown)
        return value.model_copy(update={"root": root})
    if isinstance(shown, dict) and (isinstance(value, BaseModel) or is_dataclass(value)):
        restored: Any = copy(value)
        fields = getattr(type(value), "__pydantic_fields__", {})
        for name in fields or restored.__dataclass_fields__:
            key = getattr(fields.get(name), "serialization_alias", None) or name
            if key in shown:
                part = _restored(getattr(value, name), getattr(twin, name, None), shown[key])
                object.__setattr__(restored, name, part)  # It may be frozen.
        return restored
    if isinstance(value, dict) and isinstance(shown, dict) and value.keys() == shown.keys():
        twins = twin if isinstance(twin, dict) else {}
        return {key: _restored(part, twins.get(key), shown[key]) for key, part in value.items()}
    if type(value) in (list, tuple) and isinstance(shown, list) and len(value) == len(shown):
        others = chain(twin if isinstance(twin, list | tuple) else (), repeat(None))
        return type(value)(map(_restored, value, others, shown))
    if value != twin or isinstance(value, date | time):
        return TypeAdapter(type(value)).validate_python(shown)
    return value


def _comparable(value: Any, unordered: bool) -> Any:
    if isinstance(value, dict):
        return {key: _comparable(item, unordered) for key, item in value.items()}
    if isinstance(value, list):
        items = [_comparable(item, unordered) for item in value]
        return sorted(items, key=repr) if unordered else items
    return value, isinstance(value, bool)  # 1 is the same amount as 1.0, but is not True.
