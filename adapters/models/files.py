"""Reading a request's files for a provider, with a bound on the bytes that are held at once."""

import asyncio
import base64
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from dataclasses import replace

from core.attachments import Attachment, bytes_in_hand, with_data
from core.errors import FileGone
from core.history import quoted
from core.media_types import is_text
from core.model import HistoryEntry, ModelRequest
from core.model_files import WRONG_TYPE, label

MAX_BYTES_AT_ONCE = 32_000_000
"""For all of one model's calls. An SDK holds several copies of each byte while it sends them."""

_ENCODINGS = ["utf_8", "utf_16", "cp1252", "cp1251", "gb18030"]


class FileReader:
    def __init__(self, takes: Collection[str]) -> None:
        self._takes = takes
        self._held = 0
        self._waiting: list[tuple[int, asyncio.Event]] = []

    @asynccontextmanager
    async def reading(self, request: ModelRequest) -> AsyncIterator[ModelRequest]:
        """The request as a provider takes it: every file is named in its turn's text, those that
        remain attached have their bytes, and a tool's files follow it in a note."""
        if not any(turn.attachments or turn.left_out for turn in request.history):
            yield request
            return
        async with self._room(sum(file.size for file in request.attachments)):
            history: list[HistoryEntry] = []
            for turn in request.history:
                if turn.role == "tool" and (turn.attachments or turn.left_out):
                    history.append(replace(turn, attachments=(), left_out=()))
                    turn = replace(turn, role="note", text="The tools gave:", results=())
                history.append(await self._read(turn))
            yield replace(request, history=history)

    async def _read(self, turn: HistoryEntry) -> HistoryEntry:
        lines, attached = [turn.text, *turn.left_out], []
        for file in turn.attachments:
            try:
                if file.media_type in self._takes:
                    attached.append(with_data(file, await file.read()))
                    lines.append(label(file))
                elif is_text(file.media_type):
                    lines.append(await asyncio.to_thread(_as_text, file, await file.read()))
                else:
                    lines.append(label(file, WRONG_TYPE))
            except FileGone:
                lines.append(label(file, "it is no longer stored"))
        return replace(turn, text="\n".join(filter(None, lines)), attachments=attached, left_out=())

    @asynccontextmanager
    async def _room(self, size: int) -> AsyncIterator[None]:
        """First come, first served, so that small files cannot starve a large one."""
        place = min(size, MAX_BYTES_AT_ONCE), asyncio.Event()
        self._waiting.append(place)
        self._admit()
        try:
            await place[1].wait()
            yield
        finally:
            if place[1].is_set():
                self._held -= place[0]
            else:
                self._waiting.remove(place)
            self._admit()

    def _admit(self) -> None:
        while self._waiting and self._held + self._waiting[0][0] <= MAX_BYTES_AT_ONCE:
            size, turn = self._waiting.pop(0)
            self._held += size
            turn.set()


def _as_text(file: Attachment, data: bytes) -> str:
    import charset_normalizer

    readings = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS)
    text = max(readings, key=lambda one: "utf_8" in one.could_be_from_charset, default=None)
    return f"{label(file)}\n{quoted(str(text))}" if text else label(file, "it is not readable text")


def data_url(file: Attachment) -> str:
    return f"data:{file.media_type};base64,{base64.b64encode(bytes_in_hand(file)).decode()}"
