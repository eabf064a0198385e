"""What the two stores share: every plain query, including those that admins' tools make."""

import asyncio
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Self
from weakref import WeakValueDictionary

from adapters.stores.batching import Batcher
from adapters.stores.statements import Write
from core.pacing import Paces
from core.search import MAX_WORDS, Search
from core.store import (
    AuditRow,
    Checkpoint,
    Claim,
    FigureRow,
    FilePart,
    InboxRow,
    SessionRow,
    SharedRow,
    StoredFile,
)

HOLD_POLL_SECONDS = 0.02
_LAST_CHARACTER = chr(sys.maxunicode)
_NO_MATCH = "z"
"""No label and no id begins with this."""


class Depths(NamedTuple):
    inbox: int
    outbox: int
    requests: int


class SqlStore(ABC):
    """A `Store`. Open it with `async with`."""

    description: str
    """Where the data is, without any password."""
    paces: Paces
    shared = False
    outdated = False
    """It has an older schema, and was opened without migrating."""
    empty = False
    """It has no tables, because it is new and was opened without migrating."""

    def __init__(self) -> None:
        self._writes: Batcher[Write, None] = Batcher(self._write)
        self._claims: Batcher[str, Claim | None] = Batcher(self._claim)
        self._reads: Batcher[Sequence[str], dict[str, str]] = Batcher(self._read_shared)

    async def __aenter__(self) -> Self:
        # A claim keeps other servers from a shared row, and these keep this server's tasks apart.
        self._row_locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._held: dict[str, asyncio.Lock] = {}
        try:
            await self._open()
        except BaseException:
            await self._close()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        try:
            await self._reads.drain()
            await self._claims.drain()
            await self._writes.drain()
        finally:
            await self._close()

    @abstractmethod
    async def _open(self) -> None:
        """Connect and migrate. Raises `ConfigError` for a newer or a foreign database."""

    @abstractmethod
    async def _close(self) -> None: ...

    @abstractmethod
    async def _fetch(self, name: str, *arguments: Any) -> Sequence[Sequence[Any]]:
        """Run one named statement by itself."""

    @abstractmethod
    def _array(self, items: list[str]) -> object:
        """A list, as this database takes one for an argument."""

    @abstractmethod
    async def _write(self, writes: Sequence[Write]) -> Sequence[Exception | None]:
        """Commit a batch in one transaction, leaving out the checkpoints that are fenced."""

    @abstractmethod
    async def _claim(self, conversations: Sequence[str]) -> Sequence[Claim | None]: ...

    @abstractmethod
    async def serve(self, on_input: Callable[[str], None]) -> None: ...

    @abstractmethod
    async def release(self, conversation: str, epoch: int) -> None: ...

    @abstractmethod
    async def leads(self, job: str) -> bool: ...

    @abstractmethod
    async def count(self, key: str, at: float, seconds: float) -> int: ...

    async def scrub(self) -> bool:
        """Clear erased text out of any log that we control. False if a reader is in the way."""
        return True

    async def receive(self, rows: Sequence[InboxRow]) -> None:
        await self._writes.submit(rows)

    async def commit(self, checkpoint: Checkpoint) -> None:
        await self._writes.submit(checkpoint)

    async def claim(self, conversation: str) -> Claim | None:
        return await self._claims.submit(conversation)

    async def inputs(self, conversation: str) -> list[InboxRow]:
        return [InboxRow(*row) for row in await self._fetch("inputs", conversation)]

    async def due(self, prefix: str, now: float, limit: int) -> list[tuple[str, bool]]:
        return [(id, bool(mail)) for id, mail in await self._fetch("due", prefix, now, limit)]

    async def record(self, conversation: str) -> str | None:
        rows = await self._fetch("record", conversation)
        return rows[0][0] if rows else None

    async def linked(self, key: str) -> tuple[str, str] | None:
        rows = await self._fetch("linked", key)
        return (rows[0][0], rows[0][1]) if rows else None

    async def links(self, conversation: str, through: int) -> list[str]:
        return [row[0] for row in await self._fetch("links", conversation, through)]

    async def put_file_part(self, part: FilePart, key: str) -> None:
        await self._fetch("upload_file_part", *part, key)

    async def stray_files(self) -> set[tuple[str, str]]:
        return {(conversation, id) for conversation, id in await self._fetch("stray_files")}

    async def drop_file(self, conversation: str, id: str) -> None:
        await self._fetch("drop_file", conversation, id)

    async def files_of(self, conversation: str) -> list[StoredFile]:
        return [StoredFile(*row) for row in await self._fetch("files_of", conversation)]

    async def file_part(self, conversation: str, id: str, number: int) -> bytes | None:
        rows = await self._fetch("file_part", conversation, id, number)
        return rows[0][0] if rows else None

    async def stale(self, prefix: str, before: float) -> list[tuple[str, int]]:
        return [(id, number) for id, number in await self._fetch("stale", prefix, before)]

    async def forget_keys(self, before: float) -> None:
        await self._fetch("forget_keys", before)

    async def shared_rows(self, ids: Sequence[str]) -> dict[str, str]:
        return await self._reads.submit(ids) if ids else {}

    async def _read_shared(self, asked: Sequence[Sequence[str]]) -> list[dict[str, str]]:
        wanted = list({id for ids in asked for id in ids})
        found = {row[0]: row[1] for row in await self._fetch("shared_rows", self._array(wanted))}
        return [{id: found[id] for id in ids if id in found} for ids in asked]

    async def hold(self, id: str) -> tuple[int, str | None]:
        lock = self._row_locks.setdefault(id, asyncio.Lock())
        await lock.acquire()
        try:
            while not (claim := await self.claim(id)):
                await asyncio.sleep(HOLD_POLL_SECONDS)
        except BaseException:
            lock.release()
            raise
        self._held[id] = lock
        return claim.epoch, claim.shared.get(id)

    async def let_go(self, id: str, epoch: int) -> None:
        await self.release(id, epoch)
        self._held.pop(id).release()

    async def put_shared(self, row: SharedRow) -> None:
        await self._fetch("save_shared", *row)

    async def forget_people(self, prefix: str, before: float) -> None:
        await self._fetch("forget_people", prefix, before)

    async def conversations_of(self, person: str) -> list[tuple[str, str]]:
        return [(id, record) for id, record in await self._fetch("conversations_of", person)]

    async def labelled(self, prefix: str, label: str, limit: int) -> list[tuple[str, str]]:
        return [(id, record) for id, record in await self._fetch("labelled", prefix, label, limit)]

    async def prefixes(self) -> list[str]:
        found: list[str] = []
        # Ids are hexadecimal, so each look-up jumps past all those of the last bot.
        while rows := await self._fetch("next_id", f"{found[-1]}z" if found else ""):
            found.append(rows[0][0][:4])
        return found

    async def current_session(self, conversation: str) -> SessionRow | None:
        rows = await self._fetch("current_session", conversation)
        return SessionRow(*rows[0]) if rows else None

    async def sessions(
        self, status: str, stuck_before: float, limit: int, offset: int = 0
    ) -> list[SessionRow]:
        if status != "stuck":
            return await self._sessions("sessions", status, limit, offset)
        stuck = await self._sessions("stuck_sessions", stuck_before, limit, offset)
        if self.outdated:
            return stuck
        return [await self.session(row.conversation, row.number) or row for row in stuck]

    async def search(
        self, search: Search, status: str, limit: int, offset: int = 0
    ) -> list[SessionRow]:
        words = search.words or [_NO_MATCH]
        words = words + words[:1] * (MAX_WORDS - len(words))
        common = status, limit, offset, _LAST_CHARACTER, search.account
        # The index is slow for a word that nearly all sessions have, but the newest fill a page.
        if not search.conversation:
            newest = await self._sessions("search_newest", *common, *words)
            if len(newest) == limit:
                return newest
        id = search.conversation or _NO_MATCH, search.number
        return await self._sessions("search", *common, *id, *words)

    async def sessions_of(self, conversation: str) -> list[SessionRow]:
        return await self._sessions("sessions_of", conversation)

    async def _sessions(self, name: str, *arguments: Any) -> list[SessionRow]:
        return [SessionRow(*row) for row in await self._fetch(name, *arguments)]

    async def session(self, conversation: str, number: int) -> SessionRow | None:
        rows = await self._fetch("session", conversation, number)
        return SessionRow(*rows[0]) if rows else None

    async def events(self, conversation: str, number: int, start: int = 0) -> list[str]:
        return [row[0] for row in await self._fetch("events", conversation, number, start)]

    async def asking(self, prefix: str = "") -> list[tuple[str, str, str]]:
        return [(id, queue, record) for id, queue, record in await self._fetch("asking", prefix)]

    async def totals(self, bot: str, start: int, end: int) -> list[tuple[int, str, str, int]]:
        rows = await self._fetch("totals", bot, start, end)
        return [(at, what, subject, total) for at, what, subject, total in rows]

    async def approvals(self, bot: str, start: int, end: int) -> list[FigureRow]:
        return [FigureRow(*row) for row in await self._fetch("approvals", bot, start, end)]

    async def records(self, prefix: str, after: str, limit: int) -> list[tuple[str, str]]:
        return [(id, record) for id, record in await self._fetch("records", prefix, after, limit)]

    async def audit(self, since: float = 0) -> list[AuditRow]:
        return [AuditRow(*row) for row in await self._fetch("audit_trail", since)]

    async def depths(self) -> Depths:
        return Depths(*(await self._fetch("depths"))[0])


def fill_claims(claims: dict[str, Claim], rows: Sequence[Sequence[Any]]) -> None:
    """Sort the rows of the `load` statement into their claims."""
    for id, part, number, body, key, at in sorted(rows, key=lambda row: row[2]):
        claim = claims[id]
        if part == "event":
            claim.events.append(body)
        elif part == "input":
            claim.inputs.append(InboxRow(key, id, at, body))
        elif part == "letter":
            claim.outbox.append(body)
            claim.letter_ids.append(number)
        elif part == "shared":
            claim.shared[key] = body
        else:
            claim.record, claim.person = body, key
