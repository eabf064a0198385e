"""A claimed conversation: the parts that hold state while it has an owner."""

import asyncio
from collections.abc import Callable

from core.arrivals import Download
from core.conversation.journal import Journal
from core.conversation.kind import Kinds, RequestKind
from core.conversation.outbox import Outbox
from core.conversation.services import Services
from core.conversation.worker import Worker
from core.request import Request
from core.session import Session
from core.store import Claim

Timer = tuple[float, Callable[[], None]]
"""When something is due, and what to do then."""


class Conversation:
    """The other files of this package are functions that act on one of these."""

    def __init__(
        self, id: str, claim: Claim, services: Services, wake: asyncio.Event, kinds: Kinds
    ) -> None:
        self.journal = Journal(id, claim, services, wake)
        """The record and its events, and what has yet to be committed."""
        self.outbox = Outbox(self.journal, claim.outbox, kinds)
        """The letters that have yet to be sent."""
        self.worker = Worker(self.journal)
        """The task that runs the workflow."""
        self.fetching: dict[Download, asyncio.Task[None]] = {}
        """The tasks that fetch messages' files."""
        self.services = services
        self.policy = services.policy
        self.record = self.journal.record
        self.now = self.journal.now
        self.text = self.journal.text
        self._kinds = kinds

    @property
    def session(self) -> Session:
        return self.record.session

    def kind_of(self, request: Request) -> RequestKind:
        return self._kinds[request.kind]

    def open_requests(self) -> list[tuple[RequestKind, Request]]:
        return [(self.kind_of(request), request) for request in self.record.open_requests()]
