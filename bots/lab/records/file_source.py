"""A records file, reloaded when it changes. Run as a module, it is the process that reads one."""

import asyncio
import io
import logging
import pickle
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple

from bots import ConfigError
from bots.lab.records.files import read_file
from bots.lab.records.patients import Alert, BadRecords, Patient, Records
from bots.lab.settings import LabSettings

SAMPLE = Path(__file__).parents[1] / "sample.csv"
POLL = 1.0  # seconds; a change is read once the file has looked the same twice
HOLD = 300.0  # seconds for which a file that looks cut short must stay as it is
_SMALL = 100_000  # bytes that a thread reads without anyone noticing

log = logging.getLogger("bots.lab")


class _Version(NamedTuple):
    modified: float = 0
    size: int = 0
    inode: int = 0
    changed: int = 0  # moves with permissions too, and when a copy keeps the old date


class FileSource:
    """Look-ups always see one whole, good version of the file."""

    needs_birth = False

    def __init__(self, path: Path, settings: LabSettings) -> None:
        self._path = path
        self._settings = settings
        self._records: Records
        self._in_use = _Version()

    @asynccontextmanager
    async def open(self, alert: Alert) -> AsyncIterator[str]:
        self._in_use = await asyncio.to_thread(self._version)
        try:
            self._records = await self._read(self._in_use)
        except BadRecords as error:
            raise ConfigError(f"BOTS_LAB_RECORDS, {self._path}: {error}") from None
        counts = {"patient": len(self._records), "open order": self._records.open_orders}
        summary = ", ".join(f"{n:,} {what}{'' if n == 1 else 's'}" for what, n in counts.items())
        if self._path == SAMPLE:
            yield f"Sample records: {summary}. Set BOTS_LAB_RECORDS to use your own."
            return
        watcher = asyncio.create_task(self._watch(alert))
        try:
            yield f"{self._path}: {summary}. {self._problems()}".strip()
        finally:
            watcher.cancel()
            await asyncio.wait([watcher])

    async def candidates(self, name: str, phone: str, born: date | None = None) -> list[Patient]:
        return self._records.with_phone_like(phone)

    async def patient(self, key: str) -> Patient | None:
        return self._records.get(key)

    async def _watch(self, alert: Alert) -> None:
        async def tell(text: str) -> None:
            try:
                await alert(f"Lab records, {self._path.name}: {text}")
            except Exception as error:  # the file must be watched even so
                log.error("An alert about the records was lost: %s", type(error).__name__)

        seen = tried = self._in_use
        stale = None  # the version that staff know to be stale
        held_until = None
        failing = False
        while True:
            await asyncio.sleep(POLL)
            before, seen = seen, await asyncio.to_thread(self._version)
            waited = held_until is not None and time.monotonic() >= held_until
            if seen == before and (seen != tried or waited):
                trusted, tried, held_until = seen == tried, seen, None
                rejected = len(self._records.report.rejected)
                try:
                    await self._reload(seen, trusted)
                except BadRecords as error:
                    if isinstance(error, _CutShort):
                        held_until = time.monotonic() + HOLD
                    failing = True
                    await tell(f"{error.cause} The last good records are still in use.")
                    continue
                if self._in_use == seen and failing:
                    failing = False
                    await tell(f"The file is in use again. {self._problems()}".strip())
                elif len(self._records.report.rejected) > rejected:
                    await tell(self._problems())
            age = time.time() - self._in_use.modified
            if age > self._settings.stale_after and stale != self._in_use:
                stale = self._in_use
                await tell(f"The records are stale, {age / 3600:,.1f} hours old. Check the export.")

    async def _reload(self, version: _Version, trusted: bool) -> None:
        fresh = await self._read(version)
        if await asyncio.to_thread(self._version) != version:
            return  # still being written; the watcher will see that as another change
        new, old = fresh.report, self._records.report
        if len(new.rejected) > max(new.rows / 2, 2 * len(old.rejected)):
            raise BadRecords("Most rows were rejected. Run `bots lab check` on the file.")
        lost_ending = new.ends_mid_line and not old.ends_mid_line
        shrunk = new.rows < old.rows / 2 and old.rows - new.rows > 10
        if not trusted and (shrunk or (lost_ending and version.size < self._in_use.size)):
            raise _CutShort(
                f"The file looks half written, with {new.rows:,} rows after {old.rows:,}. "
                f"It will be used if it stays as it is for {HOLD / 60:g} minutes."
            )
        self._records, self._in_use = fresh, version
        log.info("Reloaded the records: %d patients", len(fresh))

    async def _read(self, version: _Version) -> Records:
        """Most files get a process of their own.

        A thread would hold the GIL against every chat, and the workbook parser is native code
        that a damaged file can crash.
        """
        if version.size < _SMALL and self._path.suffix.lower() != ".xlsx":
            result = await asyncio.to_thread(_attempt, self._path, self._settings)
        else:
            result = await _attempt_apart(self._path, self._settings)
        if isinstance(result, BadRecords):
            raise result
        return result

    def _version(self) -> _Version:
        try:
            about = self._path.stat()
        except OSError:
            return _Version()
        return _Version(about.st_mtime, about.st_size, about.st_ino, about.st_ctime_ns)

    def _problems(self) -> str:
        report = self._records.report
        counts = {"Rejected rows": len(report.rejected), "Warnings": len(report.warnings)}
        found = "".join(f"{label}: {count:,}. " for label, count in counts.items() if count)
        return found and f"{found}`bots lab check` lists them."


class _CutShort(BadRecords):
    """The file parses, but so would one whose writer had stopped early."""


def _attempt(path: Path, settings: LabSettings) -> Records | BadRecords:
    try:
        return read_file(path, settings)
    except BadRecords as error:
        return error
    except Exception as error:  # whatever a file does to a parser, the last good one stays
        return BadRecords(f"Reading failed with {type(error).__name__}. Run `bots lab check`.")


async def _attempt_apart(path: Path, settings: LabSettings) -> Records | BadRecords:
    pipe = asyncio.subprocess.PIPE
    reader = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__),
        stdin=pipe,
        stdout=pipe,
        stderr=asyncio.subprocess.DEVNULL,
    )
    try:
        output, _ = await reader.communicate(pickle.dumps((path, settings)))
    finally:
        with suppress(ProcessLookupError):
            reader.kill()
        await reader.wait()
    if reader.returncode:
        return BadRecords("The reading process died, perhaps for lack of memory.")
    result: Records | BadRecords = await asyncio.to_thread(pickle.load, _Yielding(output))
    return result


class _Yielding(io.BytesIO):
    """Runs Python code between a pickle's frames, which lets the event loop take the GIL."""

    def read(self, size: int | None = -1, /) -> bytes:
        return super().read(size)


if __name__ == "__main__":
    pickle.dump(_attempt(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
