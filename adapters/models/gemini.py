"""Gemini through google-genai, on the Developer API or Vertex."""

import base64
import copy
import json
import logging
import os
import zlib
from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing
from typing import Any, cast

import aiohttp
from google import genai
from google.auth import exceptions as auth
from google.auth.credentials import Credentials
from google.genai import errors, types
from pydantic import BaseModel, ValidationError

from adapters.models.gemini_schemas import Aliases, with_lone_references
from adapters.models.refusals import Refusal
from adapters.models.remote import (
    BLANK,
    PLACEHOLDER_SIGNATURE,
    BadCredentials,
    RemoteModel,
    instruction_with_schema,
)
from core.attachments import Attachment, bytes_in_hand
from core.errors import ModelBlocked, ModelError, ModelMalformed, ModelUnavailable
from core.model import HistoryEntry, ModelReply, ModelRequest, ToolCall

log = logging.getLogger("bots.models")

Json = dict[str, Any]

_FILTERED = {
    "SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "MODEL_ARMOR", "ESCALATION",
    "LANGUAGE", "PUP_LIMITED_DISABLED", "IMAGE_SAFETY", "IMAGE_PROHIBITED_CONTENT",
    "IMAGE_RECITATION",
}  # fmt: skip


class Gemini(RemoteModel[genai.Client]):
    takes = frozenset(
        ("image/jpeg", "image/png", "image/webp", "image/heic", "image/heif", "application/pdf")
    )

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
        self._schemaless: set[str] = set()
        """The agents whose schemas the model has refused."""
        self._options: Json = {"enterprise": vertex}
        key = "GOOGLE_API_KEY" if os.environ.get("GOOGLE_API_KEY") else "GEMINI_API_KEY"
        self.key_setting = f"{key}, and that the API is enabled for its project"
        if vertex and (project := os.environ.get("GOOGLE_CLOUD_PROJECT")):
            # Beside a custom base URL, the SDK ignores a project that it reads for itself.
            location = os.environ.get("GOOGLE_CLOUD_LOCATION") or "global"
            self._options |= {"project": project, "location": location, "credentials": credentials}
            self.key_setting = "GOOGLE_APPLICATION_CREDENTIALS and GOOGLE_CLOUD_PROJECT"
        # Only v1beta has aliases such as gemini-flash-latest, and the SDK's default is v1.
        is_alias = model.endswith("-latest") and not vertex
        chosen = os.environ.get("GOOGLE_GENAI_API_VERSION")
        self._version = "v1beta" if is_alias and not chosen else None
        # Below this level they quote replies and token exchanges.
        for name in ("google_genai", "google.auth"):
            logging.getLogger(name).setLevel(logging.WARNING)

    def _connect(self) -> genai.Client:
        # Without retry options the SDK resends after a dropped connection.
        once = types.HttpRetryOptions(attempts=1)
        http = types.HttpOptions(retry_options=once, api_version=self._version)
        return genai.Client(**self._options, http_options=http)

    async def _disconnect(self, client: genai.Client) -> None:
        await client.aio.aclose()
        client.close()

    async def _probe(self) -> None:
        await self.client.aio.models.get(model=self.model)

    async def _generate(self, request: ModelRequest) -> ModelReply:
        aliases = Aliases(request.tools)
        return aliases.undo(await self._conceding(aliases.apply(request)))

    async def _conceding(self, request: ModelRequest) -> ModelReply:
        """Ask, and ask again without the response schema if that may be what was refused."""
        config = _config(request, enforce_schema=request.agent not in self._schemaless)
        try:
            return await self._continue(request, config)
        except errors.APIError as error:
            if not (config.response_json_schema and _refusal(error).maybe_about_a_schema):
                raise
        reply = await self._continue(request, _config(request, enforce_schema=False))
        self._schemaless.add(request.agent)
        log.info("%s needs NO_SCHEMA.", self.name)
        return reply

    async def _continue(
        self, request: ModelRequest, config: types.GenerateContentConfig
    ) -> ModelReply:
        origin = {"backend": self._backend, "model": self.model, "prefix": _first_digest(config)}
        answer = await self._ask(config, _contents(request.history, origin), request.on_text)
        return answer.reply(origin)

    async def answer(self, request: ModelRequest, contents: list[types.Content]) -> ModelReply:
        """The reply to contents that no history can hold. Call it within an `attempt`."""
        return (await self._ask(_config(request), contents, None)).reply({})

    async def _ask(
        self,
        config: types.GenerateContentConfig,
        contents: list[types.Content],
        on_text: Callable[[str], None] | None,
    ) -> "_Answer":
        answer = _Answer(self.name)
        if not on_text:
            response = await self.client.aio.models.generate_content(
                model=self.model, contents=contents, config=config
            )
            if response.candidates is None and not (
                response.prompt_feedback or response.usage_metadata
            ):
                # The SDK drops an error that comes inside a 200, and leaves a reply with no fields.
                raise ModelUnavailable(f"{self.name} sent something other than a reply.")
            answer.add(response)
            return answer
        stream = await self.client.aio.models.generate_content_stream(
            model=self.model, contents=contents, config=config
        )
        async with aclosing(cast(AsyncGenerator[types.GenerateContentResponse], stream)) as chunks:
            async for chunk in chunks:
                shown = answer.text
                answer.add(chunk)
                if answer.text != shown:
                    on_text(answer.text)
        return answer

    def _explain(self, error: Exception) -> ModelError | None:
        if isinstance(error, errors.APIError):
            return self._refused(_refusal(error))
        if isinstance(error, aiohttp.ClientError | OSError | auth.TransportError):
            return self._unreachable(error)
        if isinstance(error, auth.GoogleAuthError):
            if error.retryable:
                return ModelUnavailable(f"{self.name} could not refresh its credentials.")
            return BadCredentials(
                f"{self.name} has no valid credentials. Check {self.key_setting}."
            )
        return None


def _refusal(error: errors.APIError) -> Refusal:
    return Refusal(error.code or 500, error.details, getattr(error.response, "headers", {}))


def _config(request: ModelRequest, *, enforce_schema: bool = True) -> types.GenerateContentConfig:
    config = types.GenerateContentConfig(
        **request.settings.nested(),
        automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
        automatic_continuation=False,
    )
    instruction = request.instruction
    if request.tools:
        declarations = [
            types.FunctionDeclaration(
                name=tool.name,
                description=tool.description,
                parameters_json_schema=(
                    tool.parameters if tool.parameters.get("properties") else None
                ),
            )
            for tool in request.tools
        ]
        config.tools = [types.Tool(function_declarations=declarations)]
    # Not every model takes functions and a response schema together.
    if request.output_schema and (request.tools or not enforce_schema):
        instruction = instruction_with_schema(request)
    elif request.output_schema:
        config.response_mime_type = "application/json"
        config.response_json_schema = with_lone_references(request.output_schema)
    if instruction:
        config.system_instruction = types.Content(parts=[types.Part(text=instruction)])
    return config


def _as_json(value: BaseModel) -> Json:
    return value.model_dump(mode="json", by_alias=True, exclude_none=True)


def _digest(value: Json, so_far: int = 0) -> int:
    return zlib.crc32(json.dumps(value, sort_keys=True).encode(), so_far)


def _first_digest(config: types.GenerateContentConfig) -> int:
    """The digest of what precedes the history. Stored turns hold it, so its form cannot change."""
    given = _as_json(config)
    setup: Json = {key: given[key] for key in ("tools", "systemInstruction") if key in given}
    if config.response_json_schema:
        setup["generationConfig"] = {
            key: given[key] for key in ("responseMimeType", "responseJsonSchema")
        }
    return _digest(setup)


def _contents(history: Sequence[HistoryEntry], origin: Json) -> list[types.Content]:
    """The history as Gemini takes it. `origin["prefix"]` is advanced over each turn.

    A signature is valid only for its issuer and after the prefix that it was issued for, and a
    bad one is refused for good. So a stored turn is replayed only if its origin is the present one.
    """
    contents: list[types.Content] = []
    for turn in history:
        stored = None
        if turn.role == "tool":
            content = _responses(turn, contents[-1])
        elif turn.role != "model":
            content = _from_user(turn.text, turn.attachments)
        elif isinstance(turn.raw, dict) and origin.items() <= turn.raw.items():
            stored = turn.raw["content"]
            content = _restored(stored)
        else:
            content = _unsigned(turn)
        # A stored turn counts as it was stored, since the SDK may spell a signature otherwise.
        # A file counts by its reference, which the text holds.
        counted = _from_user(turn.text) if turn.attachments else content
        origin["prefix"] = _digest(stored or _as_json(counted), origin["prefix"])
        if turn.role == "model" and contents and contents[-1].role == "model":
            # A call has to follow the user's turn, so the model's turns in a row become one.
            content.parts = [*(contents.pop().parts or ()), *(content.parts or ())]
        contents.append(content)
    return contents or [_from_user("")]


def _restored(stored: Json) -> types.Content:
    """A stored turn, without any fields that Gemini sent and this version of the SDK refuses."""
    try:
        return types.Content.model_validate(stored)
    except ValidationError as error:
        known = copy.deepcopy(stored)
        for problem in error.errors():
            if problem["type"] == "extra_forbidden":
                holder: Any = known
                for step in problem["loc"][:-1]:
                    holder = holder[step]
                del holder[problem["loc"][-1]]
        return types.Content.model_validate(known)


def _from_user(text: str, files: Sequence[Attachment] = ()) -> types.Content:
    inline = [types.Part.from_bytes(data=bytes_in_hand(f), mime_type=f.media_type) for f in files]
    return types.Content(role="user", parts=[types.Part(text=text or BLANK), *inline])


def _calls(content: types.Content) -> list[types.FunctionCall]:
    return [part.function_call for part in content.parts or () if part.function_call]


def _responses(turn: HistoryEntry, calling: types.Content) -> types.Content:
    responses = [
        types.FunctionResponse(id=call.id, name=call.name, response=result.response)
        for call, result in zip(_calls(calling), turn.results, strict=True)
    ]
    return types.Content(role="user", parts=[types.Part(function_response=r) for r in responses])


def _unsigned(turn: HistoryEntry) -> types.Content:
    parts = [types.Part.from_function_call(name=call.name, args=call.args) for call in turn.calls]
    if parts:
        # The SDK sends a signature as base64, and the placeholder has to arrive as it is spelt.
        parts[0].thought_signature = base64.urlsafe_b64decode(PLACEHOLDER_SIGNATURE)
    if turn.text or not parts:
        parts.insert(0, types.Part(text=turn.text or BLANK))
    return types.Content(role="model", parts=parts)


class _Answer:
    """Gathers a reply from its chunks. A whole response is one chunk."""

    def __init__(self, model: str) -> None:
        self.text = ""
        self._model = model
        self._parts: list[types.Part] = []
        self._usage = types.GenerateContentResponseUsageMetadata()
        self._finished = False

    def add(self, chunk: types.GenerateContentResponse) -> None:
        if chunk.prompt_feedback and (blocked := chunk.prompt_feedback.block_reason):
            raise ModelBlocked(f"{self._model} blocked the prompt ({blocked.value}).")
        self._usage = chunk.usage_metadata or self._usage
        if not chunk.candidates:
            return
        # The reason comes first: a filtered reply can still hold text.
        if reason := chunk.candidates[0].finish_reason:
            if reason.value in _FILTERED:
                raise ModelBlocked(f"{self._model} blocked its reply ({reason.value}).")
            if reason != types.FinishReason.STOP:
                raise ModelMalformed(f"{self._model} did not finish its reply ({reason.value}).")
            self._finished = True
        for part in chunk.parts or ():
            if not part.thought:
                self.text += part.text or ""
            # Only bare text is joined, so that each signature stays on its own part.
            if self._parts and _is_bare_text(part) and _is_bare_text(self._parts[-1]):
                self._parts[-1] = types.Part(text=f"{self._parts[-1].text}{part.text}")
            elif any(_as_json(part).values()):
                self._parts.append(part)

    def reply(self, origin: Json) -> ModelReply:
        if not self._finished:
            raise ModelMalformed(f"{self._model} sent an empty or unfinished reply.")
        content, used = types.Content(role="model", parts=self._parts), self._usage
        calls = [ToolCall(call.name or "", dict(call.args or {})) for call in _calls(content)]
        if not all(call.name for call in calls):
            raise ModelMalformed(f"{self._model} sent a call with no name.")
        return ModelReply(
            text=self.text,
            calls=calls,
            raw=origin | {"content": _as_json(content)},
            input_tokens=used.prompt_token_count or 0,
            output_tokens=(used.candidates_token_count or 0) + (used.thoughts_token_count or 0),
        )


def _is_bare_text(part: types.Part) -> bool:
    return _as_json(part).keys() == {"text"}
