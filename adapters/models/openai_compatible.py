"""OpenAI's own service, and any server that imitates it."""

import json
import logging
import os
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress
from dataclasses import replace
from typing import Any

import httpx2
import openai

from adapters.models import chat_completions, responses
from adapters.models.openai_wire import Concession, Json, Query
from adapters.models.refusals import Refusal
from adapters.models.remote import TRIAL, RemoteModel, instruction_with_schema
from adapters.models.samples import sample
from adapters.models.thinking import Thinking
from core.errors import ConfigError, FileRefused, ModelError
from core.model import HistoryEntry, ModelReply, ModelRequest

log = logging.getLogger("bots.models")

_WRAPPED = "answer"
# What a router says when nothing fits, so that its default route stays reachable.
_NO_LABEL = "?"


class OpenAICompatible(RemoteModel[openai.AsyncOpenAI]):
    takes = frozenset(("image/jpeg", "image/png", "image/webp", "image/gif", "application/pdf"))

    def __init__(
        self,
        model: str,
        *,
        setting: str = "BOTS_MODEL",
        timeout: float = 60,
        prefix: str = "OPENAI",
    ) -> None:
        super().__init__("openai", model, setting, timeout)
        self.key_setting = f"{prefix}_API_KEY"
        self._url = os.environ.get(f"{prefix}_BASE_URL") or "https://api.openai.com/v1"
        try:
            host = httpx2.URL(self._url).host
        except httpx2.InvalidURL:
            raise ConfigError(f"{prefix}_BASE_URL is not a URL. Check its host and port.") from None
        self._origin = f"{model} at {host}"
        self._is_openai = f".{host}".endswith((".api.openai.com", ".azure.com"))
        usual = "responses" if f".{host}".endswith(".api.openai.com") else "chat"
        self.protocol = os.environ.get("OPENAI_PROTOCOL", "").strip().lower() or usual
        if self.protocol not in ("responses", "chat"):
            raise ConfigError(f"OPENAI_PROTOCOL is {self.protocol!r}. Use responses or chat.")
        # These are kept by agent, since a server may refuse one schema and take another.
        self._concessions: dict[str, frozenset[Concession]] = {}
        self._thinking = Thinking(model)
        # Below this level they log whole requests, and URLs that can hold a password.
        for name in ("openai", "httpx2", "httpcore2"):
            logging.getLogger(name).setLevel(logging.WARNING)

    def _connect(self) -> openai.AsyncOpenAI:
        return openai.AsyncOpenAI(
            # The SDK insists on a key, which a local server ignores.
            api_key=os.environ.get(self.key_setting, "").strip() or "none",
            base_url=self._url,
            max_retries=0,
            timeout=None,
            # The runtime limits the calls, and each takes one connection at most.
            http_client=openai.DefaultAsyncHttpxClient(limits=httpx2.Limits()),
        )

    async def _disconnect(self, client: openai.AsyncOpenAI) -> None:
        await client.close()

    def cannot(self, request: ModelRequest) -> str | None:
        return _lacking(request.settings.given(), self.protocol == "responses")

    async def cannot_see(self, media_type: str) -> str | None:
        """Servers do not list this, so the model is shown a blank file."""
        showing = [replace(TRIAL.history[0], attachments=[sample(media_type)])]
        try:
            try:
                async with self.attempt(probing=True, files=True):
                    await self._generate(replace(TRIAL, history=showing))
            except FileRefused as refusal:
                async with self.attempt(probing=True):  # The file is to blame only if this passes.
                    await self._generate(TRIAL)
                return str(refusal)
        except ModelError as error:
            log.warning("%s It is not known whether it takes %s.", error, media_type)
        return None

    async def _probe(self) -> None:
        listed = [model.id for model in (await self.client.models.list()).data]
        # A server with one model, such as llama.cpp's, answers to any name.
        if self.model not in listed and len(listed) != 1:
            raise self._refused(Refusal(404, ""))

    async def _generate(self, request: ModelRequest) -> ModelReply:
        """Ask, and ask again for as long as there is something that we can concede."""
        known = self._concessions.get(request.agent, frozenset())
        query = self._query(request, known)
        while True:
            try:
                reply = await self._ask(query, request.on_text)
                break
            except Refusal as refusal:
                query = self._conceding(request, query, refusal)
        # A stored turn that was refused says nothing about other conversations.
        if learnt := query.concessions - known - {Concession.NO_REPLAY}:
            self._concessions[request.agent] = known | learnt
            log.info("%s needs %s.", self.name, ", ".join(sorted(each.name for each in learnt)))
        reply = replace(reply, text=self._thinking.answer(reply.text))
        if query.schema and query.schema is not request.output_schema:
            # A server that ignores the format answers bare, and the engine can read that too.
            with suppress(ValueError, TypeError, KeyError):
                value = json.loads(reply.text)[_WRAPPED]
                return replace(reply, text=str(value) if request.labels else json.dumps(value))
        return reply

    def _query(self, request: ModelRequest, concessions: frozenset[Concession]) -> Query:
        instruction, schema = request.instruction, request.output_schema
        if schema:
            instruction = instruction_with_schema(request)
        elif request.labels:
            schema = {"enum": [*request.labels, _NO_LABEL], "type": "string"}
            instruction += f'\n\nIf none of them fits, answer "{_NO_LABEL}".'
        streamed = request.on_text is not None and (bool(request.tools) or not schema)
        # A response format would leave the model no way to call its tools.
        if request.tools or Concession.NO_SCHEMA in concessions:
            schema = None
        if schema and schema.get("type") != "object":
            schema = _wrap(schema)
        history = request.history or [HistoryEntry("note")]
        settings = request.settings.given()
        return Query(
            instruction,
            history,
            request.tools,
            schema,
            streamed,
            self._origin,
            concessions,
            settings,
        )

    def _conceding(self, request: ModelRequest, refused: Query, refusal: Refusal) -> Query:
        """The query with one more concession, if one that might mend the refusal changes it."""
        for concession in Concession.answering(refusal):
            query = self._query(request, refused.concessions | {concession})
            if self._body(query) != self._body(refused):
                return query
        raise refusal

    def _uses_responses(self, query: Query) -> bool:
        return (self.protocol == "responses") != (Concession.OTHER_PROTOCOL in query.concessions)

    def _body(self, query: Query) -> Json:
        if why := _lacking(query.settings, self._uses_responses(query)):
            raise ModelError(f"{self.name} cannot serve this agent: {why}")
        write = responses.body if self._uses_responses(query) else chat_completions.body
        body = {"model": self.model} | write(query)
        # OpenAI's reasoning models refuse the older name, which is all that some servers know.
        if "max_tokens" in body and self._is_openai:
            body["max_completion_tokens"] = body.pop("max_tokens")
        return body

    async def _ask(self, query: Query, show: Callable[[str], None] | None) -> ModelReply:
        gather = responses.Answer if self._uses_responses(query) else chat_completions.Answer
        answer, shown = gather(self.name), ""
        try:
            async with aclosing(self._chunks(query)) as chunks:
                async for chunk in chunks:
                    answer.add(chunk)
                    if show and query.streamed:
                        preview = self._thinking.preview(answer.text)
                        if preview.strip() and preview != shown:
                            show(shown := preview)
        except openai.APIError as error:
            raise _refusal(error) or error from None
        return answer.reply(self._origin)

    async def _chunks(self, query: Query) -> AsyncGenerator[Json]:
        endpoint: Any = (
            self.client.responses if self._uses_responses(query) else self.client.chat.completions
        )
        if not query.streamed:
            yield (await endpoint.create(**self._body(query))).to_dict(warnings=False)
            return
        async with await endpoint.create(**self._body(query), stream=True) as stream:
            if stream.response.headers.get("content-type", "").startswith("application/json"):
                # The server did not stream, most often because it has only an error to tell.
                yield json.loads(await stream.response.aread())
                return
            async for chunk in stream:
                yield chunk.to_dict(warnings=False)

    def _explain(self, error: Exception) -> ModelError | None:
        if isinstance(error, openai.APIConnectionError | httpx2.TransportError):
            return self._unreachable(error)
        refusal = _refusal(error) if isinstance(error, openai.APIError) else None
        return self._refused(refusal) if refusal else None


def _lacking(settings: Json, uses_responses: bool) -> str | None:
    offered = responses.SETTINGS if uses_responses else chat_completions.SETTINGS
    if missing := [name for name in settings if name not in offered]:
        return f"its API has no {' or '.join(missing)}. Take that out of generate_content_config."
    return None


def _refusal(error: openai.APIError) -> Refusal | None:
    if isinstance(error, openai.APIStatusError):
        return Refusal(error.status_code, error.body, error.response.headers)
    return None if isinstance(error, openai.APIConnectionError) else Refusal.within(error.body)


def _wrap(schema: Json) -> Json:
    """A response format has to be an object."""
    inner = {key: value for key, value in schema.items() if key != "$defs"}
    outer = {"type": "object", "properties": {_WRAPPED: inner}, "required": [_WRAPPED]}
    return outer | ({"$defs": schema["$defs"]} if "$defs" in schema else {})
