"""Gemini through google-genai, on the Developer API or Vertex.

The SDK converts every message to and from pydantic models several times, which costs more CPU
than the rest of a turn. So the body is written in wire form and handed over as `extra_body`, and
a whole reply is read from the raw response. The SDK still owns URLs, credentials and transport.
"""

import json
import logging
import os
import zlib
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing
from typing import Any, Self, cast

import aiohttp
from google import genai
from google.auth import exceptions as auth
from google.auth.credentials import Credentials
from google.genai import errors, types

from adapters.models.remote import BLANK, Rejected, RemoteModel, instruction_with_schema
from core.errors import ModelBlocked, ModelError, ModelMalformed, ModelUnavailable
from core.model import ModelReply, ModelRequest, ToolCall, Turn

Json = dict[str, Any]

PLACEHOLDER_SIGNATURE = "skip_thought_signature_validator"
_FILTERED = {
    "SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "MODEL_ARMOR", "ESCALATION",
    "LANGUAGE", "PUP_LIMITED_DISABLED", "IMAGE_SAFETY", "IMAGE_PROHIBITED_CONTENT",
    "IMAGE_RECITATION",
}  # fmt: skip
# The SDK insists on contents. `extra_body` replaces these.
_STAND_IN = types.Content()


class _Config(types.GenerateContentConfig):
    """One call's config. The SDK's handling of its own class costs more than the HTTP request."""

    def __contains__(self, key: object) -> bool:
        return False  # the same answer as pydantic's, which scans every field for each field

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        return self.__copy__()  # nothing else holds it, so the body need not be copied


class Gemini(RemoteModel):
    def __init__(
        self,
        model: str,
        *,
        setting: str = "BOTS_MODEL",
        timeout: float = 60,
        vertex: bool = False,
        credentials: Credentials | None = None,
    ) -> None:
        super().__init__("gemini", model, setting, timeout)
        self._backend = "vertex" if vertex else "developer"
        self._client: genai.Client | None = None
        self._options: Json = {"enterprise": vertex}
        key = "GOOGLE_API_KEY" if os.environ.get("GOOGLE_API_KEY") else "GEMINI_API_KEY"
        self.key_setting = f"{key}, and that the API is enabled for its project"
        if vertex and (project := os.environ.get("GOOGLE_CLOUD_PROJECT")):
            # Beside a custom base URL, the SDK ignores a project that it reads for itself.
            location = os.environ.get("GOOGLE_CLOUD_LOCATION") or "global"
            self._options |= {"project": project, "location": location, "credentials": credentials}
            self.key_setting = "GOOGLE_APPLICATION_CREDENTIALS and GOOGLE_CLOUD_PROJECT"
        # Below this level they quote replies and token exchanges.
        for name in ("google_genai", "google.auth"):
            logging.getLogger(name).setLevel(logging.WARNING)

    @property
    def _models(self) -> genai.models.AsyncModels:
        if self._client is None:
            # Without retry options the SDK resends after a dropped connection.
            once = types.HttpOptions(retry_options=types.HttpRetryOptions(attempts=1))
            self._client = genai.Client(**self._options, http_options=once)
        return self._client.aio.models

    async def close(self) -> None:
        client, self._client = self._client, None
        if client:
            await client.aio.aclose()
            client.close()

    async def _probe(self) -> None:
        await self._models.get(model=self.model)

    async def _generate(self, request: ModelRequest) -> ModelReply:
        body = _setup(request)
        origin = {"backend": self._backend, "model": self.model, "prefix": _digest(body)}
        body["contents"] = _contents(request.history, origin)
        config = _Config(
            http_options=types.HttpOptions(extra_body=body),
            automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
            automatic_continuation=False,
            should_return_http_response=request.on_text is None,
        )
        answer = _Answer(self.name)
        if request.on_text:
            await self._stream(config, answer, request.on_text)
        else:
            response = await self._models.generate_content(
                model=self.model, contents=_STAND_IN, config=config
            )
            assert response.sdk_http_response
            answer.add(json.loads(response.sdk_http_response.body or "{}"))
        return answer.reply(origin)

    async def _stream(
        self,
        config: _Config,
        answer: "_Answer",
        show: Callable[[str], None],
    ) -> None:
        stream = await self._models.generate_content_stream(
            model=self.model, contents=_STAND_IN, config=config
        )
        async with aclosing(cast(AsyncGenerator[types.GenerateContentResponse], stream)) as chunks:
            async for chunk in chunks:
                shown = answer.text
                answer.add(chunk.model_dump(mode="json", by_alias=True, exclude_none=True))
                if answer.text != shown:
                    show(answer.text)

    def _explain(self, error: Exception) -> ModelError | None:
        if isinstance(error, errors.APIError):
            return self._refused(error.code or 500, str(error.message))
        if isinstance(error, aiohttp.ClientError | OSError | auth.TransportError):
            return self._unreachable(error)
        if isinstance(error, auth.GoogleAuthError):
            if error.retryable:
                return ModelUnavailable(f"{self.name} could not refresh its credentials.")
            return Rejected(f"{self.name} has no valid credentials. Check {self.key_setting}.")
        return None


def _setup(request: ModelRequest) -> Json:
    """The body without its contents."""
    body: Json = {}
    instruction = request.instruction
    if request.tools:
        declarations = [
            {"name": tool.name, "description": tool.description}
            | (
                {"parametersJsonSchema": tool.parameters}
                if tool.parameters.get("properties")
                else {}
            )
            for tool in request.tools
        ]
        body["tools"] = [{"functionDeclarations": declarations}]
        if request.output_schema:
            # Not every model takes functions and a response schema together.
            instruction = instruction_with_schema(request)
    elif request.output_schema:
        body["generationConfig"] = {
            "responseMimeType": "application/json",
            "responseJsonSchema": request.output_schema,
        }
    if instruction:
        body["systemInstruction"] = {"parts": [{"text": instruction}]}
    return body


def _digest(value: Json, so_far: int = 0) -> int:
    return zlib.crc32(json.dumps(value, sort_keys=True).encode(), so_far)


def _contents(history: Sequence[Turn], origin: Json) -> list[Json]:
    """The history in wire form. `origin["prefix"]` is advanced over each turn.

    A signature is valid only for its issuer and after the prefix that it was issued for, and a
    bad one is refused for good. So a stored turn is replayed only if its origin is the present one.
    """
    contents: list[Json] = []
    for turn in history:
        if turn.role == "tool":
            calls = [
                part["functionCall"] for part in contents[-1]["parts"] if "functionCall" in part
            ]
            parts = [
                {"functionResponse": _identity(call) | {"response": result.response}}
                for call, result in zip(calls, turn.results, strict=True)
            ]
            content = {"role": "user", "parts": parts}
        elif turn.role != "model":
            content = {"role": "user", "parts": [{"text": turn.text or BLANK}]}
        elif isinstance(turn.raw, dict) and origin.items() <= turn.raw.items():
            content = turn.raw["content"]
        else:
            content = _unsigned(turn)
        origin["prefix"] = _digest(content, origin["prefix"])
        if turn.role == "model" and contents and contents[-1]["role"] == "model":
            # A call has to follow the user's turn, so the model's turns in a row become one.
            content = {"role": "model", "parts": contents.pop()["parts"] + content["parts"]}
        contents.append(content)
    return contents or [{"role": "user", "parts": [{"text": BLANK}]}]


def _identity(call: Json) -> Json:
    return {key: call[key] for key in ("id", "name") if key in call}


def _unsigned(turn: Turn) -> Json:
    parts: list[Json] = [{"functionCall": {"name": c.name, "args": c.args}} for c in turn.calls]
    if parts:
        parts[0]["thoughtSignature"] = PLACEHOLDER_SIGNATURE
    if turn.text or not parts:
        parts.insert(0, {"text": turn.text or BLANK})
    return {"role": "model", "parts": parts}


class _Answer:
    """Gathers a reply from its chunks. A whole response is one chunk."""

    def __init__(self, model: str) -> None:
        self.text = ""
        self._model = model
        self._parts: list[Json] = []
        self._usage: Json = {}
        self._finished = False

    def add(self, chunk: Json) -> None:
        if reason := chunk.get("promptFeedback", {}).get("blockReason"):
            raise ModelBlocked(f"{self._model} blocked the prompt ({reason}).")
        self._usage = chunk.get("usageMetadata", self._usage)
        candidate = (chunk.get("candidates") or [{}])[0]
        # The reason comes first: a filtered reply can still hold text.
        reason = candidate.get("finishReason")
        if reason in _FILTERED:
            raise ModelBlocked(f"{self._model} blocked its reply ({reason}).")
        if reason not in (None, "STOP"):
            raise ModelMalformed(f"{self._model} did not finish its reply ({reason}).")
        self._finished |= reason == "STOP"
        for part in candidate.get("content", {}).get("parts", ()):
            if not part.get("thought"):
                self.text += part.get("text", "")
            # Only bare text is joined, so that each signature stays on its own part.
            if self._parts and part.keys() == self._parts[-1].keys() == {"text"}:
                self._parts[-1]["text"] += part["text"]
            elif any(part.values()):
                self._parts.append(part)

    def reply(self, origin: Json) -> ModelReply:
        if not self._finished:
            raise ModelMalformed(f"{self._model} sent an empty or unfinished reply.")
        calls = [part["functionCall"] for part in self._parts if "functionCall" in part]
        used = self._usage.get
        return ModelReply(
            text=self.text,
            calls=[ToolCall(call["name"], dict(call.get("args") or {})) for call in calls],
            raw=origin | {"content": {"role": "model", "parts": self._parts}},
            input_tokens=used("promptTokenCount", 0),
            output_tokens=used("candidatesTokenCount", 0) + used("thoughtsTokenCount", 0),
        )
