"""What a conversation is waiting for. Everything that needs to know asks here."""

from typing import Literal, get_args

from core.record import Record
from core.session import Progress

Wait = Literal[
    "handoff",  # staff have the conversation, or have been asked to take it
    "lock",  # too many failed attempts
    "answer",  # the person has been asked a question
    "button",  # the person has to confirm a call
    "consent",
    "staff",  # staff have to decide on a call
    "retry",  # a node or a model failed, and will be tried again
    "trigger",  # another system has to call
    "sleep",
    "work",  # nobody: the bot has something to do
    "nothing",
]
_ORDER = get_args(Wait)

FOR_A_DECISION: frozenset[Wait] = frozenset({"button", "staff"})
LONG: frozenset[Wait] = frozenset({"trigger", "sleep"})


def waiting_for(record: Record) -> Wait:
    """The wait that matters most to the person, which is the first in `Wait`."""
    return min(all_waits(record), key=_ORDER.index, default="nothing")


def all_waits(record: Record, of: Progress | None = None) -> set[Wait]:
    """Every wait of the conversation, or of one of its runs.

    Even the branches of one run can wait for different things. Work is the conversation's alone.
    """
    session = record.session
    at_work = not of and (session.has_work or record.arrivals.downloads)
    waits: set[Wait] = {"work"} if at_work else set()
    if record.cardless_lock:
        waits.add("lock")
    for request in record.open_requests():
        if request.kind in ("handoff", "lock", "consent"):
            waits.add(request.kind)
        if request.tool and (not of or session.run_of(request) is of):
            waits.add("button" if request.by == "user" else "staff")
    for run in [of] if of else session.unfinished:
        if run.question:
            waits.add("answer")
        if run.wake_at is not None:
            waits.add("retry")
        for wait in run.waits.values():
            waits.add("trigger" if wait.trigger else "sleep")
    return waits


def in_progress(record: Record) -> bool:
    """Whether there is anything to cancel."""
    session = record.session
    arriving = record.arrivals.queue(from_staff=False)
    return (
        bool(session.unfinished or session.pending or arriving) or waiting_for(record) == "handoff"
    )


def waits_long(record: Record) -> bool:
    """Whether something is yet to happen that retention must not cut short."""
    return bool(record.schedules or record.triggers) or not LONG.isdisjoint(all_waits(record))
