"""The one task that has a conversation, from claiming it until it has nothing left to do.

Everything else in this package relies on these invariants, and on nothing more.

1. A conversation has at most one owner. A commit carries the claim's epoch, so an owner that has
   been replaced changes nothing.
2. Inputs take effect one at a time, in the inbox's order, and so the first decision stands. An
   input leaves the inbox in the same commit as its effects.
3. Inputs and timers take effect in order of time: a press that arrived before an expiry beats it,
   however late both are read. Timers are worked out from the record, and never stored.
4. A run that an upgrade has outdated restarts before any input reaches it, but after the timers
   that were due by then, so that an upgrade revives nothing that has expired.
5. The workflow, the sends and the downloads are child tasks. The owner never awaits them, so a
   command waits for no model and no platform. Frames, state and events agree at every `await`, so
   any moment will do for a checkpoint.
6. Only the owner commits, so checkpoints never overlap. Nothing leaves before the checkpoint that
   holds it: a letter is sent, and a tool entered, only once that is committed.
7. While it has an owner, a conversation is stored as due at once. If the process dies, a sweep
   finds it, and that is all of crash recovery.
8. An owner leaves only when nothing is running or ready, and stores when it is next needed. Told to
   stop, it leaves the conversation due at once.
9. Whatever changes the record calls `Journal.change`, a turn at the latest when it ends. Until then
   the record counts as stored: it is not written again, and the next owner may be given it as is.
"""

import asyncio
from collections.abc import Iterator
from operator import itemgetter

from core.conversation import (
    downloads,
    joining,
    messages,
    orders,
    people,
    presses,
    requests,
    salvage,
    triggers,
    turns,
    undelivered,
)
from core.conversation.conversation import Conversation, Timer
from core.conversation.kinds import KINDS, lock
from core.conversation.services import Services
from core.inputs import INPUT, Message, Order, Press, StaffReply, Trigger
from core.record import Record
from core.store import Claim, InboxRow

AT_ONCE = 0.0
STOP_GRACE_SECONDS = 10


class Wakeup:
    """How the runtime gets an owner's attention. It exists before the claim and outlasts it."""

    def __init__(self) -> None:
        self.event = asyncio.Event()
        self.has_input = False
        self.stopping = False
        self.due: float | None = None
        """When the owner next has something to do unprompted."""

    def for_input(self) -> None:
        self.has_input = True
        self.event.set()

    def for_time(self, now: float) -> None:
        if self.due is not None and self.due <= now:
            self.event.set()

    def for_stop(self) -> None:
        self.stopping = True
        self.event.set()


class Owner:
    """Without the bot's root node, it does all but run the workflow."""

    def __init__(self, id: str, claim: Claim, services: Services, wakeup: Wakeup) -> None:
        self._conversation = Conversation(id, claim, services, wakeup.event, KINDS)
        self._journal = self._conversation.journal
        self._services = services
        self._wakeup = wakeup
        self._inputs = claim.inputs
        self._needs_refresh = not people.take_from(self._conversation, claim)
        self.outdated = not self._journal.is_recent and bool(turns.outdated(self._conversation))
        """The bot has changed so that a run has to start again."""

    @classmethod
    async def load(cls, id: str, claim: Claim, services: Services, wakeup: Wakeup) -> "Owner":
        """What cannot be read is set aside, so that commands and emergencies still work."""
        try:
            return cls(id, claim, services, wakeup)
        except salvage.DAMAGE:
            session = await services.store.current_session(id)
        owner = cls(id, salvage.readable_part(claim, session), services, wakeup)
        salvage.set_aside(owner._conversation, claim, session)
        return owner

    @property
    def record(self) -> Record:
        return self._journal.record

    async def run(self, *, abandoned: bool) -> None:
        """`abandoned` says that the inputs were found lying in the inbox, not handed over."""
        conversation = self._conversation
        try:
            if not await self._serve(abandoned):
                await self._stop()
        except BaseException:
            self.abandon()
            await conversation.outbox.stop(0)
            raise
        finally:
            await downloads.stop(conversation)
            await self._journal.shared.close()

    def abandon(self) -> None:
        """Halt the workflow at once. Nothing more of it will be stored."""
        self._conversation.worker.halt()
        self._journal.end_saves()

    async def run_orders(self) -> None:
        """Carry out admins' orders alone, and leave everything else to the next server."""
        journal = self._journal
        await people.refresh(self._conversation)
        left: list[str] = []
        for row in self._inputs:
            input = INPUT.validate_json(row.body)
            if not isinstance(input, Order) or (left and input.action == "decide"):
                left.append(row.key)  # a decision must not overtake a press or a /cancel
                continue
            if input.action == "erase":
                journal.change().consumed += left
                left.clear()
            if not left:
                self._fire_timers(row.at)
            await self._take(row)
        record = journal.record
        needs_server = self._conversation.outbox.letters or record.address or record.requests
        await journal.commit(AT_ONCE if needs_server else None, release=True)

    async def _serve(self, abandoned: bool) -> bool:
        """Work until nothing is left to do, or until told to stop. Says whether it finished."""
        conversation, journal, wakeup = self._conversation, self._journal, self._wakeup
        outbox, worker, root = conversation.outbox, conversation.worker, self._services.root
        crashed = turns.ready(conversation) or (abandoned and bool(self._inputs))
        timer, ready = self._next_timer(), False
        at_rest: int | None = None  # the record's revision when it last had no work
        while not wakeup.stopping:
            await self._catch_up(timer)
            downloads.advance(conversation)
            undelivered.follow_up(conversation)
            if journal.revision != at_rest:  # or else nothing has happened but sends
                if root and turns.start(conversation, crashed=crashed):
                    await asyncio.sleep(0)  # a turn that needs no waiting fits in one checkpoint
                # Any of the runs that were found ready may be to blame, and not only the first.
                crashed = crashed and turns.ready(conversation)
                messages.acknowledge(conversation)
                timer, ready = self._next_timer(), turns.ready(conversation)
                at_rest = None if ready or worker.busy else journal.revision

            busy = worker.busy or conversation.fetching
            if outbox.drained and not (busy or (ready and root) or wakeup.has_input):
                await journal.commit(AT_ONCE if ready else self._next_due(timer), release=True)
                journal.keep_parsed()
                return True
            if journal.dirty:
                await journal.commit(AT_ONCE)
            outbox.dispatch()

            wakeup.due = self._next_due(timer)
            wakeup.event.clear()
            more_now = journal.dirty or wakeup.has_input or wakeup.stopping
            if not more_now and (worker.busy or outbox.busy or conversation.fetching):
                await wakeup.event.wait()
        return False

    async def _stop(self) -> None:
        conversation = self._conversation
        await asyncio.gather(
            turns.suspend(conversation, STOP_GRACE_SECONDS),
            conversation.outbox.stop(STOP_GRACE_SECONDS),
            downloads.stop(conversation),
        )
        undelivered.follow_up(conversation)
        await self._journal.commit(AT_ONCE, release=True)

    async def _catch_up(self, timer: float | None) -> None:
        """Let every input and timer up to now take effect, as invariants 2 to 4 require."""
        now, inputs, self._inputs = self._journal.now(), self._inputs, []
        due = timer is not None and timer <= now
        if self._wakeup.has_input or (due and not inputs):
            self._wakeup.has_input = False
            inputs = await self._unread()
            self._needs_refresh |= due or bool(inputs)
        if self._needs_refresh:
            self._needs_refresh = False
            await people.refresh(self._conversation)
        for row in inputs:
            self._pass_time(timer, row.at)
            await self._take(row)
            if row is not inputs[-1]:
                await asyncio.sleep(0)  # a long backlog must not hold up other conversations
        self._pass_time(timer, now)

    def _pass_time(self, timer: float | None, until: float) -> None:
        if timer is not None and timer <= until:
            self._fire_timers(until)
        if self.outdated:
            self.outdated = False
            turns.restart_outdated(self._conversation)

    async def _unread(self) -> list[InboxRow]:
        rows = await self._services.patiently(self._services.store.inputs, self._journal.id)
        return [row for row in rows if row.key not in self._journal.changes.consumed]

    async def _take(self, row: InboxRow) -> None:
        conversation = self._conversation
        try:
            match INPUT.validate_json(row.body):
                case Message() as message:
                    await joining.take(conversation, message, row.at)
                case Press() as press:
                    await presses.take_press(conversation, press)
                case StaffReply() as reply:
                    joining.take_reply(conversation, reply, row.at)
                case Trigger() as trigger:
                    triggers.receive(conversation, trigger, row.at)
                case Order() as order:
                    await orders.carry_out(conversation, order, row.key)
        except Exception as error:  # one bad input must not block those behind it
            self._services.report("runtime", error)
            conversation.outbox.notify("failed")
        self._journal.change().consumed.append(row.key)

    def _timers(self) -> Iterator[Timer]:
        yield from joining.timers(self._conversation)
        yield from downloads.timers(self._conversation)
        yield from requests.timers(self._conversation)
        yield from lock.timers(self._conversation)
        yield from triggers.timers(self._conversation)
        yield from turns.timers(self._conversation)

    def _fire_timers(self, until: float) -> None:
        while (first := min(self._timers(), key=itemgetter(0), default=None)) and first[0] <= until:
            first[1]()
            self._journal.change()

    def _next_timer(self) -> float | None:
        return min([at for at, _ in self._timers()], default=None)

    def _next_due(self, timer: float | None) -> float | None:
        retries = [letter.not_before for letter in self._conversation.outbox.next_letters()]
        return min(retries if timer is None else [timer, *retries], default=None)
