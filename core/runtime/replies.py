"""Finding the conversation that a staff reply belongs to.

A reply names only the message that it answers, and staff can see a message before its link is
stored. Such a reply is committed to one inbox of the bot's, and forwarded from there. Any other
goes straight to its conversation, so that a later press of "Hand back" cannot overtake it.
"""

from collections.abc import Sequence
from dataclasses import replace

from core.conversation.services import Services
from core.digest import digest
from core.inputs import INPUT, StaffReply
from core.letters import LINK, NO_REQUEST, link_key
from core.record import bot_prefix
from core.staff_remarks import is_remark
from core.store import Checkpoint, Claim, InboxRow

LINK_SECONDS = 30
"""How long a running server looks for a reply's link. Most that have none answer a colleague."""


class ReplyRouter:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._prefix = bot_prefix(services.bot)
        self.inbox = self._prefix + digest(services.bot, "staff replies", size=8)
        """Stands where a conversation's id would."""
        self._first_tried: dict[str, float] = {}

    async def route(
        self, reply: StaffReply, batch: Sequence[InboxRow]
    ) -> tuple[str, StaffReply] | None:
        """The inbox for a reply that has just arrived, and what to put there. None for no inbox.

        `batch` is what arrived with it and before it, and has yet to be stored.
        """
        if reply.album and is_remark(reply.text):  # it has to keep the other parts private too
            reply = replace(reply, text="", private=True)
        if is_remark(reply.text) or not (reply.text.strip() or reply.attachment):
            return None  # a remark is not even stored
        store, key = self._services.store, link_key(reply.place, reply.ref)
        if not (link := await store.linked(key)):
            return self.inbox, reply
        unstored = [row for row in batch if row.conversation == self.inbox]
        for earlier in map(_read, [*unstored, *await store.inputs(self.inbox)]):
            if link_key(earlier.place, earlier.ref) == key:
                return self.inbox, reply  # behind it, so that replies keep their order
        return self._addressed(reply, link)

    def _addressed(self, reply: StaffReply, link: tuple[str, str]) -> tuple[str, StaffReply] | None:
        conversation, request = link[0], LINK.validate_json(link[1]).request
        if conversation.startswith(self._prefix):
            return conversation, replace(reply, request=request or NO_REQUEST)
        return None

    async def forward(self, claim: Claim) -> list[str]:
        """Pass on the replies whose links are known, and name their conversations.

        The others stay in the inbox, where the next sweep finds them.
        """
        store, now = self._services.store, self._services.setup.clock()
        done = Checkpoint(self.inbox, claim.epoch, release=True)
        links: dict[str, tuple[str, str] | None] = {}  # read once, so that replies keep their order
        forwarded, waiting = [], {}
        for row in claim.inputs:
            reply = _read(row)
            key = link_key(reply.place, reply.ref)
            if key not in links:
                links[key] = await store.linked(key)
            if link := links[key]:
                if addressed := self._addressed(reply, link):
                    conversation, body = addressed[0], INPUT.dump_json(addressed[1]).decode()
                    forwarded.append(InboxRow(digest(row.key), conversation, row.at, body))
            elif abs(now - (since := self._first_tried.get(row.key, now))) < LINK_SECONDS:
                waiting[row.key] = since
                continue
            done.consumed.append(row.key)
        self._first_tried = waiting
        if forwarded:
            await store.receive(forwarded)  # a repeat after a crash has the same key
        if done.consumed:
            await store.commit(done)
        else:
            await store.release(self.inbox, claim.epoch)
        return [row.conversation for row in forwarded]


def _read(row: InboxRow) -> StaffReply:
    reply = INPUT.validate_json(row.body)
    assert isinstance(reply, StaffReply)
    return reply
