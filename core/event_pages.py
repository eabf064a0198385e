"""Events as they are stored: those of one checkpoint together, as a JSON array. A stored format.

An entry leaves out each empty field, and each part of its origin that the entry before it had too.
`"in"` stands for a path and for the author that it ends in.
`"echo": true` stands for an output that equals the entry's message, or else the previous output.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from pydantic_core import from_json, to_json

from core.attachments import Attachment
from core.events import Event

_NO_ORIGIN = (0.0, 0, "", "", "", ())
_ORIGIN = ("time", "run", "author", "path", "branch", "forks")


def write_page(events: Sequence[Event]) -> str:
    entries = []
    before: tuple[Any, ...] = _NO_ORIGIN
    output = None
    for event in events:
        entry: dict[str, Any] = {"kind": event.kind}
        time = round(event.time, 3)
        origin = (time, event.run, event.author, event.path, event.branch, event.forks or ())
        if origin != before:
            for name, now, was in zip(_ORIGIN, origin, before, strict=True):
                if now != was:
                    entry[name] = now
            if "path" in entry and event.author == _last_node(event.path):
                entry["in"] = entry.pop("path")
                entry.pop("author", None)
            before = origin
        if event.message is not None:
            entry["message"] = event.message
        if event.output is not None:
            if isinstance(event.output, str) and event.output == (event.message or output):
                entry["echo"] = True
            else:
                entry["output"] = event.output
            output = event.output
        if event.route is not None:
            entry["route"] = event.route
        if event.state:
            entry["state"] = event.state
        if event.attachments:
            entry["attachments"] = event.attachments
        if event.data:
            entry["data"] = event.data
        if event.output_for:
            entry["output_for"] = event.output_for
        entries.append(entry)
    return to_json(entries).decode()


def read_pages(pages: Iterable[str]) -> list[Event]:
    events = []
    for page in pages:
        origin: dict[str, Any] = {}
        output = None
        for entry in from_json(page):
            if "in" in entry:
                origin["path"] = entry.pop("in")
                origin["author"] = _last_node(origin["path"])
            for name in _ORIGIN:
                if name in entry:
                    origin[name] = entry.pop(name)
            if entry.pop("echo", False):
                entry["output"] = entry.get("message") or output
            output = entry.get("output", output)
            if "attachments" in entry:
                entry["attachments"] = [Attachment(**one) for one in entry["attachments"]]
            events.append(Event(**entry, **origin))
    return events


def _last_node(path: str) -> str:
    return path.rpartition("/")[2].partition("@")[0]
