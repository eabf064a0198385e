"""A tool's result as Markdown."""

import re
from collections.abc import Iterator
from typing import Any

from adapters.models.questions import key_words
from core.model import ToolResult


def present(result: ToolResult) -> str:
    value = result.response.get("error", result.response.get("output"))
    if isinstance(value, dict) and isinstance(value.get("error"), str):
        value = value["error"]
    if value is None:
        return "Done."
    if isinstance(value, str):
        return value if value.strip() else "Done."
    if isinstance(value, dict) and value:
        return "\n\n".join("\n".join(_entry(key, item)) for key, item in value.items())
    return "\n".join(_lines(value)) if value not in ([], {}) else "There is nothing to show."


def _nested(value: Any) -> bool:
    return isinstance(value, dict | list) and bool(value)


def _lines(value: Any) -> Iterator[str]:
    if not _nested(value):
        yield literal(value)
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _bullet(_entry(key, item))
    else:
        for item in value:
            yield from _bullet(_record(item))


def _bullet(lines: Iterator[str]) -> Iterator[str]:
    yield f"- {next(lines)}"
    yield from (f"  {line}" for line in lines)


def _entry(key: str, value: Any) -> Iterator[str]:
    # A key that is data, such as "Vitamin D", keeps its spelling.
    label = " ".join(key_words(key)).capitalize() if re.fullmatch(r"[a-z]\w*", key) else key
    if _nested(value):
        yield f"**{literal(label)}**"
        yield from _lines(value)
    else:
        yield f"{literal(label)}: {literal(value)}"


def _record(item: Any) -> Iterator[str]:
    """An item of a list. A record's first value is its heading, if that is text."""
    if not (isinstance(item, dict) and item):
        yield from _lines(item)
        return
    (key, first), *rest = item.items()
    yield from [f"**{literal(first)}**"] if isinstance(first, str) and first else _entry(key, first)
    if others := {key: value for key, value in rest if value not in (None, "")}:
        yield from _lines(others)


def literal(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if value in (None, "", [], {}):
        return "none"
    return re.sub(r"[\\`*_~\[\]<]", r"\\\g<0>", " ".join(str(value).split()))
