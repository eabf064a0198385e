"""The figures that a checkpoint's events come to.

They are committed with those events, so a crash neither loses nor doubles one. They hold no text
of the person's and no id of theirs, and so they outlast retention and erasure.
"""

import secrets
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from core.conversation.listing import PlacedEvent
from core.conversation.services import Services
from core.events import Event
from core.record import Record
from core.request import Request
from core.store import FigureRow

AUTOMATIC = "automatic"
_ENDINGS = {"completed": "finished", "error": "failed"}


class _Count(NamedTuple):
    at: float
    what: str
    subject: str = ""
    outcome: str = ""
    actor: str = ""
    amount: int = 1


class Tally:
    """A conversation, in the figures, is a run that the person began."""

    def __init__(self, services: Services, record: Record, events: Sequence[Event]) -> None:
        self._services, self._record = services, record
        self._channel = ""
        session = record.session
        self._latest = (session.number, session.runs)
        """The last run that is known to have begun, by its session's number and its own."""
        self._steps: dict[tuple[int, int], str] = {}
        """The person's unfinished runs, each with the step that it has reached."""
        self._requests: dict[str, Request] = {}
        self._remember()
        if run := session.progress:
            steps = (_step(event) for event in reversed(events) if event.run == run.number)
            self._steps[session.number, run.number] = next(filter(None, steps), "")

    def count(self, events: Sequence[PlacedEvent], now: float) -> list[FigureRow]:
        """Call this once for each checkpoint, with its events."""
        self._remember()
        counts: list[_Count] = []
        for number, _, event in events:
            counts += self._of_run((number, event.run), event)
            if event.kind in ("request", "decision"):
                counts += self._of_request(event)
        # A run that is cancelled or times out leaves no event. It is just no longer there.
        session = self._record.session
        current = (session.number, session.progress.number) if session.progress else None
        counts += [
            _Count(now, "gave_up", self._steps.pop(run))
            for run in list(self._steps)
            if run != current
        ]
        used = [event.data["tokens"] for _, _, event in events if event.data.get("tokens")]
        for side, what in enumerate(("tokens_in", "tokens_out")):
            if amount := sum(tokens[side] for tokens in used):
                counts.append(_Count(now, what, amount=amount))
        self._requests = dict(self._record.requests)
        bot = self._services.bot
        return [
            FigureRow(int(count.at), secrets.randbits(47), bot, self._channel, *count[1:])
            for count in counts
        ]

    def _remember(self) -> None:
        """Erasure can take these from the record before the last events are counted."""
        self._requests |= self._record.requests
        if address := self._record.address:
            self._channel = address.channel

    def _of_run(self, run: tuple[int, int], event: Event) -> Iterator[_Count]:
        if run > self._latest:
            self._latest = run
            if event.kind == "user":
                self._steps[run] = ""
                yield _Count(event.time, "conversations")
        if run not in self._steps:
            return
        if event.kind in _ENDINGS:
            del self._steps[run]
            yield _Count(event.time, _ENDINGS[event.kind])
        elif step := _step(event):
            self._steps[run] = step

    def _of_request(self, event: Event) -> Iterator[_Count]:
        data = event.data
        request = self._requests.get(data.get("id", ""))
        if event.kind == "request":
            if data.get("kind") == "handoff":
                yield _Count(event.time, "handoffs")
            if request and request.urgent:
                yield _Count(event.time, "emergencies")
        elif request and request.kind == "approval" and request.by == "staff":
            if data["outcome"] == "edit":  # a new card follows, and that one counts
                return
            hours = self._services.staff_chats.of(request.staff_chat).hours
            # The reason for an automatic decision is an author's text, which could name anyone.
            by = AUTOMATIC if data["by"].startswith(f"{AUTOMATIC}:") else data["by"]
            edited = [
                one.opened
                for one in self._requests.values()
                if one.outcome == "edit" and one.path == request.path
            ]
            waited = round(hours.seconds_between(min([request.opened, *edited]), request.closed))
            yield _Count(event.time, "approvals", request.tool, data["outcome"], by, waited)


def _step(event: Event) -> str:
    """The name of the node that an event comes from, if any."""
    return event.author if event.path and event.author != "user" else ""
