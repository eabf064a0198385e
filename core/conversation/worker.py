"""The task that runs a conversation's workflow, beside the owner's own."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from core.conversation.journal import Journal
from core.conversation.presence import Presence
from core.run import Run


class Worker:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self.presence = Presence(journal)
        self.run: Run | None = None
        self.halted_at = 0.0
        self._task: asyncio.Task[None] | None = None
        self._left_behind: list[asyncio.Task[None]] = []

    @property
    def working(self) -> bool:
        return self._task is not None and not self._task.done()

    @property
    def busy(self) -> bool:
        """Whether a run, or a tool that outlasted one, may still have something to log."""
        return self.working or not all(map(asyncio.Task.done, self._left_behind))

    def start(self, run: Run, turn: Coroutine[Any, Any, None]) -> None:
        self.run = run
        if not run.progress.unprompted:
            self.presence.start()
        self._task = asyncio.create_task(turn)

    def finished(self, run: Run) -> None:
        if self.run is run:
            self.run = None
            self.presence.stop()
        self._journal.change()

    def halt(self) -> None:
        """Stop working and keep the frames. A tool that has started still finishes."""
        if self.run and self._task:
            if not self.run.halted:
                self.halted_at = self._journal.now()
            self.run.halt()
            self._task.cancel()
            self._task.add_done_callback(lambda _: self._journal.change())
            self.presence.stop()
            self._journal.session.pause_run(self.run.progress)
        self._journal.session.pause_run(self._journal.session.progress)

    def leave_behind(self) -> None:
        """Stop waiting for a halted task, so that another can start."""
        assert self._task
        self._left_behind.append(self._task)
        self.run = self._task = None

    async def wait(self, seconds: float) -> None:
        if tasks := [*filter(None, [self._task]), *self._left_behind]:
            await asyncio.wait(tasks, timeout=seconds)
