"""A session as it is stored between turns, and every way in which it changes.

Fields are read freely, and written only by the methods here. These classes are a stored format:
add fields with defaults, and never change a default, since values equal to it are not stored.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypedDict

from core.attachments import Attachment
from core.events import EventData
from core.frames import Frame, StoredFrame
from core.inputs import Trigger
from core.person import TEMP
from core.request import Request

Status = Literal["new", "running", "waiting", "completed", "failed", "cancelled", "expired"]


@dataclass(frozen=True, slots=True, kw_only=True)
class LongWait:
    """A visit waits for a time or, if it names one, for a trigger."""

    trigger: str = ""
    until: float | None = None
    over: bool = False


@dataclass(slots=True, kw_only=True)
class Progress:
    """An unfinished run."""

    message: str
    """What the person began it with. Empty for a handler's run."""
    attachments: list[Attachment] = field(default_factory=list)
    """Those of the last message that it took."""
    by_voice: bool = False
    """That message was heard."""
    began_by_voice: bool = False
    heard_by: list[str] = field(default_factory=list)
    """The nodes and tools whose latest values from the person were spoken, not typed."""
    trigger: Trigger | None = None
    """What began a handler's run."""
    number: int = 0
    start: int = 0
    """The position of its first event."""
    late: float = 0.0
    """By how many seconds it was late for its trigger, or for the end of its last wait."""
    ready: bool = False
    """A handler's run has something to do. For the person's own run, the status says that."""
    unprompted: bool = False
    """A time or a trigger set it going, and the person has not answered since."""
    waits: dict[str, LongWait] = field(default_factory=dict)
    """By the path of the visit."""
    frame: StoredFrame = field(default_factory=Frame)
    """The root node's frame. Its children's frames are inside it, and each node writes its own."""
    answers: dict[str, tuple[str, str]] = field(default_factory=dict)
    """The outcome and reason of each closed request, until the node that asked has read it."""
    floor: str = ""
    """The visit that is in dialogue with the user. Others wait to ask."""
    question: str = ""
    """What it asked, while that is unanswered."""
    asked: float | None = None
    """When, if nothing that was written earlier may answer it."""
    asked_after: int = 0
    """How many events the session had then, which tells whose question is the latest."""
    idle_since: float | None = None
    """What its question's expiry counts from, if only handlers have been active since."""
    heard: int = 0
    """How often a person has answered. Caps on cycles count from the last time."""
    wake_at: float | None = None
    temp: dict[str, Any] = field(default_factory=dict)
    """The keys of the state that begin with `temp:`. Replaced, as the session's state is."""

    @property
    def awaited(self) -> list[str]:
        return [wait.trigger for wait in self.waits.values() if wait.trigger]

    def ask(self, path: str, question: str, at: float | None, after: int = 0) -> None:
        self.floor, self.question, self.asked, self.asked_after = path, question, at, after
        self.idle_since = None

    def hear(self, path: str, message: "Pending") -> None:
        """The visit at `path` has taken a message or a pressed choice."""
        self.attachments, self.by_voice = list(message.attachments), message.heard
        self.note_answer(path)

    def note_source(self, taker: str, *, heard: bool) -> None:
        self.heard_by = [one for one in self.heard_by if one != taker] + [taker] * heard

    def note_answer(self, path: str) -> None:
        self.heard += 1
        self.unprompted = False
        if self.floor == path:
            self.question, self.asked = "", None

    def free_floor(self) -> None:
        self.ask("", "", None)

    def settle(self, request: Request, *, by_person: bool) -> None:
        self.answers[request.id] = (request.outcome, request.reason)
        self.heard += by_person
        self.unprompted &= not (by_person and request.by == "user")

    def take_answer(self, request_id: str) -> tuple[str, str] | None:
        return self.answers.pop(request_id, None)

    def sleep_until(self, moment: float) -> None:
        self.wake_at = min(moment, self.wake_at or moment)

    def wake(self) -> None:
        self.wake_at = None

    def wait(self, path: str, wait: LongWait) -> None:
        self.waits[path] = wait

    def time_out(self, path: str) -> None:
        self.waits[path] = replace(self.waits[path], over=True)

    def end_wait(self, path: str, late: float) -> None:
        """If the run did have to wait, the caps on cycles start again, as after an answer."""
        if self.waits.pop(path, None):
            self.unprompted = True
            self.heard += 1
        self.late = late

    def hear_trigger(self) -> None:
        self.heard += 1

    def change_temp(self, changed: Mapping[str, Any], removed: Collection[str]) -> None:
        kept = {key: value for key, value in self.temp.items() if key not in removed}
        self.temp = kept | dict(changed)

    def void_waits(self, path: str) -> None:
        self.waits = {p: w for p, w in self.waits.items() if not f"{p}/".startswith(f"{path}/")}


class Logged(TypedDict):
    author: str
    data: EventData
    attachments: Sequence[Attachment]


@dataclass(slots=True, kw_only=True)
class Pending:
    """A message that no node has taken yet."""

    text: str
    attachments: list[Attachment] = field(default_factory=list)
    heard: bool = False
    """It was transcribed from a recording."""
    acknowledged: bool = False
    held: bool = False
    """It was written while a card was awaited, and so it answers no question."""

    def logged(self) -> Logged:
        """The fields of an event that records it."""
        data = EventData(text=self.text, heard=True) if self.heard else EventData(text=self.text)
        return Logged(author="user", data=data, attachments=self.attachments or ())


@dataclass(slots=True, kw_only=True)
class Session:
    number: int = 1
    status: Status = "new"
    """"running" means that there is work to do, whether or not a process is doing it."""
    started: float = 0.0
    updated: float = 0.0
    state: dict[str, Any] = field(default_factory=dict)
    """Replaced, never changed in place, so that a reference to it is a snapshot."""
    contact: str | None = None
    pending: list[Pending] = field(default_factory=list)
    progress: Progress | None = None
    """The run that the person began."""
    handlers: list[Progress] = field(default_factory=list)
    """The unfinished runs of triggers' handlers. All runs take turns, and share the state."""
    runs: int = 0
    forks: int = 0
    events: int = 0
    """How many events there are, and so the next one's position."""
    window: list[int] = field(default_factory=list)
    """The position of the first event of each recent run. Older events are never loaded."""
    carried: list[str] = field(default_factory=list)
    """Pages of the few events from before the window that a long run still needs."""
    owed_since: float | None = None
    """When the user last wrote, if nothing has been said to them since."""
    crashes: int = 0
    """How often work was found unfinished since it last moved on."""
    alone: bool = False
    """Of the steps that are suspected of crashing the process, this is the one executing."""
    deaths_alone: int = 0
    """How many of the crashes found it so."""
    suspended: bool = False
    """A clean shutdown left the work unfinished, so finding it so counts as no crash."""
    link: str = ""
    """What followed the `/start` that began it."""
    spoke: bool = False
    """One of its messages was heard."""
    preface: str = ""
    """A fixed text that has yet to be sent, and will open the next answer."""

    def __post_init__(self) -> None:
        if self.progress and not self.progress.number:  # release 1.0.0 had one run at a time
            start = self.window[-1] if self.window else 0
            self.progress = replace(self.progress, number=self.runs, start=start)

    @property
    def unfinished(self) -> list[Progress]:
        return [self.progress, *self.handlers] if self.progress else self.handlers

    def has(self, run: Progress) -> bool:
        return run is self.progress or any(run is one for one in self.handlers)

    def run_of(self, request: Request) -> Progress | None:
        if not request.handler:
            return self.progress
        return next((run for run in self.handlers if run.number == request.handler), None)

    @property
    def listener(self) -> Progress | None:
        """The run that the next message is for: the last to ask, or else the person's own."""
        if not self.handlers:
            return self.progress
        asking = (run for run in self.unfinished if run.question)
        return max(asking, key=lambda run: run.asked_after, default=self.progress)

    @property
    def person_has_work(self) -> bool:
        """Whether their own run can go on, or a message can begin one."""
        return self.status == "running" or bool(self.pending and not self.listener)

    @property
    def handler_has_work(self) -> bool:
        return bool(self.handlers) and any(run.ready for run in self.handlers)

    @property
    def has_work(self) -> bool:
        return self.person_has_work or self.handler_has_work

    @property
    def history_start(self) -> int:
        """The position of the first event that a run can see."""
        return self.window[0] if self.window else self.events

    def successor(self, now: float, *, keep_messages: bool = False) -> "Session":
        """The session that follows this one."""
        following = Session(number=self.number + 1, updated=now)
        if keep_messages:
            following.pending, following.contact = self.pending, self.contact
            following.spoke = self.spoke
        return following

    # The person's messages

    def note_presence(self) -> None:
        for run in self.unfinished:
            run.idle_since = None

    def add_message(self, message: Pending, now: float) -> None:
        self.pending.append(message)
        self.spoke |= message.heard
        self.updated = now
        self.owed_since = self.owed_since or now

    def take_message(self) -> Pending:
        return self.pending.pop(0)

    def drop_messages(self, *, only_held: bool = False) -> list[Pending]:
        dropped = [message for message in self.pending if message.held or not only_held]
        self.pending = [message for message in self.pending if only_held and not message.held]
        return dropped

    def acknowledge_messages(self) -> bool:
        """Says whether any was new."""
        new = [message for message in self.pending if not message.acknowledged]
        for message in new:
            message.acknowledged = True
        return bool(new)

    def come_by(self, link: str) -> None:
        self.link = link[:64]  # Telegram's limit

    def vouch_for(self, contact: str) -> None:
        self.contact = contact

    def owe_reply(self, now: float) -> None:
        self.owed_since = now

    def mark_replied(self) -> None:
        self.owed_since = None

    def owe_preface(self, text: str) -> None:
        self.preface = text

    def take_preface(self) -> str:
        text, self.preface = self.preface, ""
        return text

    # The run

    def begin_run(
        self, message: Pending, now: float, runs_kept: int, trigger: Trigger | None = None
    ) -> Progress:
        self.runs += 1
        run = Progress(message=message.text, trigger=trigger, number=self.runs, start=self.events)
        run.attachments = message.attachments
        run.by_voice = run.began_by_voice = message.heard
        # A run in dialogue keeps its history, however many others pass meanwhile.
        needed = [other.start for other in self.unfinished if not other.waits]
        recent = [*self.window, self.events][-runs_kept:]
        oldest = min([recent[0], *needed])
        if self.window and self.window[0] < oldest:
            self.carried = []
        self.window = [start for start in (*self.window, self.events) if start >= oldest]
        if trigger:
            for other in self.unfinished:
                other.idle_since = other.idle_since or self.updated
            run.ready = run.unprompted = True
            run.late = max(0.0, now - trigger.due)
            self.handlers.append(run)
        else:
            self.progress, self.status = run, "running"
            self.owe_reply(now)
        return run

    def resume_runs(self) -> None:
        """Have every run look again. One that still has to wait just pauses again."""
        if self.progress:
            self.status = "running"
        for run in self.handlers:
            run.ready = True

    def pause_run(self, run: Progress | None) -> None:
        if run and run.trigger:
            run.ready = False
        elif self.status == "running":
            self.status = "waiting"

    def end_run(self, run: Progress, status: Status) -> None:
        if run.trigger:
            self.handlers = [other for other in self.handlers if other is not run]
        else:
            self.progress, self.status = None, status
            # Release 1.0.0 kept these in the session.
            self.change_state({}, [key for key in self.state if key.startswith(TEMP)])
        self.move_on()

    def suspend(self) -> None:
        self.suspended = True

    def count_crash(self) -> None:
        self.crashes += not self.suspended
        self.deaths_alone += self.alone
        self.alone = self.suspended = False

    def set_alone(self, alone: bool) -> None:
        self.alone = alone

    def move_on(self) -> None:
        """The work got further, so the crashes before now were not its doing."""
        self.crashes = self.deaths_alone = 0
        self.alone = self.suspended = False

    # What the run leaves behind

    def change_state(self, changed: Mapping[str, Any], removed: Collection[str] = ()) -> None:
        kept = {key: value for key, value in self.state.items() if key not in removed}
        self.state = kept | dict(changed)

    def count_fork(self) -> int:
        self.forks += 1
        return self.forks

    def count_event(self, time: float) -> int:
        """Gives the event's position."""
        self.events += 1
        self.updated, self.started = time, self.started or time
        return self.events - 1

    def cut_history(self, position: int, carried: str) -> None:
        """Begin the window at `position`, with one page of events in place of all before it."""
        self.window = [position, *(start for start in self.window if start > position)]
        self.carried = [carried]

    def drop_events(self, position: int, started: float) -> None:
        """The events before this position have been purged."""
        self.started = started
        self.window = sorted({max(start, position) for start in self.window})

    def clear_history(self) -> None:
        self.window, self.carried = [], []
