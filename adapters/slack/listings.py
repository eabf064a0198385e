"""Keeping the queue up to date where it is shown: in Home tabs, and in answers to a command."""

import asyncio
import logging
from collections import Counter, OrderedDict

from adapters.slack import views
from adapters.slack.api import Api
from adapters.slack.payloads import NAME
from adapters.slack.render import Json, text_message
from core.backoff import SEND_RETRIES
from core.channel import Host
from core.errors import SendError, SendLater, SendUnknown, for_log
from core.inputs import Press
from core.staff_queue import queue_after

log = logging.getLogger("bots.slack")

VIEWERS = 50
PUBLISH_SECONDS = 0.6
"""Between two Home tabs. Slack allows about a hundred a minute."""


class Listings:
    def __init__(self, api: Api, host: Host) -> None:
        self._api = api
        self._host = host
        self._shown: OrderedDict[str, Json] = OrderedDict()
        """What the approvers who last opened their Home tab see there."""
        self._notices: dict[str, str] = {}
        self._due: OrderedDict[str, None] = OrderedDict()
        self._publisher: asyncio.Task[None] | None = None

    def opened(self, user: str, notice: str = "") -> None:
        """Bring this user's Home tab up to date before any other."""
        self._shown[user] = {}  # Another replica may have published since.
        self._notices[user] = notice
        self._due[user] = None
        self._due.move_to_end(user, last=False)
        self._publish_soon()

    def changed(self) -> None:
        """A card for staff has been posted or edited."""
        self._due.update(dict.fromkeys(self._shown))
        self._publish_soon()

    async def pressed(self, press: Press, notice: str) -> None:
        """Show what a press has done, in the listing that it came from."""
        queue = await queue_after(self._host.front_desk, press, notice)
        if not press.receipt:
            self.opened(press.user, notice)
            return
        body = views.queue_message(queue, notice) if queue else text_message(notice, markdown=False)
        await self._api.respond(press.receipt, body | {"replace_original": True})

    async def close(self) -> None:
        self._shown.clear()
        if self._publisher:
            self._publisher.cancel()
            await asyncio.wait([self._publisher])

    def _publish_soon(self) -> None:
        if self._due and (not self._publisher or self._publisher.done()):
            self._publisher = asyncio.create_task(self._publish_all())

    async def _publish_all(self) -> None:
        """One at a time, so that an older view cannot overwrite a newer one."""
        failures: Counter[str] = Counter()
        while self._due:
            user, _ = self._due.popitem(last=False)
            pause = PUBLISH_SECONDS
            try:
                await self._publish(user)
                del failures[user]
            except Exception as error:
                cause = str(error) if isinstance(error, SendError) else for_log(error)
                log.warning("Could not update a Home tab in Slack (%s)", cause)
                if isinstance(error, SendLater) and error.after:
                    self._due[user], pause = None, error.after
                elif isinstance(error, SendLater | SendUnknown) and failures[user] < SEND_RETRIES:
                    failures[user] += 1
                    self._due[user] = None
            if user not in self._shown:
                self._notices.pop(user, None)
            await asyncio.sleep(pause)

    async def _publish(self, user: str) -> None:
        if queue := await self._host.front_desk.queue(NAME, user):
            view = views.queue_home(queue, self._notices.get(user, ""))
        else:
            view = views.public_home(self._host.commands)
        before = self._shown.pop(user, None)
        if queue:
            self._shown[user] = {}  # What it shows is unknown until the call has worked.
            if len(self._shown) > VIEWERS:
                self._notices.pop(self._shown.popitem(last=False)[0], None)
        if view != before:
            with self._api.calling() as slack:
                await slack.views_publish(user_id=user, view=view)
        if queue and user in self._shown:
            self._shown[user] = view
