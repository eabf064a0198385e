"""What every model behind HTTP has in common: the time limit, and what a failure means."""

import asyncio
import json
import logging
import re
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from typing import Any, Generic, TypeVar

from adapters.models import side_loop
from adapters.models.files import FileReader
from adapters.models.refusals import Refusal
from core.certificates import certificate_problem
from core.errors import (
    ConfigError,
    FileRefused,
    ModelBlocked,
    ModelError,
    ModelMalformed,
    ModelOverflow,
    ModelUnavailable,
    ModelUnpaid,
)
from core.model import HistoryEntry, Model, ModelReply, ModelRequest

log = logging.getLogger("bots.models")

Client = TypeVar("Client")

MANY_PARTS = 150
"""A history with more messages, calls and results than this goes to the side loop."""
VALUES_IN_A_PART = 60
"""Gemini's SDK walks every value of a call or a result. This many cost as much as a part."""
_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL)
# Providers refuse a turn with no text.
BLANK = "(empty)"
# Google takes this in place of the signature of a call that its model did not make.
PLACEHOLDER_SIGNATURE = "skip_thought_signature_validator"
TRIAL = ModelRequest(
    agent="", mode="single_turn", instruction="", history=[HistoryEntry("user", "Say OK.")]
)


class BadCredentials(ModelError):
    """The credentials are wrong. The text says which setting to change."""


class _BadRequest(ModelError):
    """Something in the request was refused. Servers seldom say what, so a file is suspected."""


class RemoteModel(Model, Generic[Client]):
    key_setting: str
    """Names the variable that holds the credentials."""
    takes: frozenset[str]
    """The media types that its protocol can carry."""

    def __init__(self, provider: str, model: str, setting: str, timeout: float) -> None:
        self.name = f"{provider}:{model}"
        self.model = model
        self._setting = setting
        self._timeout = timeout
        self._files = FileReader(self.takes)
        self._clients: dict[bool, Client] = {}
        """By whether each is the side loop's. Only its own loop touches an entry."""
        self._went_aside = False

    @property
    def client(self) -> Client:
        if (aside := side_loop.is_current()) not in self._clients:
            self._clients[aside] = self._connect()
        return self._clients[aside]

    async def close(self) -> None:
        try:
            await self._close_here()
        finally:
            if self._went_aside:  # a call that was just cancelled may still be making its client
                await side_loop.run(self._close_here)

    async def _close_here(self) -> None:
        if client := self._clients.pop(side_loop.is_current(), None):
            await self._disconnect(client)

    def _connect(self) -> Client:
        raise NotImplementedError

    async def _disconnect(self, client: Client) -> None:
        raise NotImplementedError

    async def _generate(self, request: ModelRequest) -> ModelReply:
        raise NotImplementedError

    async def _probe(self) -> None:
        raise NotImplementedError

    def _explain(self, error: Exception) -> ModelError | None:
        """Our error for one of the SDK's own."""
        raise NotImplementedError

    async def generate(self, request: ModelRequest) -> ModelReply:
        async with (
            self._files.reading(request) as whole,
            self.attempt(files=bool(whole.attachments)),
        ):
            generate = self._generate_aside if _slow_to_convert(whole.history) else self._generate
            reply = await generate(whole)
        if not reply.calls and not reply.text.strip():
            raise ModelMalformed(f"{self.name} sent an empty reply.")
        if request.output_schema and (fenced := _FENCED.fullmatch(reply.text.strip())):
            return replace(reply, text=fenced[1].strip())
        return reply

    async def _generate_aside(self, request: ModelRequest) -> ModelReply:
        self._went_aside = True
        if not request.on_text:
            return await side_loop.run(partial(self._generate, request))
        with side_loop.calling_back(request.on_text) as on_text:
            return await side_loop.run(partial(self._generate, replace(request, on_text=on_text)))

    async def probe(self) -> None:
        try:
            try:
                async with self.attempt(probing=True):
                    await self._probe()
            except BadCredentials:
                # A restricted key may be allowed to generate and nothing else.
                async with self.attempt(probing=True):
                    await self._generate(TRIAL)
        except ModelUnavailable as error:
            # An outage must not stop a server from starting: its sessions wait and retry.
            log.warning("%s Its key and name are unchecked.", error)
        except BadCredentials as error:
            raise ConfigError(str(error)) from None
        except ModelError as error:
            # Some proxies serve generation alone, so a failed look-up proves nothing.
            log.warning("%s", error)

    @asynccontextmanager
    async def attempt(self, *, probing: bool = False, files: bool = False) -> AsyncIterator[None]:
        """Limits the time of a call to the server, and turns its failures into ours."""
        try:
            async with self._within(min(self._timeout, 10) if probing else self._timeout):
                yield
        except _BadRequest as error:
            if files and not probing:
                log.warning("%s refused a request that held a file.", self.name)
            raise (FileRefused if files else ModelError)(str(error)) from None

    @asynccontextmanager
    async def _within(self, seconds: float) -> AsyncIterator[None]:
        # Causes are dropped, because an SDK's exception can quote the key.
        try:
            async with asyncio.timeout(seconds):
                yield
        except TimeoutError:
            raise ModelUnavailable(f"{self.name} did not answer in {seconds:g} s.") from None
        except ModelError:
            raise
        except Refusal as refusal:
            raise self._refused(refusal) from None
        except Exception as error:
            if explained := self._explain(error):
                raise explained from None
            if isinstance(error, ValueError | TypeError | LookupError | AttributeError):
                kind = type(error).__name__
                raise ModelMalformed(f"{self.name} sent an unreadable reply ({kind}).") from error
            raise

    def _unreachable(self, error: Exception) -> ModelError:
        if problem := certificate_problem(error):
            return ModelUnavailable(f"{self.name} could not be reached: {problem}.")
        return ModelUnavailable(f"{self.name} could not be reached ({type(error).__name__}).")

    def _refused(self, refusal: Refusal) -> ModelError:
        status, message = refusal.status, refusal.message
        if refusal.blocked:
            return ModelBlocked(f"{self.name} blocked the prompt.")
        if refusal.unpaid:
            return ModelUnpaid(
                f"{self.name} has no credit or quota left (HTTP {status}). "
                "Check the account's billing and limits with the provider."
            )
        if refusal.too_long:
            return ModelOverflow(f"The request is too long for {self.name} (HTTP {status}).")
        bad = _BadRequest(f"{self.name} refused the request (HTTP {status}): {message[:300]}")
        if refusal.about_a_file:
            return bad
        if refusal.passing:
            return ModelUnavailable(
                f"{self.name} is unavailable (HTTP {status}).",
                after=refusal.after,
                throttled=refusal.throttled,
            )
        if refusal.about_the_key:
            return BadCredentials(
                f"{self.name} refused the credentials (HTTP {status}). Check {self.key_setting}."
            )
        if status == 404:
            return ModelError(
                f"{self.name} was not found (HTTP 404). Check the name in {self._setting}, "
                "and the server's URL if you set one."
            )
        return bad


def _slow_to_convert(history: Sequence[HistoryEntry]) -> bool:
    """It stops counting at the limit, so that it is quick itself."""
    values: list[Any] = [call.args for turn in history for call in turn.calls]
    values += [result.response for turn in history for result in turn.results]
    room = (MANY_PARTS - len(history) - len(values)) * VALUES_IN_A_PART
    while values and room >= 0:
        if isinstance(value := values.pop(), dict | list):
            room -= len(value)
            values += value.values() if isinstance(value, dict) else value
    return room < 0


def instruction_with_schema(request: ModelRequest) -> str:
    """For when the server cannot enforce the schema, or enforces it without showing the model."""
    schema = json.dumps(request.output_schema, ensure_ascii=False)
    return (
        f"{request.instruction}\n\nYour final answer is only JSON that fits this schema: {schema}"
    )
