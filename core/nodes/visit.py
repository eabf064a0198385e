"""One visit to one node: where it is, its frame, and its ways to speak and listen."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypedDict, Unpack

from core.attachments import Attachment
from core.branch_state import SharedState
from core.context import Context
from core.effects import apply_effects, shared_needs, state_changes
from core.errors import RunError
from core.events import Event, EventData, Kind, Route
from core.frames import Frame, Outage, Spent
from core.nodes.retry import Retry
from core.person import TEMP
from core.request import Request
from core.run import Run, Waiting
from core.session import Pending
from core.values import MAX_MESSAGE_CHARS, cut


class Result(NamedTuple):
    output: Any = None
    route: Any = None
    exit_loop: bool = False


class Family(NamedTuple):
    """Whom an agent can hand the conversation to, besides its own sub-agents."""

    parent: str
    about: str
    """The parent's description."""
    peers: Mapping[str, str]
    """Their descriptions, by name."""
    lasting: bool
    """The agent will be given later runs' messages too."""


class EventFields(TypedDict, total=False):
    """The parts of an event that a node gives. Its visit supplies the rest."""

    kind: Kind
    author: str
    message: str | None
    output: Any
    route: Route | Sequence[Route] | None
    state: Mapping[str, Any] | None
    attachments: Sequence[Attachment]
    data: EventData


@dataclass(slots=True, kw_only=True)
class Visit:
    """Rebuilt on every entry. Whatever has to outlast a pause is in `frame`."""

    run: Run
    name: str
    path: str
    frame: Frame
    input: Any
    branch: str = ""
    forks: Sequence[str] = ()
    output_for: Sequence[str] = ()
    in_graph: bool = False
    """The parent is a graph or a map, so an agent sees its input and not the conversation."""
    in_loop: bool = False
    signed: bool = False
    """Several agents speak here, so messages show their author."""
    quiet: bool = False
    """It is inside a tool call, so agents' answers are for the caller and not for the user."""
    by_name: bool = False
    """Its input is a tool call's arguments, each for the parameter of that name."""
    family: Family | None = None
    """Set if it was handed the conversation."""
    retry: Retry | None = None
    shared: SharedState | None = None

    def child(self, name: str, number: int, input: Any) -> "Visit":
        key = f"{name}@{number}"
        return Visit(
            run=self.run,
            name=name,
            path=f"{self.path}/{key}",
            frame=self.frame.setdefault("children", {}).setdefault(key, {}),
            input=input,
            branch=self.branch,
            forks=self.forks,
            in_loop=self.in_loop,
            signed=self.signed,
            quiet=self.quiet,
            retry=self.retry,
            shared=self.shared,
        )

    def forget(self, child: "Visit") -> None:
        """Drop a finished child's frame. Record its result before the next `await`."""
        del self.frame["children"][child.path.rpartition("/")[2]]

    def dismiss(self, child: "Visit") -> None:
        """Forget a child that may not have finished, and free whatever it held."""
        self.release(child.path)
        self.forget(child)

    def void_children(self, *, for_good: bool = False) -> None:
        """Cancel the requests of the children that are waiting."""
        for key in self.frame.get("children", ()):
            (self.release if for_good else self.run.host.void)(f"{self.path}/{key}")

    def release(self, path: str) -> None:
        """A visit inside this one will not go on, so others must not wait for it."""
        self.run.host.void(path)
        if f"{self.run.progress.floor}/".startswith(f"{path}/"):
            self.run.progress.free_floor()
            self.run.signal.fire()

    def count_visit(self, name: str) -> int:
        """The number of a child's next visit."""
        visits = self.frame.setdefault("visits", {})
        visits[name] = visits.get(name, 0) + 1
        return visits[name]

    def branch_for(self, side: str) -> str:
        """The name of a branch that starts here."""
        above = self.branch or ".".join(
            part.partition("@")[0] for part in self.path.split("/")[:-1]
        )
        return ".".join(filter(None, (above, self.name, side)))

    def context(self, **details: Any) -> Context:
        details.setdefault("input", self.input)
        return Context(self.run, path=self.path, shared=self.shared, **details)

    def event(self, **fields: Unpack[EventFields]) -> Event:
        fields.setdefault("author", self.name)
        if message := fields.get("message"):
            fields["message"] = cut(message, MAX_MESSAGE_CHARS)
        return Event(
            run=self.run.number,
            path=self.path,
            branch=self.branch,
            forks=self.forks,
            output_for=self.output_for if fields.get("output") is not None else (),
            time=self.run.setup.clock(),
            **fields,
        )

    def emit(self, **fields: Unpack[EventFields]) -> None:
        """Log an event. Its state changes take effect now, and its message is sent."""
        if state := fields.get("state"):
            self.run.host.change_state(state)
            fields["state"] = {k: v for k, v in state.items() if not k.startswith(TEMP)} or None
            if all(value is None for value in fields.values()):
                return  # temporary keys are never logged
        self.run.host.log(self.run, self.event(**fields))

    async def hold_shared(self, ctx: Context, expected: Collection[str] = ()) -> set[str]:
        """Before a step concludes: keep other conversations from the shared state that it changes.

        That state is read afresh, so the step may turn out to be outdated. Gives its kinds.
        """
        scopes, targets = shared_needs(ctx)
        if scopes or expected:
            await self.run.host.hold(self._step(ctx), scopes.union(expected), targets)
        return scopes

    def _step(self, ctx: Context) -> str:
        return f"{self.run.number}:{self.path}/{ctx.call_id}"

    def conclude(self, ctx: Context, **fields: Unpack[EventFields]) -> bool:
        """End a step: its last event, its state changes and its effects, all at once.

        Returns whether the step asked to leave its loop. A step that can run again should do so
        while it is `outdated`. For one that cannot, the run fails once the step is recorded.
        """
        clashes = self._store(ctx, fields)
        # A tool can outlast a halt. Its effects still count if the run is going to resume.
        leaving = not self.run.over and apply_effects(ctx)
        self.run.host.let_go(self._step(ctx))
        if clashes:
            raise self._lost_update(fields.get("data", {}).get("tool", self.name), clashes)
        return leaving

    def keep_state(self, ctx: Context) -> None:
        """Store the state changes of a step that is not outdated, before it has ended."""
        self._store(ctx, {})
        self.run.host.let_go(self._step(ctx))

    def _store(self, ctx: Context, fields: EventFields) -> list[str]:
        """Log the event with the step's state changes. Gives the keys that could not be changed."""
        changed, removed, clashes = state_changes(ctx)
        if removed:
            self.run.host.change_state({}, removed)
            fields["data"] = {**fields.get("data", {}), "removed": removed}
        fields["state"] = changed or None
        if any(value is not None for value in fields.values()):
            self.emit(**fields)
        return clashes

    def _lost_update(self, step: str, keys: Sequence[str]) -> RunError:
        error = RunError(
            f"{step} finished, but its change to {' and '.join(map(repr, keys))} in the state was "
            "not kept, because a concurrent branch or call changed that after it was read. Append "
            "to a list or use a key for each call, and add them up in a later step."
        )
        # Neither a retry nor a restart may go on as though the change had been kept.
        self.frame["error"] = f"RunError: {error}"
        data: EventData = {"type": "RunError", "text": str(error)}
        self.run.blamed.append((error, self.event(kind="error", data=data)))
        return error

    def open(self, request: Request, data: EventData, part: str = "") -> str:
        self.run.proceed()
        request.path = self.path + part
        return self.run.host.open(request, self.event(kind="request", data=data))

    def take_floor(self, question: str, *, exact: bool = False) -> None:
        """Become the one visit whose question the user's next message answers, or wait to.

        A model can tell whether a message in a burst is an answer. Code cannot, so nothing that
        was written before an `exact` question is ever taken for its answer.
        """
        progress = self.run.progress
        if progress.floor not in ("", self.path):
            raise Waiting
        self.run.host.set_aside(only_held=not exact)
        progress.ask(
            self.path, question, self.run.setup.clock() if exact else None, self.run.session.events
        )

    def yield_floor(self) -> None:
        progress = self.run.progress
        if progress.floor == self.path:
            progress.free_floor()
            self.run.signal.fire()

    def next_message(self) -> Pending:
        """Look at the user's next message without taking it, or wait for it."""
        self.run.proceed()
        if not self.run.session.pending or self.run.session.listener is not self.run.progress:
            raise Waiting
        return self.run.session.pending[0]

    def hear(self) -> Pending:
        """Take the user's next message, or wait for it."""
        self.next_message()
        return self.take_words(self.run.session.take_message())

    def take_words(self, message: Pending) -> Pending:
        """Log what the user sent or chose as their answer."""
        self.run.progress.hear(self.path, message)
        self.emit(kind="user", **message.logged())
        return message

    def wait_out(self, outage: Outage | None) -> None:
        self.run.sleep_until(outage.get("next") if outage else None)

    def spend(self, limit: int, what: str, fix: str) -> None:
        """Count one `what` against a cap that starts again whenever a person answers."""
        spent = Spent(*self.frame.get("spent", ()))
        count = spent.used + 1 if spent.answers == self.run.progress.heard else 1
        if count > limit:
            raise RunError(f"{self.name} made {limit} {what} with no word from a person. {fix}")
        self.frame["spent"] = Spent(self.run.progress.heard, count)
