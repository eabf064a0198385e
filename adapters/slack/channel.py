"""Slack as a `Channel`: its settings, its life cycle and its two transports."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from typing import TypeVar

from aiohttp import web
from slack_sdk.signature import SignatureVerifier

from adapters.slack import checks, views, watching
from adapters.slack.api import Api
from adapters.slack.files import Files, is_file
from adapters.slack.listings import Listings
from adapters.slack.manifest import WEBHOOK, lacking
from adapters.slack.members import Members
from adapters.slack.payloads import NAME, PREFIX, Reader
from adapters.slack.people import People
from adapters.slack.previews import Previews
from adapters.slack.receiving import NOT_TAKEN, Receiver
from adapters.slack.render import text_message
from adapters.slack.sending import Sender
from adapters.slack.socket_mode import SocketMode
from adapters.slack.text import markdown_pieces, pieces
from core.attachments import Attachment
from core.backoff import send_with_retries
from core.channel import Card, Host, Pace, Queue, Text
from core.errors import ConfigError, SendError, SendLater
from core.inputs import Address, Place, Press, RemoteFile
from core.live_check import Fixes, LiveChannel

START_SECONDS = 10.0

Part = TypeVar("Part")


class SlackChannel(LiveChannel):
    name = NAME
    command_prefix = PREFIX  # Slack keeps a message that starts with a slash for itself.
    unknown_sends = 12  # a resend looks for the earlier post first

    def __init__(
        self,
        *,
        bot_token: str,
        api_url: str,
        app_token: str | None = None,
        signing_secret: str | None = None,
        approval_channel: str | None = None,
        approvers: Sequence[str] = (),
    ) -> None:
        self._app_token = (app_token or "").strip() or None
        secret = (signing_secret or "").strip()
        if not (self._app_token or secret):
            raise ConfigError(
                "SLACK_BOT_TOKEN is set, but Slack has no way to reach the bot. Set "
                "SLACK_APP_TOKEN for Socket Mode, or SLACK_SIGNING_SECRET for HTTP."
            )
        tokens = {"SLACK_BOT_TOKEN": bot_token, "SLACK_APP_TOKEN": self._app_token}
        checks.check_shapes(tokens, approval_channel, approvers)
        self.staff = Place(NAME, approval_channel) if approval_channel else None
        self.approvers = tuple(approvers)
        self._staff_chat = approval_channel
        self._bot_token = bot_token
        self._api_url = api_url
        self._verifier = None if self._app_token else SignatureVerifier(secret)
        self._api: Api | None = None
        self._sender: Sender | None = None
        self._files: Files | None = None
        self._members: Members | None = None
        self._previews: Previews | None = None
        self._people: People | None = None
        self._listings: Listings | None = None
        self._receiver: Receiver | None = None
        self._socket: SocketMode | None = None
        self._watcher: watching.Watcher | None = None

    async def start(self, host: Host) -> str:
        api = self._api = Api(self._bot_token, self._api_url)
        deadline = asyncio.get_running_loop().time() + START_SECONDS
        try:
            with checks.trying("SLACK_BOT_TOKEN"):
                async with asyncio.timeout_at(deadline):
                    bot, who, scopes = await checks.identify(api)
            self._note_scopes(scopes)
            self._sender = Sender(api, bot)
            self._files = Files(api, bot)
            self._members = Members(api)
            self._previews = Previews(api)
            may_read = scopes is None or "users:read" in scopes
            self._people = People(api, allowed=may_read and not self._watcher)
            reader = Reader(bot, {self._staff_chat, *host.front_desk.chats(NAME)})
            self._listings = Listings(api, host)
            self._receiver = Receiver(
                api, host, reader, self._previews, self._people, self._listings, self.for_test
            )
            if self._app_token:
                self._socket = SocketMode(api, self._app_token, self._receiver)
                with checks.trying("SLACK_APP_TOKEN"):
                    async with asyncio.timeout_at(deadline):
                        if self._watcher:
                            await self._socket.start_alone(until=self._watcher.interrupted)
                        else:
                            await self._socket.start()
        except BaseException:
            await self.close()
            raise
        line = f"{who}, over {'Socket Mode' if self._socket else f'HTTP at {WEBHOOK}'}"
        if not self.staff:
            return line
        deciders = ", ".join(self.approvers) or "anyone in that channel (SLACK_APPROVERS is unset)"
        return f"{line}; requests go to {self.staff.chat}, where {deciders} may approve"

    async def watch(self) -> None:
        if not self._app_token:
            raise ConfigError(watching.NEEDS_SERVER)
        self._watcher = watching.Watcher()
        await self.start(self._watcher)

    def fixes(self) -> Fixes:
        return watching.fixes(http=not self._app_token)

    async def close(self) -> None:
        socket, previews, api = self._socket, self._previews, self._api
        self._api = self._sender = self._files = self._members = None
        self._previews = self._receiver = self._socket = None
        if socket:
            await socket.close()
        if self._people:
            await self._people.close()
        listings, self._listings = self._listings, None
        if listings:
            await listings.close()
        if previews:
            await previews.close()
        if api:
            await api.close()

    def problem(self) -> str | None:
        if self._watcher and (problem := self._watcher.problem()):
            return problem
        if not self._receiver:
            return "Slack is not connected"
        return self._socket.problem() if self._socket else None

    def routes(self) -> list[web.RouteDef]:
        """What the HTTP listener must serve, which is nothing in Socket Mode."""
        return [web.post(WEBHOOK, self._webhook)] if self._verifier else []

    async def _webhook(self, request: web.Request) -> web.Response:
        body = await request.read()
        if not self._receiver:
            return web.Response(status=NOT_TAKEN)
        if not (self._verifier and self._verifier.is_valid_request(body, request.headers)):
            return web.Response(status=401)
        answer = await self._receiver.dispatch(body=body.decode(), headers=dict(request.headers))
        kind = "application/json" if answer.body else "text/plain"
        return web.Response(status=answer.status, text=answer.body, content_type=kind)

    async def diagnose(self) -> list[tuple[bool, str]]:
        """Whether each setting works, with the fix if not. Safe beside a running server."""
        api = Api(self._bot_token, self._api_url)
        try:
            found, scopes = await checks.diagnose(
                api, self._app_token, self._staff_chat, self.approvers
            )
        finally:
            await api.close()
        self._note_scopes(scopes)
        return found

    async def diagnose_chat(self, chat: str, approvers: Sequence[str]) -> list[tuple[bool, str]]:
        api = Api(self._bot_token, self._api_url)
        try:
            return await checks.diagnose_chat(api, chat, approvers)
        finally:
            await api.close()

    def split(self, text: Text) -> Sequence[Text]:
        cut = markdown_pieces if text.markdown else pieces
        first, *rest = cut(text.body) or [""]
        opening = Text(first, text.markdown and bool(first), mention=text.mention)
        return [opening, *(Text(part, text.markdown) for part in rest)]

    def paces(self, place: Place) -> Sequence[Pace]:
        return (Pace(f"{NAME}:{place.chat}", interval=1.0, burst=3),)

    def edit_paces(self, place: Place) -> Sequence[Pace]:
        # Edits have a limit of their own, Tier 3, which the whole workspace shares.
        return (Pace(f"{NAME}:edits", interval=1.2, burst=8),)

    async def send(self, place: Place, content: Text | Card, *, key: str, again: bool) -> str:
        if not checks.CHAT_ID.fullmatch(place.chat):
            # Slack would post to a name, but edits need the id, and clicks come from it.
            raise SendError("not_a_channel_id")
        ref = await _connected(self._sender).send(place, content, key, again)
        if self._previews:
            self._previews.end(place)
        self._note_change(content)
        return ref

    async def send_file(
        self, place: Place, file: Attachment, data: bytes, *, key: str, again: bool
    ) -> str:
        ref = await _connected(self._files).send(place, file.name, data, key, again)
        if self._previews:
            self._previews.end(place)
        return ref

    def download(self, file: RemoteFile) -> AsyncGenerator[bytes]:
        return _connected(self._files).download(file.source)

    async def draft(self, place: Place, text: str) -> None:
        if self._previews:
            self._previews.show(place, text)

    async def edit(self, place: Place, ref: str, card: Card) -> None:
        if is_file(ref):
            await _connected(self._files).delete(ref)
            return
        self._note_change(card)
        await _connected(self._sender).edit(place, ref, card)

    async def answer(self, press: Press, text: str) -> None:
        await send_with_retries(lambda: self._answer(press, text))

    async def _answer(self, press: Press, text: str) -> None:
        if press.listed and self._listings:
            await self._listings.pressed(press, text)
        elif text:
            message = text_message(text, markdown=False)
            await _connected(self._sender).whisper(press.place, press.user, message)

    async def show_queue(self, address: Address, queue: Queue) -> None:
        # An ephemeral message is not seen in a thread that has no replies yet.
        place = Place(NAME, address.chat)
        await _connected(self._sender).whisper(place, address.user, views.queue_message(queue))

    async def in_group(self, user: str, group: str) -> bool:
        return group.startswith("S") and await _connected(self._members).in_group(user, group)

    async def in_chat(self, user: str, chat: str) -> bool:
        return await _connected(self._members).in_chat(user, chat)

    def _note_scopes(self, scopes: set[str] | None) -> None:
        if scopes is not None and "files:read" not in scopes:
            self.cannot_download = lacking("files:read")

    def _note_change(self, content: Text | Card) -> None:
        # A card with no kind is a blank, after an erasure.
        if self._listings and isinstance(content, Card) and (content.about or not content.kind):
            self._listings.changed()


def _connected(part: Part | None) -> Part:
    if not part:
        raise SendLater("not_connected")
    return part
