"""From what a platform delivers to what the person sent: parts are joined, idle edits dropped.

A part waits in the record, so it is as safe as any other input. Only a message that its channel
marks as `cut` or as part of an `album` ever waits.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from core.arrivals import Unfinished, UnfinishedReply
from core.conversation import downloads, messages, people
from core.conversation.conversation import Conversation, Timer
from core.inputs import Message, Quote, StaffReply
from core.quoting import sent_words

WAIT_SECONDS = 2.0
"""How long after one part the next may arrive."""
REDELIVERY_SECONDS = 120.0
"""The longest that a platform pauses before it tries a server again."""


async def take(conversation: Conversation, message: Message, at: float) -> None:
    record, began, first_part = conversation.record, at, True
    if message.ref:
        if not record.arrivals.fingerprints:
            record.arrivals.inherit(_words_so_far(conversation), at)
        if not (news := _news_in(conversation, message, at)):
            return
        record.arrivals.note_words(message := news, at)
    await people.meet(conversation, message)
    command = messages.is_command(conversation, message)
    if held := record.arrivals.unfinished:
        in_time = at <= _deadline(conversation, held.until, held.message.album)
        if in_time and not command and _continues(held.message, message):
            message, began = _joined(conversation, held.message, message), held.began
            first_part = False
            record.arrivals.hold(None)
        else:
            _finish(conversation)
    if command:
        erased = conversation.journal.erased_through
        await messages.obey(conversation, message)
        if conversation.journal.erased_through > erased or not _has_files(conversation, message):
            return
        message = replace(message, text="")  # The command was their caption.
    if first_part and await messages.too_fast(conversation, message, at):
        downloads.take_skipped(conversation, message, at)
    elif (message.cut or message.album) and not message.edited:
        record.arrivals.hold(Unfinished(message, began, at + WAIT_SECONDS))
    else:
        downloads.take_message(conversation, message, began)


def _has_files(conversation: Conversation, message: Message) -> bool:
    return bool(message.files and conversation.services.setup.accepts and not message.edited)


def take_reply(conversation: Conversation, reply: StaffReply, at: float) -> None:
    """An album is held back until it is whole, since any part's caption can make it private."""
    arrivals = conversation.record.arrivals
    if reply.album:
        reply = replace(reply, private=arrivals.is_private(reply))
    if held := arrivals.release_reply(reply.user):
        if held.reply.album == reply.album:
            reply = _joined_replies(held.reply, reply)
        else:
            downloads.take_reply(conversation, held.reply, at)
    if reply.album:
        arrivals.hold_reply(UnfinishedReply(reply, at + WAIT_SECONDS))
    else:
        downloads.take_reply(conversation, reply, at)


def timers(conversation: Conversation) -> Iterator[Timer]:
    arrivals = conversation.record.arrivals
    if held := arrivals.unfinished:
        until = _deadline(conversation, held.until, held.message.album)
        yield until, partial(_finish, conversation)
    for user, unfinished in arrivals.replies.items():
        until = _deadline(conversation, unfinished.until, unfinished.reply.album)
        yield until, partial(_finish_reply, conversation, user)


def _deadline(conversation: Conversation, until: float, album: str) -> float:
    """The rest of an album that a stop cut in two is still with the platform.

    Its pauses between deliveries double, so the next comes within about as long as the stop took.
    """
    started = conversation.services.started
    stopped_for = started - (until - WAIT_SECONDS)
    if not album or stopped_for <= 0:
        return until
    return started + min(stopped_for, REDELIVERY_SECONDS) + WAIT_SECONDS


def _finish(conversation: Conversation) -> None:
    arrivals = conversation.record.arrivals
    if held := arrivals.unfinished:
        arrivals.hold(None)
        downloads.take_message(conversation, held.message, held.began)


def _finish_reply(conversation: Conversation, user: str) -> None:
    if held := conversation.record.arrivals.release_reply(user):
        downloads.take_reply(conversation, held.reply, held.until)


def _news_in(conversation: Conversation, message: Message, at: float) -> Message | None:
    """None for an edit that is not known to change the words, as when it reports a reaction."""
    if not message.edited:
        return message
    arrivals = conversation.record.arrivals
    as_corrected = conversation.text("correction", text=message.text.strip())
    changed = arrivals.is_changed(message, as_corrected, at)
    if changed is None:
        alarming = conversation.services.is_emergency(sent_words(message))
        return replace(message, overheard=True) if alarming else None
    # A transcript may lack a command, such as the last `/forget`, which must not act again.
    if message.ref not in arrivals.fingerprints and messages.is_command(conversation, message):
        return None
    return message if changed else None


def _words_so_far(conversation: Conversation) -> list[str]:
    said = [event for event in conversation.journal.events if event.kind in ("user", "aside")]
    waiting = [message.text for message in conversation.session.pending]
    return [event.data.get("text", "") for event in said] + waiting


def _continues(first: Message, part: Message) -> bool:
    if part.edited or part.own_contact or part.album != first.album:
        return False
    return bool(first.album) or bool(first.text) == bool(part.text)


def _joined(conversation: Conversation, first: Message, part: Message) -> Message:
    if len(sent_words(first)) > conversation.policy.max_message_chars:
        # It is too long already, so it need not grow. Only an emergency would still be read.
        kept = part if conversation.services.is_emergency(sent_words(part)) else first
        return replace(kept, cut=part.cut)
    return replace(
        first,
        text="\n".join(filter(None, [first.text, part.text])),
        quotes=(*first.quotes, *(q for q in part.quotes if _is_new(q, first))),
        attachment=first.attachment or part.attachment,
        files=first.files + part.files,
        unread=tuple(dict.fromkeys(first.unread + part.unread)),
        cut=part.cut,
    )


def _joined_replies(first: StaffReply, part: StaffReply) -> StaffReply:
    return replace(
        first,
        text="\n".join(filter(None, [first.text, part.text])),
        private=first.private or part.private,
        files=first.files + part.files,
    )


def _is_new(quote: Quote, first: Message) -> bool:
    """Each part repeats the message that the whole answers."""
    return not quote.is_context or quote not in first.quotes
