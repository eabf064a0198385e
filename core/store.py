"""The contract between the runtime and a database. Bodies are JSON that the store never reads."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from core.digest import digest
from core.inputs import INPUT, Input
from core.pacing import Paces
from core.search import Search


class InboxRow(NamedTuple):
    key: str
    """A hash that identifies the input. It outlives the row, so a repeat is always known."""
    conversation: str
    at: float
    body: str


def inbox_row(conversation: str, input: Input, at: float, key: str = "") -> InboxRow:
    """An input as it is stored. Without a key, it counts as new however often it is given."""
    hashed = digest(conversation[:4], key) if key else secrets.token_hex(16)
    return InboxRow(hashed, conversation, at, INPUT.dump_json(input).decode())


class SharedRow(NamedTuple):
    """Something that is kept apart from any one conversation."""

    id: str
    prefix: str
    """Its bot's."""
    person: str
    """If set, retention spares the row only while that person has a conversation."""
    updated: float = 0.0
    body: str | None = None
    """None for a row that does not exist, or should not."""

    @classmethod
    def named(cls, prefix: str, kind: str, name: str = "") -> "SharedRow":
        # Ids are claimed as conversations are, and so must not begin with a bot's prefix.
        return cls(f"{kind}:{digest(prefix, name, size=10)}", prefix, name)


class SessionRow(NamedTuple):
    conversation: str
    number: int
    bot: str
    channel: str
    status: str
    started: float
    updated: float
    account: str = ""
    alias: str = ""
    """What the person's platform calls them."""
    name: str = ""
    reference: str = ""
    """With `name`, who the bot has established that they are."""
    waits: str = "nothing"
    """A `Wait`. It is empty in a row that release 1.0.0 was the last to write."""
    failed: bool = False
    """A run in it has failed. The store reads this from the session's labels."""


class Head(NamedTuple):
    """A conversation's own row."""

    session: SessionRow
    window_start: int
    """A claim loads the pages that reach this position or beyond."""
    requests: int
    """How many cards are open for staff."""
    due: float | None
    """When it next needs an owner."""
    record: str
    person: str = ""
    queue: str = ""
    """Those cards, in brief."""


class AuditRow(NamedTuple):
    """Holds no names and no message text, so it may outlive the transcript."""

    id: str
    at: float
    session: str
    request: str
    subject: str
    """The tool, or else the kind of request or order."""
    outcome: str
    actor: str
    reference: str


class FilePart(NamedTuple):
    conversation: str
    id: str
    number: int
    session: int
    position: int
    """That of the session's next event when it was stored, so that it is purged with its run."""
    data: bytes


class StoredFile(NamedTuple):
    id: str
    session: int
    size: int


class FigureRow(NamedTuple):
    """Something to count. It says nothing of whose conversation it was in."""

    at: int
    id: int
    bot: str
    channel: str
    what: str
    subject: str
    """The step at which someone gave up, or the tool that was to be approved."""
    outcome: str
    actor: str
    amount: int
    """How many, or for an approval the seconds that it waited."""


@dataclass(slots=True)
class Claim:
    """The right to change one conversation, and all that is needed to do so."""

    epoch: int
    record: str | None = None
    inputs: list[InboxRow] = field(default_factory=list)
    events: list[str] = field(default_factory=list)
    outbox: list[str] = field(default_factory=list)
    letter_ids: list[int] = field(default_factory=list)
    """Those of `outbox`, for when a body cannot be read."""
    person: str = ""
    shared: dict[str, str] = field(default_factory=dict)
    """By id, the bodies of that person's shared rows and of the bot's."""


@dataclass(slots=True)
class Checkpoint:
    """Changes that are committed together or not at all. Committing one twice is harmless."""

    conversation: str
    epoch: int
    head: Head | None = None
    """None removes the conversation's row."""
    only_due: bool = False
    """The head differs from the stored one in `due` at most."""
    consumed: list[str] = field(default_factory=list)
    events: list[tuple[int, int, str]] = field(default_factory=list)
    """Pages of events: the session's number, the last event's position, and the body."""
    ended: list[SessionRow] = field(default_factory=list)
    outbox: dict[int, str | None] = field(default_factory=dict)
    """Rows to write, and as None those to remove."""
    links: list[tuple[str, int, str]] = field(default_factory=list)
    """Key, session number and body of each posted card or staff message."""
    audit: list[AuditRow] = field(default_factory=list)
    file_parts: list[FilePart] = field(default_factory=list)
    dropped_files: list[str] = field(default_factory=list)
    erase_through: int = 0
    """Remove all that is kept of the sessions up to this number, beyond recovery."""
    purge: tuple[int, int] | None = None
    """A session's number and a position. Its files and pages from before that are removed."""
    unlinked: list[str] = field(default_factory=list)
    labels: list[str] | None = None
    """If set, all that the conversation can be looked up by from now on."""
    session_labels: list[tuple[int, str]] = field(default_factory=list)
    """Labels to add, each after its session's number. A purge first removes a session's words."""
    figures: list[FigureRow] = field(default_factory=list)
    shared: list[tuple[SharedRow, int]] = field(default_factory=list)
    """Rows to write, each with the epoch under which it is held."""
    release: bool = False

    @property
    def claims(self) -> list[tuple[str, int]]:
        """The id and epoch of each claim that must still stand."""
        return [(self.conversation, self.epoch), *((row.id, epoch) for row, epoch in self.shared)]


class Store(Protocol):
    """Any method may raise `StoreError`."""

    shared: bool
    """Several servers can use it at once. If not, `serve` raises `AlreadyServed` for a second."""
    paces: Paces
    """How much of each rate limit is used, by all servers."""

    async def serve(self, on_input: Callable[[str], None]) -> None:
        """Become able to claim. `on_input` hears, if the store can tell, of others' inputs."""

    async def receive(self, rows: Sequence[InboxRow]) -> None:
        """Commit the inputs whose keys have not been seen, in order."""

    async def claim(self, conversation: str) -> Claim | None:
        """Take a conversation, new or old. None while another live server has it."""

    async def inputs(self, conversation: str) -> list[InboxRow]: ...

    async def commit(self, checkpoint: Checkpoint) -> None:
        """Raises `Fenced` unless the checkpoint's epoch is that of the conversation's claim."""

    async def release(self, conversation: str, epoch: int) -> None:
        """Give up a claim and change nothing."""

    async def due(self, prefix: str, now: float, limit: int) -> list[tuple[str, bool]]:
        """Conversations that need an owner and have none elsewhere, and whether each has input."""

    async def record(self, conversation: str) -> str | None: ...

    async def linked(self, key: str) -> tuple[str, str] | None:
        """The conversation and body of a link."""

    async def links(self, conversation: str, through: int) -> list[str]: ...

    async def put_file_part(self, part: FilePart, key: str) -> None:
        """For an upload, ahead of the input with this key. If that is a repeat, nothing is kept."""

    async def stray_files(self) -> set[tuple[str, str]]:
        """The conversation and id of each upload whose conversation has not begun."""

    async def drop_file(self, conversation: str, id: str) -> None: ...

    async def files_of(self, conversation: str) -> list[StoredFile]:
        """Oldest first."""

    async def file_part(self, conversation: str, id: str, number: int) -> bytes | None: ...

    async def stale(self, prefix: str, before: float) -> list[tuple[str, int]]:
        """Each conversation with sessions idle since `before`, and the last such one's number.

        That is 0 for one that has none, but whose current session began before then.
        """

    async def forget_keys(self, before: float) -> None: ...

    async def leads(self, job: str) -> bool:
        """Whether this server is the only one doing `job`."""

    async def count(self, key: str, at: float, seconds: float) -> int:
        """Add one to a count that all servers share, and that starts again after `seconds`."""

    # What conversations share

    async def shared_rows(self, ids: Sequence[str]) -> dict[str, str]:
        """The bodies of those that exist."""

    async def hold(self, id: str) -> tuple[int, str | None]:
        """Take a shared row, once nobody else holds it. Gives an epoch and the body."""

    async def let_go(self, id: str, epoch: int) -> None: ...

    async def put_shared(self, row: SharedRow) -> None:
        """Write a row that nobody holds, since its last writer may win."""

    async def forget_people(self, prefix: str, before: float) -> None:
        """Remove the rows, unchanged since then, of people who have no conversation left."""

    async def conversations_of(self, person: str) -> list[tuple[str, str]]:
        """The id and record of each, with any bot, the most recently active first."""

    async def labelled(self, prefix: str, label: str, limit: int) -> list[tuple[str, str]]:
        """The id and record of the bot's conversations that have this label."""

    async def prefixes(self) -> list[str]:
        """Those of all the bots that have conversations here."""

    async def current_session(self, conversation: str) -> SessionRow | None: ...

    # What reports read

    async def sessions(
        self, status: str, stuck_before: float, limit: int, offset: int = 0
    ) -> list[SessionRow]:
        """Newest first. `status` may be a wait, "" for all, or "stuck": overdue since that time."""

    async def search(
        self, search: Search, status: str, limit: int, offset: int = 0
    ) -> list[SessionRow]:
        """Newest first. `status` may be a wait, or "" for all."""

    async def sessions_of(self, conversation: str) -> list[SessionRow]:
        """Oldest first."""

    async def session(self, conversation: str, number: int) -> SessionRow | None: ...

    async def events(self, conversation: str, number: int, start: int = 0) -> list[str]:
        """A session's pages that reach the position `start` or beyond."""

    async def asking(self, prefix: str = "") -> list[tuple[str, str, str]]:
        """Each conversation with a card open for staff: its id, its queue, or else its record."""

    async def totals(self, bot: str, start: int, end: int) -> list[tuple[int, str, str, int]]:
        """All figures but approvals, by quarter of an hour: its start, what, subject and sum."""

    async def approvals(self, bot: str, start: int, end: int) -> list[FigureRow]: ...

    async def records(self, prefix: str, after: str, limit: int) -> list[tuple[str, str]]:
        """The id and record of conversations with an unfinished run, in order of id."""

    async def audit(self, since: float = 0) -> list[AuditRow]: ...
