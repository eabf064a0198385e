"""The order in which an outbox's letters go, and what happens when one fails.

Each chat that it writes to is a lane. A lane sends one committed letter at a time, and the next
only once the last one's fate is committed, so a crash can repeat one letter at most. It takes
the highest priority first, so a letter that is only waiting for its turn can be overtaken.
"""

import asyncio
import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from contextlib import nullcontext

from core.backoff import backoff
from core.channel import Channel
from core.conversation.journal import Journal
from core.errors import SendError, SendLater, SendUnknown, StoreError
from core.letters import LETTER, Lane, Letter
from core.store import Checkpoint

log = logging.getLogger("bots.delivery")

GIVE_UP_SECONDS = 86400
MAX_BACKOFF_SECONDS = 30
CLOCK_SKEW_SECONDS = 5


class Lanes(ABC):
    def __init__(self, journal: Journal, rows: Iterable[str]) -> None:
        self._journal = journal
        self._services = journal.services
        self.letters = {letter.id: letter for letter in map(LETTER.validate_json, rows)}
        self._inherited = set(self.letters)  # a dead server may have sent these
        self._sending: dict[Lane, tuple[Letter, asyncio.Task[None]]] = {}
        self._on_the_wire: set[int] = set()
        self._closing: dict[str, Checkpoint] = {}
        """The requests whose outcomes are not committed yet, and so must not be shown."""
        self._undelivered: list[tuple[Letter, str]] = []
        """Letters that failed for good, with the error's code, for the owner to act on."""

    @abstractmethod
    async def _send(self, channel: Channel, letter: Letter) -> None:
        """One attempt, once the letter's turn has come."""

    @abstractmethod
    def _died_unposted(self, letter: Letter) -> bool:
        """Whether it is, or goes under, a card that nobody saw and that asks nothing any more."""

    def next_letters(self) -> Iterable[Letter]:
        """The letter that goes next in each lane that is not sending."""
        if not self.letters:
            return ()
        first: dict[Lane, Letter] = {}
        for letter in self.letters.values():
            lane = letter.lane
            if lane in self._sending and not self._sending[lane][1].done():
                continue
            if lane not in first or letter.priority < first[lane].priority:
                first[lane] = letter
        for letter in first.values():
            if letter.tried > self._journal.now() + CLOCK_SKEW_SECONDS:
                letter.not_before = 0.0  # the clock has stepped back since its retry was set
        return first.values()

    @property
    def busy(self) -> bool:
        return bool(self._sending) and not all(task.done() for _, task in self._sending.values())

    @property
    def drained(self) -> bool:
        """Nothing is being sent, is ready to be, or has failed unnoticed."""
        if self.busy or self._undelivered:
            return False
        now = self._journal.now()
        return not (self.letters and any(one.not_before <= now for one in self.next_letters()))

    def dispatch(self) -> None:
        """Start each lane whose next letter is due and committed, as is the last one's fate."""
        now, uncommitted = self._journal.now(), self._journal.changes.outbox
        self._closing = {id: at for id, at in self._closing.items() if at is self._journal.changes}
        for letter in self.next_letters():
            lane = letter.lane
            last = self._sending[lane][0].id if lane in self._sending else None
            if (
                letter.not_before <= now
                and letter.id not in uncommitted
                and last not in uncommitted
            ):
                self._sending[lane] = letter, asyncio.create_task(self._deliver(letter))

    async def stop(self, grace: float) -> None:
        """Let sends that have left finish, so that a clean stop repeats nothing."""
        tasks = [task for _, task in self._sending.values()]
        for letter, task in self._sending.values():
            if letter.id not in self._on_the_wire:
                task.cancel()
        if tasks:
            await asyncio.wait(tasks, timeout=grace)
        for task in tasks:
            task.cancel()

    def take_undelivered(self) -> tuple[Letter, str] | None:
        return self._undelivered.pop(0) if self._undelivered else None

    def _unseen(self, letter: Letter) -> bool:
        if letter.id in self._on_the_wire or letter.unknowns:
            return False
        behind = any(
            other.lane == letter.lane and other.id < letter.id and other.priority <= letter.priority
            for other in self.letters.values()
        )
        return behind or letter.attempts > 0 or letter.id not in self._inherited

    def _queue(self, letter: Letter) -> None:
        record = self._journal.record
        letter.id, letter.session = record.count_letter(), record.session.number
        letter.queued = self._journal.now()
        self.letters[letter.id] = letter
        self._write(letter)
        if (sending := self._sending.get(letter.lane)) and letter.priority < sending[0].priority:
            self._stop_waiting(sending[0])  # it goes again afterwards

    def _stop_waiting(self, letter: Letter) -> None:
        """Give up its place in the queue for a rate limit, if it has one."""
        sending, task = self._sending.get(letter.lane, (None, None))
        if task and sending is letter and letter.id not in self._on_the_wire and task.cancel():
            task.add_done_callback(lambda _: self._journal.change_outbox())

    def _drop(self, untrue: Callable[[Letter], bool]) -> None:
        for letter in list(filter(untrue, self.letters.values())):
            if letter.id not in self._on_the_wire:
                self._remove(letter)
                self._stop_waiting(letter)

    def _overtaken(self, letter: Letter) -> bool:
        """Whether it is a notice to the user, and more was said while it was being sent."""
        later = (other for other in self.letters.values() if other.id > letter.id)
        to_user = letter.notice and not letter.request
        return to_user and any(other.lane == letter.lane and not other.ref for other in later)

    def _write(self, letter: Letter) -> None:
        body = LETTER.dump_json(letter, exclude_defaults=True).decode()
        self._journal.change().outbox[letter.id] = body

    def _remove(self, letter: Letter) -> None:
        self.letters.pop(letter.id, None)
        self._journal.change_outbox().outbox[letter.id] = None

    async def _deliver(self, letter: Letter) -> None:
        try:
            if self._died_unposted(letter) or await self._send_in_turn(letter):
                self._remove(letter)
        except Exception as error:
            self._failed(letter, error)
        finally:
            self._journal.change_outbox()

    async def _send_in_turn(self, letter: Letter) -> bool:
        """False if it has to be dispatched again, after the next commit."""
        channel = self._services.channels.get(letter.place.channel)
        if channel is None:
            raise SendLater("channel_not_connected")
        paces = channel.edit_paces(letter.place) if letter.ref else channel.paces(letter.place)
        address = self._journal.record.address
        person = f"{address.channel}:{address.user}" if address else self._journal.id
        try:
            async with (
                self._services.uploading.slot(letter.place) if letter.file else nullcontext(),
                self._services.pacer.turn(channel.name, paces, letter.priority, person),
            ):
                if letter.request in self._closing and not letter.text:
                    return False
                self._on_the_wire.add(letter.id)
                await self._send(channel, letter)
                return True
        finally:
            self._on_the_wire.discard(letter.id)

    def _failed(self, letter: Letter, error: Exception) -> None:
        if not isinstance(error, SendError):
            self._services.report(letter.place.channel, error)
            kind = SendLater if isinstance(error, StoreError) else SendUnknown
            error = kind(type(error).__name__)
        else:
            log.warning("%s did not take a message: %s", letter.place.channel, error)
            for monitor in self._services.monitors:
                monitor.trouble(letter.place.channel, error)
        if letter.id not in self.letters:
            return
        if self._died_unposted(letter) or self._overtaken(letter):
            self._remove(letter)
            return
        now = letter.tried = self._journal.now()
        letter.attempts += 1
        letter.unknowns += isinstance(error, SendUnknown) and not letter.ref  # edits can repeat
        channel = self._services.channels.get(letter.place.channel) or Channel
        if (
            isinstance(error, SendLater | SendUnknown)
            and letter.unknowns < channel.unknown_sends
            and (now - letter.queued < GIVE_UP_SECONDS or letter.attempts < 3)
        ):
            wait = backoff(letter.attempts, 0.5, MAX_BACKOFF_SECONDS)
            letter.not_before = now + (getattr(error, "after", None) or wait)
            self._write(letter)
        else:
            self._remove(letter)
            self._undelivered.append((letter, str(error)))
