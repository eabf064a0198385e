"""The SQLite store.

A file has one server, which holds a lock on a file beside it, so claims and rate limits live in
memory. Admins' commands open the file too, to read and to add inputs.
"""

import asyncio
import itertools
import logging
import os
import re
import sqlite3
import time
import uuid
import weakref
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from contextlib import AbstractAsyncContextManager, ExitStack, asynccontextmanager, nullcontext
from pathlib import Path
from typing import Any

import aiosqlite
from pydantic_core import to_json

from adapters.stores.base import SqlStore, fill_claims
from adapters.stores.batching import BadBatch
from adapters.stores.counting import Counts
from adapters.stores.migrating import Migrate, older_server
from adapters.stores.pacing import LocalPaces
from adapters.stores.sqlite_locks import server_lock, write_lock
from adapters.stores.statements import (
    WRITES,
    Write,
    fence,
    migrations,
    queries,
    released,
    rows_by_statement,
)
from core.errors import AlreadyServed, ConfigError, StoreError
from core.store import Checkpoint, Claim

log = logging.getLogger("bots.store")

APPLICATION_ID = int.from_bytes(b"bots")
MEMORY = ":memory:"
REMIND_SECONDS = 60
"""How often the log repeats that the file is damaged."""
_CHANGES = re.compile(r"\b(?:INSERT|REPLACE|UPDATE|DELETE)\b")


def _batch_view(sql: dict[str, str]) -> str:
    """A view that runs the write statement named in each row that is inserted into it.

    A whole batch is then one statement, and so one transaction. That takes one trip to the
    connection's thread instead of a dozen, and the thread works without the GIL throughout.
    """
    script = "PRAGMA temp_store = MEMORY; CREATE TEMP VIEW batch (name, row) AS SELECT 0, 0;"
    for name in WRITES:
        statement = re.sub(r"\$(\d+)", r"json_extract(new.row, '$[\1]')", sql[name])
        script += (
            f"CREATE TEMP TRIGGER batch_{name} INSTEAD OF INSERT ON batch "
            f"WHEN new.name = '{name}' BEGIN {statement}; END;"
        )
    return script


def _numbered(*arguments: Any) -> dict[str, Any]:
    """`$1` is a name to SQLite. `?1` would take a tuple, but Python 3.12.0 to 3.12.3 warn of it."""
    return {str(number): value for number, value in enumerate(arguments, 1)}


def _is_damage(error: Exception) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


class SqliteStore(SqlStore):
    def __init__(self, path: str, migrate: Migrate = "always") -> None:
        super().__init__()
        self.description = "memory" if path == MEMORY else f"SQLite, {path}"
        self._path = None if path == MEMORY else Path(path).expanduser().resolve()
        if self._path:
            self._uri = self._path.as_uri()
        else:  # a spare connection keeps the data for as long as this object, open or not
            self._uri = f"file:{uuid.uuid4()}?mode=memory&cache=shared"
            spare = sqlite3.connect(self._uri, uri=True, check_same_thread=False)
            weakref.finalize(self, spare.close)
        self._sql = queries("sqlite")
        self._changing = {name for name, sql in self._sql.items() if _CHANGES.search(sql)}
        self._migrates = migrate
        self.paces = LocalPaces()
        self._counts = Counts()
        self._wal: int | None = None
        self._remind_at = 0.0
        self._connection: aiosqlite.Connection | None = None
        self._lock = asyncio.Lock()  # coroutines share the connection's one transaction
        self._lock_file: int | None = None
        self._epochs: dict[str, int] = {}
        self._next_epoch = itertools.count(1)
        self._scrub_due = False

    @property
    def _db(self) -> aiosqlite.Connection:
        if self._connection is None:
            raise StoreError("The database is closed.")
        return self._connection

    async def _open(self) -> None:
        self._lock = asyncio.Lock()
        try:
            # Closing a descriptor drops this process's SQLite locks, so only open a new file.
            if self._path and not self._path.exists():
                os.close(os.open(self._path, os.O_CREAT | os.O_RDWR, 0o600))
            # When aiosqlite fails to connect, its thread can outlive the loop and print a trace.
            sqlite3.connect(self._uri, uri=True).close()
            self._connection = await aiosqlite.connect(
                self._uri, uri=True, isolation_level=None, timeout=5
            )
            await self._migrate()
            if not self.outdated:
                await self._db.executescript(_batch_view(self._sql))
                # Reading a table also makes the WAL file, which a restored backup lacks.
                [(_, mode)] = await self._db.execute_fetchall(
                    "SELECT (SELECT count(*) FROM sqlite_master), * FROM pragma_journal_mode"
                )
                if mode == "wal":
                    self._wal = os.open(f"{self._path}-wal", os.O_RDONLY)
        except (sqlite3.Error, OSError) as error:
            if _is_damage(error):
                raise ConfigError(self._damaged()) from error
            why = error.strerror if isinstance(error, OSError) else error
            raise ConfigError(
                f"The database {self._path} cannot be used: {why}. Set BOTS_DATABASE to a file "
                "that bots made, or to a new file in a folder that you can write to."
            ) from error

    async def _migrate(self) -> None:
        scripts = migrations("sqlite")
        version = await self._version(len(scripts))
        if self._migrates == "never" and version < len(scripts):
            self.outdated, self.empty = True, not version
            return
        with ExitStack() as stack:
            # A file has one server, so not even a new server may migrate it under an old one.
            if self._path and 0 < version < len(scripts):
                if (lock := server_lock(self._path)) is None:
                    raise older_server(self.description)
                stack.callback(os.close, lock)
            await self._prepare(version, scripts)

    async def _prepare(self, version: int, scripts: Sequence[str]) -> None:
        # Records and events come in rows of a kilobyte or two, which leave gaps in smaller pages.
        await self._db.executescript(
            "PRAGMA page_size = 8192; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; "
            "PRAGMA secure_delete = ON;"
        )
        if version == 0 and self._path:
            self._path.chmod(0o600)
        while version < len(scripts):
            try:
                await self._db.executescript(
                    f"BEGIN IMMEDIATE; {scripts[version]}; PRAGMA user_version = {version + 1}; "
                    f"PRAGMA application_id = {APPLICATION_ID}; COMMIT;"
                )
            except sqlite3.Error:
                await self._db.rollback()
                if await self._version(len(scripts)) == version:  # else another process did it
                    raise
            version = await self._version(len(scripts))

    async def _version(self, newest: int) -> int:
        [(application, version, tables)] = await self._db.execute_fetchall(
            "SELECT *, (SELECT count(*) FROM sqlite_master) "
            "FROM pragma_application_id, pragma_user_version"
        )
        if application != APPLICATION_ID and (application or version or tables):
            raise ConfigError(
                f"{self._path} is another program's database, so it was left alone. "
                "Set BOTS_DATABASE to a different path."
            )
        if version > newest:
            raise ConfigError(
                f"{self._path} was written by a newer release of bots (schema {version}; this one "
                f"knows {newest}). Upgrade bots, or restore a backup from before the upgrade."
            )
        return int(version)

    async def _close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            await connection.close()
        for descriptor in (self._wal, self._lock_file):
            if descriptor is not None:
                os.close(descriptor)
        self._wal = self._lock_file = None

    async def serve(self, on_input: Callable[[str], None]) -> None:
        if self._path and self._lock_file is None:
            self._lock_file = server_lock(self._path)
            if self._lock_file is None:
                raise AlreadyServed(
                    f"Another server is using {self._path}. Stop it, or set BOTS_DATABASE to "
                    "another file. For several servers on one database, use PostgreSQL."
                )
        async with self._lock:
            await self._scrub()  # the last server may have died between erasing and this

    def _writing(self) -> AbstractAsyncContextManager[None]:
        return nullcontext() if self._wal is None else write_lock(self._wal)

    async def _change(self, sql: str, *arguments: Any) -> Iterable[Sequence[Any]]:
        """Run a statement that may write or checkpoint."""
        async with self._writing():
            try:
                return await self._db.execute_fetchall(sql, _numbered(*arguments))
            except asyncio.CancelledError:
                await self._db.execute_fetchall("SELECT 1")  # the thread is still at work
                raise

    async def _fetch(self, name: str, *arguments: Any) -> Sequence[Sequence[Any]]:
        async with self._lock:
            try:
                if self._scrub_due:
                    await self._scrub()
                if name in self._changing:
                    return list(await self._change(self._sql[name], *arguments))
                rows = await self._db.execute_fetchall(self._sql[name], _numbered(*arguments))
            except (sqlite3.Error, OverflowError, UnicodeError) as error:
                raise await self._rolled_back(error) from error
        return list(rows)

    def _array(self, items: list[str]) -> str:
        return to_json(items).decode()

    async def _write(self, writes: Sequence[Write]) -> Sequence[Exception | None]:
        async with self._lock:
            outcomes, valid = fence(writes, self._epochs)
            try:
                statements = dict(rows_by_statement(valid))
                if parts := statements.pop("save_file_part", None):
                    await self._save_parts(parts)
                batch = [(name, *row) for name, rows in statements.items() for row in rows]
                await self._change(self._sql["write"], to_json(batch).decode())
            except StoreError:
                raise
            except Exception as error:
                raise await self._rolled_back(error) from error
            for conversation, epoch in released(valid):
                await self.release(conversation, epoch)
            checkpoints = (write for write in valid if isinstance(write, Checkpoint))
            if any(one.erase_through or one.purge or one.dropped_files for one in checkpoints):
                await self._scrub()
        return outcomes

    async def drop_file(self, conversation: str, id: str) -> None:
        """Here that is two statements, which only a batch can run."""
        await self._fetch("write", to_json([("drop_file", conversation, id)]).decode())
        self._scrub_due = True

    async def _save_parts(self, parts: Sequence[Sequence[Any]]) -> None:
        """JSON holds no bytes, so these commit ahead of the batch, which refers to them.

        If the batch is then lost, nothing reads them, and they go when their session does.
        """
        async with self._writing(), self._transaction("BEGIN IMMEDIATE"):
            rows = [_numbered(*part) for part in parts]
            await self._db.executemany(self._sql["save_file_part"], rows)

    @asynccontextmanager
    async def _transaction(self, begin: str) -> AsyncIterator[None]:
        try:
            # Cancelling this does not stop the statement, so it needs the rollback too.
            await self._db.execute_fetchall(begin)
            yield
            await self._db.commit()
        except BaseException:
            await self._db.rollback()
            raise

    async def _rolled_back(self, error: Exception) -> StoreError:
        if self._db.in_transaction:
            await self._db.rollback()
        if _is_damage(error):
            if self._lock_file is not None and time.monotonic() >= self._remind_at:
                self._remind_at = time.monotonic() + REMIND_SECONDS
                log.error("%s", self._damaged())  # the runtime logs no error's text
            return BadBatch(self._damaged())  # the rest of a batch may be on sound pages
        kind = StoreError if isinstance(error, sqlite3.OperationalError) else BadBatch
        return kind(f"SQLite failed with {getattr(error, 'sqlite_errorname', 'bad data')}.")

    def _damaged(self) -> str:
        return (
            f"{self._path} is damaged, or is not a database. Check BOTS_DATABASE. To restore it, "
            "stop the server, move the file and its -wal and -shm files to another folder, and "
            "copy your latest backup into its place. With no backup, the sqlite3 program's "
            ".recover command saves what can still be read."
        )

    async def verify(self) -> None:
        """Read every page and index. Raises `StoreError` if the file is damaged."""
        async with self._lock:
            try:
                [(verdict,)] = await self._db.execute_fetchall("PRAGMA main.integrity_check(1)")
            except sqlite3.Error as error:
                raise await self._rolled_back(error) from error
        if verdict != "ok":
            raise StoreError(self._damaged())

    async def scrub(self) -> bool:
        async with self._lock:
            await self._scrub()
        return not self._scrub_due

    async def _scrub(self) -> None:
        """Empty the WAL, where deleted text lingers. While a reader holds it, try again later."""
        try:
            await self._db.execute_fetchall("PRAGMA busy_timeout = 0")
            [(busy, *_)] = await self._change("PRAGMA wal_checkpoint(TRUNCATE)")
        except (sqlite3.Error, StoreError):
            busy = True
        finally:
            await self._db.execute_fetchall("PRAGMA busy_timeout = 5000")
        self._scrub_due = bool(busy)

    async def _claim(self, conversations: Sequence[str]) -> Sequence[Claim | None]:
        claims = {id: Claim(next(self._next_epoch)) for id in conversations}
        self._epochs.update((id, claim.epoch) for id, claim in claims.items())
        fill_claims(claims, await self._fetch("load", self._array(list(claims))))
        return [claims[id] for id in conversations]

    async def release(self, conversation: str, epoch: int) -> None:
        if self._epochs.get(conversation) == epoch:
            del self._epochs[conversation]

    async def leads(self, job: str) -> bool:
        return True

    async def count(self, key: str, at: float, seconds: float) -> int:
        return self._counts.add(key, at, seconds)

    @asynccontextmanager
    async def snapshot(self) -> AsyncIterator[Callable[[str], AsyncIterator[Sequence[Any]]]]:
        """Gives a function that reads a whole table, and all of them as of one moment."""

        async def rows(table: str) -> AsyncIterator[Sequence[Any]]:
            try:
                cursor = await self._db.execute(f"SELECT * FROM {table}")
                while chunk := await cursor.fetchmany(4 if table == "files" else 1000):
                    for row in chunk:
                        yield row
            except sqlite3.Error as error:
                raise await self._rolled_back(error) from error

        async with self._lock, self._transaction("BEGIN"):
            yield rows

    async def backup(self, destination: Path) -> None:
        """Write a consistent copy to a new file, while a server may be writing."""
        os.close(os.open(destination, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
        async with self._lock:
            try:
                await self._db.execute_fetchall("VACUUM INTO ?", (str(destination),))
            except sqlite3.Error as error:
                destination.unlink()
                raise await self._rolled_back(error) from error
