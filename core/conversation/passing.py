"""Passing a person's words on to whatever waits for them."""

from dataclasses import replace

from core.channel import Text
from core.conversation.conversation import Conversation
from core.conversation.kinds import consent
from core.conversation.kinds.lock import locked_until, tell_if_locked
from core.session import Pending
from core.waiting import FOR_A_DECISION, LONG, all_waits

MAX_PENDING = 100


def pass_on(conversation: Conversation, message: Pending, at: float) -> None:
    session, now = conversation.session, conversation.now()
    conversation.record.note_unprompted(False)
    for kind, request in conversation.open_requests():
        if kind.take_message(conversation, request, message):
            return
    if locked_until(conversation):
        conversation.journal.log_aside(message)
        tell_if_locked(conversation)
        return
    if _before_the_question(conversation, at):
        set_aside(conversation, [message])
    elif len(session.pending) >= MAX_PENDING:
        conversation.outbox.notify("too_many_waiting")
    else:
        listener = session.listener
        waits = all_waits(conversation.record, listener) if listener else set()
        held = "answer" not in waits and not waits.isdisjoint(FOR_A_DECISION | LONG)
        session.add_message(replace(message, held=True) if held else message, now)
        conversation.journal.resume_run()
        consent.ask(conversation)


def set_aside(conversation: Conversation, messages: list[Pending]) -> None:
    """Keep these in the transcript, and tell the person that they have answered nothing."""
    for message in messages:
        conversation.journal.log_aside(message)
    if messages:
        conversation.outbox.notify("set_aside")


def _before_the_question(conversation: Conversation, at: float) -> bool:
    """Whether a message was written before the person could see the question that awaits it."""
    progress, outbox = conversation.session.listener, conversation.outbox
    if not progress or progress.asked is None:
        return False
    if at < progress.asked <= conversation.now():  # it lay in the inbox while the question was put
        return True
    cards = conversation.record.open_requests("choice")
    return outbox.yet_to_say(Text(progress.question, markdown=True)) or any(
        map(outbox.yet_to_post, cards)
    )
