"""Speech to text by OpenAI's `audio/transcriptions`, or any server that imitates it."""

from typing import Any

from adapters.models.openai_compatible import OpenAICompatible
from adapters.models.openai_wire import raise_any_error
from adapters.models.transcribers.remote import RemoteTranscriber

_EXTENSIONS = {"mpeg": "mp3", "mp4": "m4a"}
"""Servers go by the file's name. Any other subtype is its own extension."""


class OpenAITranscriber(RemoteTranscriber):
    _server: OpenAICompatible

    async def _transcribe(self, audio: bytes, media_type: str, language: str) -> str:
        subtype = media_type.partition("/")[2].removeprefix("x-")
        name = f"recording.{_EXTENSIONS.get(subtype, subtype)}"
        hint: dict[str, Any] = {}
        # Other models take only `language`, which is an order: given the wrong one, they translate.
        code = language.partition("-")[0]
        if len(code) == 2 and self._server.model.startswith("gpt-transcribe"):
            hint = {"languages": [code]}
        reply = await self._server.client.audio.transcriptions.create(
            model=self._server.model, file=(name, audio, media_type), response_format="json", **hint
        )
        sent = reply.to_dict(warnings=False)
        raise_any_error(sent)
        words: str = sent["text"]
        return words
