"""Giving up on a step that kills the process, so that it cannot do so for ever.

Being unfinished at a crash is no evidence, since every run in flight is. It only makes a suspect
of a step that it keeps happening to. Suspects execute one at a time, each storing first that it is
the one, and they all wait for their models together. A death is held only against that one.
"""

import asyncio

from core.conversation.journal import Journal
from core.errors import RunError

SUSPECT_AFTER = 3
MODEL_SUSPECT_AFTER = 20
"""After this many crashes the call to the model may be what kills, so it too is made alone."""
MAX_DEATHS_ALONE = 4
ALONE_SECONDS = 2
"""How long other suspects wait for a slow one. Each crash doubles it, to catch a slow death."""
LONGEST_ALONE = 600
GIVE_WAY_SECONDS = 0.5
"""How long a suspect stands aside after its first death alone. Each further one quadruples it."""


class CrashGuard:
    """Watches one turn."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._session = journal.session
        self._alone_until: asyncio.TimerHandle | None = None
        self._uncounted = False

    async def found_unfinished(self) -> None:
        """Count a crash before the step is tried again. Raises `RunError` if it is to blame."""
        session = self._session
        if session.crashes >= SUSPECT_AFTER and not session.alone:
            # It is counted when its turn comes, so that waiting in line never adds to suspicion.
            self._uncounted = True
        else:
            session.count_crash()
            await self._journal.save()
        if session.deaths_alone >= MAX_DEATHS_ALONE:
            raise RunError(f"The server stopped {session.crashes} times on this step.")
        if session.deaths_alone:
            # The process first has to show that it can live without this step. Whatever else
            # keeps killing it does so meanwhile, and other suspects get clear of a fatal step.
            await asyncio.sleep(GIVE_WAY_SECONDS * 4 ** (session.deaths_alone - 1))

    async def before_executing(self) -> None:
        """If the step is a suspect, wait until no other is executing, and store that it is."""
        session, lock = self._session, self._journal.services.executing_alone
        if session.crashes < SUSPECT_AFTER or self._alone_until:
            return
        await lock.acquire()
        if self._uncounted:
            self._uncounted = False
            session.count_crash()
        seconds = min(ALONE_SECONDS * 2 ** (session.crashes - SUSPECT_AFTER), LONGEST_ALONE)
        self._alone_until = asyncio.get_running_loop().call_later(seconds, self.release)
        session.set_alone(True)
        await self._journal.save()

    def before_model(self) -> None:
        if self._session.crashes < MODEL_SUSPECT_AFTER:
            self.release()

    def moved_on(self) -> None:
        self._session.move_on()
        self.release()

    def release(self) -> None:
        if self._alone_until:
            self._alone_until.cancel()
            self._alone_until = None
            self._session.set_alone(False)
            self._journal.change()
            self._journal.services.executing_alone.release()
