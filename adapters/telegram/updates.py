"""Telegram's updates as our inputs.

The library's objects hold whatever the JSON held, so each id that we keep goes through `int` and
each text through `sendable`. A value of another type fails here, and not the commit of its batch.
"""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace

from telegram import CallbackQuery, MaybeInaccessibleMessage, Update, User
from telegram import Message as Post

from adapters.telegram import content, fields
from adapters.telegram.chats import NAME, Chats, is_private, quoting
from adapters.telegram.files import files_in, has_file
from adapters.telegram.listings import ShowPage, ShowQueue
from adapters.telegram.marks import ASKS, PAGE, unlisted
from adapters.telegram.parsing import Json, parse
from adapters.telegram.prompts import Ask, Prompts
from adapters.telegram.rich import MAX_UNITS
from adapters.telegram.staff import StaffAction
from core.arrivals import EDITABLE_SECONDS
from core.channel import Incoming
from core.cleaning import sendable
from core.digest import digest
from core.inputs import Address, Message, Place, Press, Quote, StaffReply
from core.splitting import units
from core.staff_remarks import Replies, is_for_colleagues, is_remark

KINDS = [Update.MESSAGE, Update.EDITED_MESSAGE, Update.CALLBACK_QUERY]
REPLY_RECEIPT = "reply:"
"""Starts the receipt of a press that was completed by a message, whose ref follows."""

COMMAND = re.compile(r"(/\w+)(?:@(\w+))?(?=\s|$)")
USERNAME = re.compile(r"(?<![\w/])@([A-Za-z]\w{2,})")
SECOND_HAND = {"forward_origin", "forward_date", "via_bot"}
CUT_UNITS = MAX_UNITS // 2
"""An app cuts a long paste at a gap, which it looks for in the second half of what would fit."""
UNADDRESSED_KEPT = 1000


class Reader:
    def __init__(self, me: User, chats: Chats, prompts: Prompts, *, groups: bool) -> None:
        self._me, self._chats, self._prompts, self._groups = me, chats, prompts, groups
        self._username = me.username or ""
        self._mention = re.compile(rf"(?<!\w)@{re.escape(self._username)}\b[,:]? ?", re.IGNORECASE)
        self._replies = Replies()
        self._unaddressed: deque[tuple[str, str]] = deque(maxlen=UNADDRESSED_KEPT)

    def read(self, data: object) -> Sequence[Incoming | StaffAction]:
        """What an update's JSON means for us, if anything. Raises one of `MALFORMED`."""
        if not isinstance(data, dict):
            raise TypeError("An update is a JSON object.")
        update = parse(data)
        # Update ids start again after a quiet week, so a key names the message or press too.
        key = f"{NAME}:{self._me.id}:{int(update.update_id)}"
        if query := update.callback_query:
            press = self._press(f"{key}:{sendable(query.id)}", query)
            return [press] if press else []
        if post := update.message or update.edited_message:
            key = f"{key}:{int(post.chat.id)}:{int(post.message_id)}"
            edited = update.message is None
            # The JSON also has the fields that the library does not know or could not parse.
            json = data[Update.EDITED_MESSAGE if edited else Update.MESSAGE]
            return list(self._post(key, post, json, edited=edited))
        return []

    def _place(self, post: MaybeInaccessibleMessage) -> Place:
        topic = post.message_thread_id if isinstance(post, Post) and post.is_topic_message else None
        return self._chats.place(int(post.chat.id), int(topic or 0))

    def _ref(self, place: Place, post: MaybeInaccessibleMessage) -> str:
        return self._chats.ref(place, int(post.chat.id), int(post.message_id))

    def _press(self, key: str, query: CallbackQuery) -> Incoming | StaffAction | None:
        if query.message is None or query.data is None:
            return None
        post, place, data = query.message, self._place(query.message), sendable(query.data)
        press = Press(
            data=data.removeprefix(ASKS),
            place=place,
            user=_id(query.from_user),
            name=_name(query.from_user),
            ref=self._ref(place, post),
            receipt=sendable(query.id),
        )
        if data.startswith(PAGE):
            return ShowPage(press, max(int(data[1:]), 0)) if place.chat == press.user else None
        press = unlisted(press)
        if not data.startswith(ASKS):
            return Incoming(key, press)
        markup = post.reply_markup if isinstance(post, Post) else None
        rows = markup.inline_keyboard if markup else ()
        labels = (one.text for row in rows for one in row if one.callback_data == query.data)
        return Ask(press, sendable(next(labels, "…")))

    def _post(
        self, key: str, post: Post, json: Json, *, edited: bool
    ) -> Iterator[Incoming | StaffAction]:
        sender, place = post.from_user, self._place(post)
        private = is_private(place)
        staff = place == self._chats.staff or place.chat in self._chats.other_staff
        if post.migrate_to_chat_id:
            self._chats.moved[str(post.chat.id)] = str(int(post.migrate_to_chat_id))
        # A group's anonymous admins write as a bot, on behalf of the group.
        if not sender or (sender.is_bot and post.sender_chat != post.chat):
            return
        text = content.written(json)
        # Only its writer can change a message's words, so any other edit corrects nothing.
        if json.keys() & fields.NOTICES or (edited and (not text or json.keys() & SECOND_HAND)):
            return
        if edited and private and _is_too_late(post):  # A group's admins have no time limit.
            return
        command = None if json.keys() & SECOND_HAND else COMMAND.match(text)
        if command:
            if command[2] and command[2].lower() != self._username.lower():
                return
            text = command[1] + text[command.end() :]

        if staff and command and command[1].lower() == "/pending":
            if not edited:
                yield ShowQueue(_id(sender), quoting(place, self._ref(place, post)))
            return

        quoted = self._quoted(post)
        may_answer = text and not (command or is_remark(text))
        if quoted and may_answer and (press := self._reason(post, quoted, sender, text)):
            yield Incoming(key, press)
            return
        # Any group may hold a card. The runtime ignores a reply that answers none.
        if quoted and (staff or not private):
            ref, aside = self._ref(place, post), self._is_aside(post, text)
            reply = StaffReply(
                place=place,
                ref=self._ref(place, quoted),
                user=_id(sender),
                name=_name(sender),
                text=text,
                private=self._replies.is_private(place.chat, ref, aside=aside, has_past=edited),
            )
            if not edited:  # An edit repeats the files, which have had their turn.
                reply = replace(
                    reply,
                    attachment=not text or has_file(json),
                    files=files_in(json, second_hand=bool(json.keys() & SECOND_HAND)),
                    album=sendable(post.media_group_id or ""),
                )
            # A reaction is reported as an edit, so the same words in one message have one key.
            words = digest(str(self._me.id), place.chat, ref, text)
            yield Incoming(f"{NAME}:reply:{words}", reply)

        addressed = True
        if sender.is_bot or (not private and (staff or not self._groups)):
            return
        if not private:
            rest, mentions = self._mention.subn("", text)
            text, addressed = rest.strip() or text, bool(command or mentions or quoted)
        message = Message(
            address=Address(NAME, str(self._me.id), place.chat, _id(sender), place.thread),
            text=text,
            edited=edited,
            name=_name(sender),
            language=sendable(sender.language_code or "")[:35],
            private=private,
            ref=self._ref(place, post),
            album=sendable(post.media_group_id or ""),
            cut=units(sendable(post.text or "")) >= CUT_UNITS,
        )
        if not edited:
            message = _with_reply(_with_content(message, post, json), post, json, bool(quoted))
        yield Incoming(key, self._as_first_heard(message, addressed), addressed)

    def _as_first_heard(self, message: Message, addressed: bool) -> Message:
        """A message is new to the bot when an edit first addresses it to the bot."""
        which = message.address.chat, message.ref
        if not (addressed or message.edited):
            self._unaddressed.append(which)
        elif addressed and message.edited and which in self._unaddressed:
            self._unaddressed.remove(which)
            return replace(message, edited=False)
        return message

    def _quoted(self, post: Post) -> Post | None:
        """Our message that this one answers. Every message in a topic quotes the topic's start."""
        quoted = post.reply_to_message
        if quoted and quoted.from_user and quoted.forum_topic_created is None:
            return quoted if quoted.from_user.id == self._me.id else None
        return None

    def _reason(self, post: Post, quoted: Post, sender: User, text: str) -> Press | None:
        """The press that this message completes, if it answers a button's question."""
        place = self._place(post)
        receipt = REPLY_RECEIPT + self._ref(place, post)
        press = Press(data="", place=place, user=_id(sender), name=_name(sender), receipt=receipt)
        link = quoted.entities[0].url if quoted.entities else None
        if link and (found := self._prompts.answered(press, sendable(link))):
            return unlisted(replace(press, ref=found[0], data=found[1], reason=text))
        return None

    def _is_aside(self, post: Post, text: str) -> bool:
        if is_for_colleagues(self._mention.sub("", text)):
            return True
        # Someone who has no username is mentioned by an entity alone.
        users = {one.user.id for one in (*post.entities, *post.caption_entities) if one.user}
        names = {name.lower() for name in USERNAME.findall(text)}
        return bool(users - {self._me.id} or names - {self._username.lower()})


def _is_too_late(post: Post) -> bool:
    """Whether it changed when its writer could no longer edit it."""
    if not (post.date and post.edit_date):
        return False
    return (post.edit_date - post.date).total_seconds() > EDITABLE_SECONDS


def _id(user: User) -> str:
    return str(int(user.id))


def _name(user: User) -> str:
    return sendable(user.full_name or "").strip()[:130] or _id(user)


def _with_content(message: Message, post: Post, json: Json) -> Message:
    """Add what is not typed, and set apart what the sender only passes on."""
    text, attachment = message.text or content.described(json), has_file(json)
    unread = [text_key for field, text_key in fields.UNREAD.items() if field in json]
    if not (text or attachment or unread):
        unread = ["unread_sticker" if "sticker" in json else "unread_other"]
    second_hand = bool(json.keys() & SECOND_HAND)
    files = files_in(json, second_hand=second_hand)
    message = replace(message, text=text, attachment=attachment, files=files, unread=tuple(unread))
    if contact := post.contact:
        if str(contact.user_id) == message.address.user and not second_hand:
            # An account's own number is always international, but some apps leave out the plus.
            plus = "+" if text.isdigit() and len(text) > 7 else ""
            return replace(message, text=plus + text, own_contact=True)
        # The name is kept out of the text, which has to read as a number.
        name = " ".join(filter(None, [contact.first_name, contact.last_name]))
        message = replace(message, quotes=(Quote("quoted", sendable(f"👤 {name}")),))
    if second_hand and text:
        return replace(message, text="", quotes=(*message.quotes, Quote("forwarded", text)))
    return message


def _with_reply(message: Message, post: Post, json: Json, to_us: bool) -> Message:
    """Add the words that the message answers, unless a reader would assume them anyway."""
    target, elsewhere = post.reply_to_message, "external_reply" in json
    if not elsewhere and "quote" not in json:
        if not target or target.forum_topic_created:
            return message
        # In a group, a reply is simply the way to address the bot.
        if to_us and (not message.private or target.message_id == post.message_id - 1):
            return message
    if words := content.answered(json):
        quote = Quote("forwarded" if elsewhere else "quoted", words)
        return replace(message, quotes=(quote, *message.quotes))
    return replace(message, unread=(*message.unread, "unread_reply"))
