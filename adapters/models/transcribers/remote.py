"""What the transcribers behind HTTP have in common."""

import io
import logging
import wave
from typing import Any

from adapters.models.remote import RemoteModel
from core.errors import (
    ConfigError,
    FileRefused,
    ModelError,
    ModelMalformed,
    ModelOverflow,
    ModelUnavailable,
    ModelUnpaid,
    RecordingTooLong,
    RecordingUnreadable,
)
from core.transcriber import Transcriber

log = logging.getLogger("bots.models")


class RemoteTranscriber(Transcriber):
    """It borrows a model's connection, time limit and reading of failures."""

    def __init__(self, server: RemoteModel[Any]) -> None:
        self.name = server.name
        self._server = server

    async def _transcribe(self, audio: bytes, media_type: str, language: str) -> str:
        raise NotImplementedError

    async def transcribe(self, audio: bytes, media_type: str, language: str) -> str:
        try:
            async with self._server.attempt(files=True):
                return (await self._transcribe(audio, media_type, language)).strip()
        except ModelOverflow:
            raise RecordingTooLong(f"The recording is too long for {self.name}.") from None
        except FileRefused as error:
            raise RecordingUnreadable(str(error)) from None

    async def probe(self) -> None:
        """Transcribes silence, since a look-up would not tell whether the model takes sound."""
        try:
            async with self._server.attempt(probing=True, files=True):
                await self._transcribe(_silence(), "audio/x-wav", "")
        except (ModelUnavailable, ModelUnpaid, ModelMalformed) as error:
            log.warning("%s It is not known whether it can transcribe.", error)
        except FileRefused as error:
            fix = "Set BOTS_TRANSCRIBER to a model that takes sound."
            raise ConfigError(f"{str(error).rstrip('.')}. {fix}") from None
        except ModelError as error:
            raise ConfigError(str(error)) from None

    async def close(self) -> None:
        await self._server.close()


def _silence() -> bytes:
    """Half a second of it."""
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((1, 2, 16_000, 0, "NONE", ""))
        sound.writeframes(bytes(16_000))
    return file.getvalue()
