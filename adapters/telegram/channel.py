"""The channel itself: it starts and stops the parts, and holds Telegram's rate limits."""

import logging
from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial

from aiohttp import web
from telegram import Bot, User
from telegram.constants import ChatAction, ChatMemberStatus

from adapters.telegram import cards, checks, sending, watching
from adapters.telegram.api import Api, Moved, attempt
from adapters.telegram.chats import NAME, Chats, is_private, quoting, topic_of
from adapters.telegram.listings import Listings, ShowQueue
from adapters.telegram.mentions import Mentions
from adapters.telegram.menu import set_menu
from adapters.telegram.parsing import MALFORMED
from adapters.telegram.prompts import Prompts
from adapters.telegram.receiving import WEBHOOK_PATH, Poller, Webhook
from adapters.telegram.rich import MAX_UNITS, Rich, literal
from adapters.telegram.staff import StaffAction, StaffActions
from adapters.telegram.transfers import Transfers
from adapters.telegram.updates import REPLY_RECEIPT, Reader
from core import card_symbols
from core.attachments import Attachment
from core.backoff import send_with_retries
from core.channel import Card, Host, Incoming, Pace, Queue, Text
from core.cleaning import sendable
from core.errors import ConfigError, SendError, SendLater, SendUnknown, for_log
from core.inputs import Address, Place, Press, RemoteFile
from core.live_check import Fixes, LiveChannel
from core.splitting import head
from core.tasks import Tasks

log = logging.getLogger("bots.telegram")

Check = Callable[[], Awaitable[str]]


class TelegramChannel(LiveChannel):
    name = NAME
    shows_typing = True
    download_megabytes = 20

    def __init__(
        self,
        *,
        token: str,
        api_url: str,
        staff_chat: str | None = None,
        approvers: Sequence[str] = (),
        groups: bool = False,
        webhook_secret: str | None = None,
        public_url: str | None = None,
    ) -> None:
        if not token:
            raise ConfigError(checks.BAD_TOKEN.format("is empty"))
        self._check_spelling = partial(checks.spelling, token, webhook_secret, staff_chat)
        self._new_api = partial(Api, token, api_url)
        self._api = self._new_api()
        self._bot = self._api.bot
        self._chats = Chats(staff_chat)
        self._prompts = Prompts(token)
        self._sender = sending.Sender(self._bot, self._chats)
        self._transfers = Transfers(self._api, self._sender, self._chats)
        self._mentions = Mentions(self._bot)
        self._tasks = Tasks()
        self._listings = Listings(self._sender, self._tasks)
        self._actions: StaffActions | None = None
        self._groups = groups
        self._webhook = Webhook(webhook_secret) if webhook_secret else None
        self._webhook_url = public_url.rstrip("/") + WEBHOOK_PATH if public_url else None
        self._poller: Poller | None = None
        self._watcher: watching.Watcher | None = None
        self._account = NAME
        self.staff = self._chats.staff
        self.approvers = tuple(approvers)

    def routes(self) -> list[web.RouteDef]:
        return [web.post(WEBHOOK_PATH, self._webhook.handle)] if self._webhook else []

    async def start(self, host: Host) -> str:
        self._check_spelling()
        await self._api.open()
        me = await checks.identity(self._bot)
        self._account = f"{NAME}:{me.id}"
        for check in self._checks(self._bot, me, starting=True):
            try:
                await check()
            except SendError as error:
                log.warning("%s", checks.explain(error))
        self._chats.other_staff = host.front_desk.chats(NAME)
        reader = Reader(me, self._chats, self._prompts, groups=self._groups)
        self._actions = StaffActions(host, self._sender, self._prompts, self._listings)
        commit = partial(self._commit, host, reader, self._actions)
        if self._webhook:
            self._webhook.commit = commit
            if self._webhook_url:
                await self._webhook.register(self._bot, self._webhook_url)
        else:
            self._poller = Poller(self._api, commit, partial(host.leads, self._account))
            self._tasks.start(self._poller.run())
        await set_menu(self._bot, host)
        way = "webhook" if self._webhook else "long polling"
        line = f"@{me.username} by {way}"
        if not self.staff:
            return line
        deciders = ", ".join(self.approvers) or "anyone (TELEGRAM_APPROVERS is unset)"
        return f"{line}, staff in chat {self.staff.chat}, where {deciders} may approve"

    async def diagnose(self) -> list[tuple[bool, str]]:
        """Each check's outcome and a line about it. Changes nothing and takes no updates."""
        api = self._new_api()
        await api.open()
        try:
            self._check_spelling()
            me = await checks.identity(api.bot)
            results = [(True, f"Telegram accepts the token of @{me.username}.")]
            for check in self._checks(api.bot, me, starting=False):
                try:
                    results.append((True, await check()))
                except (ConfigError, SendError) as error:
                    results.append((False, checks.explain(error)))
        except ConfigError as error:
            return [(False, str(error))]
        finally:
            await api.close()
        return results

    async def diagnose_chat(self, chat: str, approvers: Sequence[str]) -> list[tuple[bool, str]]:
        api = self._new_api()
        await api.open()
        try:
            return [(True, await checks.other_chat(api.bot, self._chats, chat, approvers))]
        except (ConfigError, SendError) as error:
            return [(False, checks.explain(error))]
        finally:
            await api.close()

    async def watch(self) -> None:
        if self._webhook:
            raise ConfigError(watching.NEEDS_SERVER)
        await self._api.open()
        me = await checks.identity(self._bot)
        reader = Reader(me, self._chats, self._prompts, groups=self._groups)
        self._watcher = watching.Watcher(self._api, reader, self.for_test)
        self._tasks.start(self._watcher.run())

    def fixes(self) -> Fixes:
        return watching.fixes(webhook=bool(self._webhook))

    def problem(self) -> str | None:
        receiver = self._poller or self._watcher
        return receiver.problem if receiver else None

    async def close(self) -> None:
        if self._webhook:
            self._webhook.commit = None
        await self._tasks.stop()
        await self._listings.close()
        if self._watcher:
            await self._watcher.tidy()
        await self._api.close()

    def split(self, text: Text) -> Sequence[Text]:
        return sending.split(text)

    def under(self, place: Place, ref: str) -> Place:
        return quoting(place, ref)

    def paces(self, place: Place) -> Sequence[Pace]:
        # A group's 20 a minute are 5 at once and 15 more as the minute goes by.
        interval, burst = (1, 8) if is_private(place) else (4, 5)
        chat = Pace(f"{self._account}:{place.chat}", interval, burst)
        return chat, Pace(self._account, 1 / 30, 20)

    def sign_paces(self, place: Place) -> Sequence[Pace]:
        return self.paces(place)[-1:]

    async def send(self, place: Place, content: Text | Card, *, key: str, again: bool) -> str:
        # A bot cannot read a chat's history, so there is no looking for an earlier attempt.
        if isinstance(content, Text):
            if content.mention:
                return await self._send_with_mentions(place, content)
            return await self._sender.text(place, content)
        if not checks.CHAT_ID.fullmatch(place.chat):
            # Telegram would post to an @name, but presses come from the id.
            raise SendError("not_a_chat_id")
        self._prompts.remember(content.buttons)
        rich = cards.render(content, await self._mentioning(place, content))
        return await self._sender.rich(place, rich, cards.keyboard(card_symbols.buttons(content)))

    async def edit(self, place: Place, ref: str, card: Card) -> None:
        self._prompts.remember(card.buttons)
        rich = cards.render(card, await self._mentioning(place, card))
        try:
            await self._sender.replace(place, ref, rich, cards.keyboard(card_symbols.buttons(card)))
        except SendError as error:
            if str(error) != "not_text":
                raise
            await self._transfers.remove(place, ref, card.title)

    async def send_file(
        self, place: Place, file: Attachment, data: bytes, *, key: str, again: bool
    ) -> str:
        return await self._transfers.upload(place, file, data)

    def download(self, file: RemoteFile) -> AsyncGenerator[bytes]:
        return self._transfers.download(file.source)

    async def show_queue(self, address: Address, queue: Queue) -> None:
        await self._listings.show(address.user, queue)

    async def in_chat(self, user: str, chat: str) -> bool:
        current = self._chats.current_id(Place(NAME, chat))
        try:
            try:
                member = await attempt(self._bot.get_chat_member(current, int(user)))
            except Moved as moved:  # The notice of it may have gone to another replica.
                self._chats.moved[chat] = moved.chat
                member = await attempt(self._bot.get_chat_member(moved.chat, int(user)))
        except (SendLater, SendUnknown):
            raise
        except SendError:
            return False  # Telegram refuses to describe someone whom it has never seen there.
        gone = member.status in (ChatMemberStatus.LEFT, ChatMemberStatus.BANNED)
        return not gone and bool(getattr(member, "is_member", True))

    async def answer(self, press: Press, text: str) -> None:
        try:
            await self._tell(press, text)
        finally:
            if press.listed and self._actions:
                await self._actions.pressed(press, text)

    async def _tell(self, press: Press, text: str) -> None:
        if not press.receipt.startswith(REPLY_RECEIPT):
            toast = head(sendable(text), 200) or None
            await attempt(self._bot.answer_callback_query(press.receipt, toast))
        elif text:
            # A typed reason has no toast to show, so this is the nearest to telling one person.
            place = quoting(press.place, press.receipt.removeprefix(REPLY_RECEIPT))
            await self._sender.text(place, Text(text))

    async def typing(self, place: Place) -> None:
        chat = self._chats.current_id(place)
        await attempt(self._bot.send_chat_action(chat, ChatAction.TYPING, topic_of(place)))

    async def draft(self, place: Place, text: str) -> None:
        end = Text(text[-2 * MAX_UNITS :], markdown=True)  # Only the last part is shown.
        if is_private(place) and (parts := sending.split(end)):
            await self._sender.draft(place, parts[-1])

    async def _mentioning(self, place: Place, content: Text | Card) -> Rich:
        return await self._mentions.line(self._chats.current_id(place), content.mention)

    async def _send_with_mentions(self, place: Place, text: Text) -> str:
        """Post a text under the mentions of those who are to be notified of it."""
        rich = await self._mentioning(place, text)
        rich.extend(literal(f"\n{text.body}" if rich.text else text.body))
        refs = [await self._sender.rich(place, part, None) for part in rich.parts()]
        return refs[0]

    def _checks(self, bot: Bot, me: User, *, starting: bool) -> list[Check]:
        found: list[Check] = []
        if not self._webhook:
            found.append(partial(checks.no_webhook, bot))
        elif not starting:
            found.append(partial(checks.our_webhook, bot, self._webhook_url))
        if self.staff:
            found.append(partial(checks.staff_chat, bot, self._chats, self.staff.chat, me))
        return found

    async def _commit(
        self, host: Host, reader: Reader, actions: StaffActions, batch: Sequence[object]
    ) -> None:
        read: list[Incoming | StaffAction] = []
        for update in batch:
            try:
                read += reader.read(update)
            except MALFORMED as error:
                log.warning("Skipped an unreadable update from Telegram (%s)", type(error).__name__)
        read = [await actions.prepare(item) for item in read]
        inputs = (item for item in read if isinstance(item, Incoming))
        if incoming := [item for item in inputs if not self.for_test(item)]:
            await host.receive(*incoming)
        for item in read:
            if not isinstance(item, Incoming):
                self._tasks.start(self._run(actions, item))

    async def _run(self, actions: StaffActions, action: StaffAction) -> None:
        try:
            await send_with_retries(lambda: actions.run(action))
        except Exception as error:
            cause = str(error) if isinstance(error, SendError) else for_log(error)
            log.warning("Could not answer a member of staff in Telegram (%s)", cause)
        if not isinstance(action, ShowQueue):
            with suppress(SendError):
                await self._tell(action.press, "")
