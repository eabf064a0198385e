"""The event: what a function node hands over, and what a session's log is made of."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import TypeAdapter

DEFAULT_ROUTE = "__DEFAULT__"

Route = str | int | bool

Kind = Literal[
    "user",  # the person's words, in data["text"]
    "aside",  # words of theirs that no node took: a command, an emergency, a handoff
    "input",  # what an agent was given at the start of a visit, in data["text"]
    "node",  # a message, output, route or state change from a function, callback or router
    "model",  # a model's turn: data has "calls", "raw", "tokens" and "seconds"
    "tool",  # a call's result: data has "call", "tool" and "response"
    "request",  # a card opened: data has "id" and "kind", and for a call "tool" and "args"
    "decision",  # a card closed: data has "id", "outcome" and "by"
    "notice",  # a fixed text from the runtime
    "staff",  # a staff member's words during a handoff
    "error",  # the run failed: data has "type" and "text"
    "completed",
    "paused",  # never stored
    "fragment",  # never stored: a streamed answer so far, in data["text"]
]


@dataclass(frozen=True, slots=True, kw_only=True)
class Event:
    """Bot authors set the first four fields. The runtime fills in the rest."""

    message: str | None = None
    """Markdown for the user."""
    output: Any = None
    """The next node's input."""
    route: Route | Sequence[Route] | None = None
    state: Mapping[str, Any] | None = None
    """Keys to set in the session's state."""

    kind: Kind = "node"
    data: dict[str, Any] = field(default_factory=dict)
    run: int = 0
    """The run's number in its session."""
    author: str = ""
    path: str = ""
    """Each enclosing node with its visit number, such as `lab@1/intake_agent@2`."""
    branch: str = ""
    forks: Sequence[str] = ()
    """`fork.side` for each concurrent branch that the author was in. History is cut by these."""
    output_for: Sequence[str] = ()
    """The workflows whose output this event's output also is."""
    time: float = 0.0


EVENT = TypeAdapter(Event)
