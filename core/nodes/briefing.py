"""Which events an agent may see, and what it is told when a visit begins."""

from collections.abc import Collection, Iterable, Iterator
from functools import partial
from typing import Any

from core import budget, history, model_files
from core.attachments import references
from core.events import Event, EventData
from core.model import HistoryEntry, Mode
from core.nodes.visit import Visit
from core.nodes.window import is_mark
from core.schemas import Said
from core.values import as_text


class Briefing:
    def __init__(self, visit: Visit, mode: Mode, include_history: bool) -> None:
        self._visit = visit
        self._task = mode == "task"
        self._node = history.node_of(visit.path)
        in_composite = "/" in visit.path and not visit.in_graph
        self._whole = mode == "chat" or include_history or in_composite

    def _visible(self) -> list[Event]:
        return history.outside_calls(self._on_branch(), self._visit.forks)

    def _on_branch(self) -> list[Event]:
        run, path = self._visit.run, self._visit.path
        events = run.events
        if not (self._whole or self._task):  # cheaply, as each item of a long Map comes here
            events = [e for e in events if e.path == path or e.kind in ("user", "node")]
        events = history.on_branch(events, self._visit.forks)
        return events if self._whole else [event for event in events if event.run == run.number]

    def _mine(self, event: Event) -> bool:
        if event.run != self._visit.run.number:
            return False
        if self._task:
            return history.node_of(event.path) == self._node
        return event.path == self._visit.path

    def _seen(self) -> list[Event]:
        events = self._visible()
        return events if self._whole else [event for event in events if self._mine(event)]

    def entries(
        self, limit: int | None = None, refused: Collection[str] = ()
    ) -> tuple[list[HistoryEntry], str]:
        """The history within its budget, and the view: a name for what is left out of it.

        `refused` are the ids of files to leave out, besides those that the model refused before.
        """
        events, path, run = self._seen(), self._visit.path, self._visit.run
        refused = {*refused, *self._troublesome(events)}
        if limit is None:
            learnt = (e for e in reversed(events) if "budget" in e.data)
            limits = (e.data["budget"] for e in learnt if history.node_of(e.path) == self._node)
            limit = next(limits, budget.MAX_HISTORY_CHARS)
        shortened = bool(run.session.carried) and (self._whole or any(map(is_mark, events)))

        def fitted(view: str) -> tuple[list[HistoryEntry], str]:
            entries = history.entries(events, path, run.number, view)
            whole = budget.bridged(entries) if run.session.carried else entries
            entries, turns = budget.fit(whole, limit)
            entries, files = model_files.choose(entries, run.setup.model_files, refused)
            return entries, f"{turns or ''}{files}"

        window = f"{run.session.history_start}:" if shortened else ""
        entries, left_out = fitted(window)
        view = f"{window}{left_out}"
        return (fitted(view)[0] if left_out else entries), view

    def _troublesome(self, events: list[Event]) -> Iterator[str]:
        """The ids of the files that this agent's model refused, and of those of failed runs.

        Some providers answer a file that they cannot read as though they were down.
        """
        failed = {e.run for e in self._visit.run.events if e.kind == "error"} if self._whole else ()
        for event in events:
            if "refused" in event.data and history.node_of(event.path) == self._node:
                yield from event.data["refused"]
            if event.run in failed:
                yield from (file.id for file in (*event.attachments, *history.files_in(event)))

    def said(self) -> Said:
        def texts(*, typed: bool = False) -> list[str]:
            messages = (event.data for event in self._on_branch() if event.kind == "user")
            return [data["text"] for data in messages if not (typed and "heard" in data)]

        return Said(texts, partial(texts, typed=True) if self._visit.run.session.spoke else None)

    def repeats(self, output: Any) -> bool:
        """Whether an earlier visit ended with this output, and the user has said nothing since."""
        for event in reversed(self._visible()):
            if event.kind == "user":
                break
            if self._mine(event) and event.output == output:
                return True
        return False

    def begin(self) -> None:
        """Log what the agent is given, so that its history only ever grows from here."""
        visit, events = self._visit, self._visible()
        earlier = [at for at, event in enumerate(events) if self._mine(event)]
        returning = self._task and any(events[at].path != visit.path for at in earlier)
        if not self._whole and (returning or not self._task):
            for event in events[earlier[-1] + 1 :] if returning else events:
                if event.kind == "node" and (words := history.spoken(event)):
                    self.note(history.quote(event.author, words))
        if returning:
            self.note("The workflow has sent you back to this task. Do it again, with the user.")
        if visit.input is not None and not (self._whole and _known(visit.input, events)):
            text = as_text(visit.input)
            typed = next((event for event in reversed(events) if _typed(event, text)), None)
            if not typed:
                self._give({"text": f"Your input:\n{text}"}, self._files_of_input())
            elif not returning or any(_typed(event, text) for event in events[earlier[-1] + 1 :]):
                self._give(typed.data | EventData(role="user"), map(dict, typed.attachments))
        entries = history.entries(self._seen(), visit.path, visit.run.number)
        if not entries or entries[-1].role in ("model", "tool"):
            self.note("Carry out your instruction now.")

    def _files_of_input(self) -> Iterable[dict[str, Any]]:
        """An agent that is called with words alone gets the files that its caller is answering."""
        visit = self._visit
        called = bool(visit.forks) and visit.forks[-1].startswith(history.CALL_TAG)
        passed = visit.run.progress.attachments if called else ()
        return list(references(visit.input)) or map(dict, passed)

    def _give(self, data: EventData, files: Iterable[dict[str, Any]]) -> None:
        if listed := list(files):
            data["files"] = listed
        self._visit.emit(kind="input", data=data)

    def note(self, text: str) -> None:
        self._visit.emit(kind="input", data={"text": text})


def _typed(event: Event, text: str) -> bool:
    return event.kind == "user" and event.data["text"] == text


def _known(value: Any, events: list[Event]) -> bool:
    """Whether the conversation already shows this value, or each part of a parallel output."""
    for event in reversed(events):
        if value == (event.data["text"] if event.kind == "user" else history.spoken(event)):
            return True
    return isinstance(value, dict) and all(_known(part, events) for part in value.values())
