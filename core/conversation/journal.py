"""A claimed conversation in memory, and the changes to it that are not yet committed.

Only the owner's loop commits, so checkpoints never overlap.
"""

import asyncio
import secrets
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from core.channel import Channel
from core.conversation.listing import Listing, PlacedEvent
from core.conversation.recent import Parsed
from core.conversation.services import Services
from core.conversation.shared import SharedRows, View
from core.conversation.tally import Tally
from core.event_pages import read_pages, write_page
from core.events import Event
from core.files import split
from core.person import Identity, Person, person_id
from core.record import RECORD, prefix_of, read_record, session_id
from core.run import Signal, Waiting
from core.session import Pending, Session
from core.staff_queue import write_queue
from core.store import AuditRow, Checkpoint, Claim, FilePart, Head, SessionRow
from core.waiting import waiting_for

WOKEN_AT_ONCE = 16
"""Hundreds of tools can wait for one commit. Starting all together would hold up other chats."""


class NewFile(NamedTuple):
    session: int
    position: int
    """As it was when the file was made. By the commit it may be that of the next run."""
    data: bytes


class Journal:
    def __init__(self, id: str, claim: Claim, services: Services, wake: asyncio.Event) -> None:
        self.id = id
        self.services = services
        self.now = services.setup.clock
        self._texts = services.setup.texts
        parsed = services.recent.take(id, claim.record)
        self.is_recent = parsed is not None
        """This server left it parsed, so the bot has not changed since."""
        self.record = parsed.record if parsed else read_record(claim.record)
        self.events = parsed.events if parsed else read_pages(claim.events)
        self._event_chars = sum(map(len, claim.events))
        self.trim()
        self._listing = Listing(self.record)
        self._tally = Tally(services, self.record, self.events)
        self.signal = Signal()
        self.erased_through = 0
        self.dirty = False
        self.revision = 0
        """Counts the changes to the record, so that others can tell when there has been none."""
        self._wake = wake
        self.changes = Checkpoint(id, claim.epoch)
        self._head: Head | None = None
        """As last committed, while only the outbox has changed since."""
        self._unsaved: list[PlacedEvent] = []
        self.new_files: dict[str, NewFile] = {}
        """Files that a run has made, until they are committed. Its threads may add to this."""
        self._savers: list[asyncio.Future[None]] = []
        self._saves_ended = False
        self.shared = SharedRows(services, prefix_of(id), self.record, self.change_outbox)

    @property
    def session(self) -> Session:
        return self.record.session

    @property
    def session_id(self) -> str:
        return session_id(self.id, self.session.number)

    @property
    def channel(self) -> Channel | None:
        address = self.record.address
        return self.services.channels.get(address.channel) if address else None

    @property
    def command_prefix(self) -> str:
        return (self.channel or Channel).command_prefix

    @property
    def person(self) -> View[Person]:
        return self.shared.person

    @property
    def language(self) -> str:
        for known in (self.shared.person.value.language, self.record.language):
            if known and (tag := self._texts.offer(known)):
                return tag
        return self._texts.default

    def text(self, key: str, /, **values: object) -> str:
        """A fixed text, in the language of whoever it is written for: the person, or staff."""
        return self._text_in(self._texts.language_of(key, self.language), key, values)

    def persons_text(self, key: str, /, **values: object) -> str:
        """For a card that the person decides, though its words are usually for staff."""
        return self._text_in(self.language, key, values)

    def _text_in(self, language: str, key: str, values: dict[str, object]) -> str:
        values.setdefault("prefix", self.command_prefix)
        return self._texts.fill(key, language, values)

    def change(self) -> Checkpoint:
        """The next checkpoint. Calling this has it committed soon."""
        self._head = None
        self.revision += 1
        return self.change_outbox()

    def change_outbox(self) -> Checkpoint:
        """As `change`, for a caller that leaves the record as it is."""
        self.dirty = True
        self._wake.set()
        return self.changes

    def trim(self) -> None:
        """Let go of the events before the history window, but for those that it carries."""
        session = self.session
        wanted = session.events - session.history_start
        del self.events[: max(0, len(self.events) - wanted)]
        if session.carried:
            self.events[:0] = read_pages(session.carried)

    def unsaved_events(self) -> list[Event]:
        return [event for number, _, event in self._unsaved if number == self.session.number]

    def resume_run(self) -> None:
        """Something happened that a waiting node may have been waiting for."""
        self.signal.fire()
        self.session.resume_runs()

    def append(self, session: Session, event: Event) -> None:
        if session.number <= self.erased_through:
            return
        self.change()
        self._unsaved.append((session.number, session.count_event(event.time), event))
        if session is self.session:
            self.events.append(event)

    def log(self, **fields: Any) -> None:
        """Append an event that no node wrote."""
        self.append(self.session, Event(run=self.session.runs, time=self.now(), **fields))

    def log_aside(self, message: Pending) -> None:
        """Keep in the transcript a message of the person's that no node will take."""
        self.log(kind="aside", **message.logged())

    def audit(self, request: str, subject: str, outcome: str, actor: str, reference: str) -> None:
        row = (secrets.token_hex(8), self.now(), self.session_id)
        self.change().audit.append(AuditRow(*row, request, subject, outcome, actor, reference))

    def replace_session(self, *, keep_messages: bool = False) -> None:
        old = self.session
        if old.events and old.number > self.erased_through:
            self.change().ended.append(self._summary())
        self.record.start_session(self.now(), keep_messages=keep_messages)
        self.events = []

    def drop_downloads(self) -> None:
        """Give up the person's messages that wait for files, and erase what has come of those."""
        for download in self.record.arrivals.queue(from_staff=False):
            self.record.arrivals.drop_download(download)
            self.change().dropped_files += download.stored_ids

    def cut_off(self, number: int) -> None:
        """From now on, store nothing more of the sessions up to this one."""
        self.erased_through = max(self.erased_through, number)

    def erase_through(self, number: int) -> None:
        self.cut_off(number)
        self.change().erase_through = self.erased_through
        if number >= self.session.number:
            self.replace_session()

    async def save(self) -> None:
        """Wait until the owner has committed everything so far."""
        self.change()
        await self._committed()

    async def save_part(self, part: FilePart) -> None:
        """Wait until the owner has committed a part of a file."""
        async with self.services.saving:
            if part.session > self.erased_through:
                self.change_outbox().file_parts.append(part)
                await self._committed()

    async def _committed(self) -> None:
        if self._saves_ended:
            raise Waiting
        self._savers.append(saved := asyncio.get_running_loop().create_future())
        await saved

    def end_saves(self) -> None:
        """The owner is leaving, so whatever waits for a commit, now or later, stops there."""
        self._saves_ended = True
        for saved in self._savers:
            if not saved.done():
                saved.set_exception(Waiting())

    async def commit(self, due: float | None, *, release: bool = False) -> None:
        """Store the changes, waiting for as long as the database is away."""
        await self.shared.hold_changed()
        self.shared.write(self.changes, self.now())
        checkpoint, unsaved, savers = self.changes, self._unsaved, list(self._savers)
        self.changes = Checkpoint(self.id, checkpoint.epoch)
        self._unsaved, self.dirty = [], False
        checkpoint.release = release
        for number, group in groupby(unsaved, itemgetter(0)):
            _, positions, page = zip(*group, strict=True)
            checkpoint.events.append((number, positions[-1], body := write_page(page)))
            self._event_chars += len(body)
        new_files = self.new_files.copy()
        for id, (session, position, data) in new_files.items():
            if session > self.erased_through:
                checkpoint.file_parts += split(self.id, id, data, session, position)
        kept = due is not None or not self._is_empty()
        if kept and self._head:
            checkpoint.head, checkpoint.only_due = self._head._replace(due=due), True
        else:
            identity = self.person.value.identity
            checkpoint.head = self._head = self._make_head(due, identity) if kept else None
            self._listing.add_to(checkpoint, identity, unsaved)
            checkpoint.figures = self._tally.count(unsaved, self.now())
        await self.services.patiently(self.services.store.commit, checkpoint)
        for id in new_files:
            del self.new_files[id]
        await self.shared.let_go()
        for monitor in self.services.monitors:
            monitor.committed(self.id, [event for _, _, event in unsaved])
        for count, saved in enumerate(savers, 1):
            if not saved.done():
                saved.set_result(None)
            if count % WOKEN_AT_ONCE == 0:
                await asyncio.sleep(0)
        del self._savers[: len(savers)]

    def keep_parsed(self) -> None:
        """Leave the conversation in memory for its next owner, if it is just as it was stored."""
        if head := self._head:
            chars = len(head.record) + self._event_chars
            self.services.recent.keep(self.id, Parsed(head.record, self.record, self.events, chars))

    def _summary(self) -> SessionRow:
        s, address = self.session, self.record.address
        channel = address.channel if address else ""
        row = self.id, s.number, self.services.bot, channel, s.status, s.started, s.updated
        return SessionRow(*row, waits=waiting_for(self.record))

    def _is_empty(self) -> bool:
        return not (self.record.address or self.record.requests or self.session.events)

    def _make_head(self, due: float | None, identity: Identity | None) -> Head:
        record, session, row = self.record, self.session, self._summary()
        for_staff = record.staff_requests()
        return Head(
            self._listing.named(row, identity) if record.address and session.events else row,
            session.history_start,
            len(for_staff),
            due,
            RECORD.dump_json(record, exclude_defaults=True).decode(),
            person_id(record.address),
            write_queue(self.id, for_staff),
        )
