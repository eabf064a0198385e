"""What a person's message does: emergencies, commands and limits first, then the workflow."""

from collections.abc import Sequence
from dataclasses import replace

from core import speech
from core.attachments import Attachment
from core.conversation import commands, passing
from core.conversation.conversation import Conversation
from core.conversation.kind import for_staff
from core.conversation.kinds import consent, language, suggestion
from core.conversation.kinds.alert import alert
from core.conversation.kinds.approval import hold_message
from core.inputs import Message
from core.quoting import marked, sent_words
from core.session import Pending
from core.values import words
from core.waiting import FOR_A_DECISION, LONG, all_waits, waiting_for


def is_command(conversation: Conversation, message: Message) -> bool:
    """Only what the sender has typed can be one, and an emergency comes before it."""
    typed = commands.is_command(conversation, _as_typed(conversation, message))
    return typed and not (message.heard or conversation.services.is_emergency(sent_words(message)))


async def obey(conversation: Conversation, message: Message) -> None:
    await commands.obey(conversation, _as_typed(conversation, message))


def _as_typed(conversation: Conversation, message: Message) -> str:
    """A plain "stop" is the command, in answer to a message that the person did not ask for."""
    text = message.text.strip()
    if not conversation.record.wrote_first or len(text) > 40:
        return text
    texts = conversation.services.setup.texts
    stops = [one for tag in texts.offered for one in texts.table(tag)["stop_words"].split(",")]
    return "/stop" if words(text) in map(words, stops) else text


async def too_fast(conversation: Conversation, message: Message, at: float) -> bool:
    """Count a message against its sender's limit. `at` is when it arrived."""
    services, limit = conversation.services, conversation.policy.max_messages_per_minute
    key = conversation.journal.person.key.id
    count = await services.patiently(services.store.count, key, at, 60)
    if count <= limit or services.is_emergency(sent_words(message)):
        return False
    if count == limit + 1:
        conversation.outbox.notify("too_fast", limit=limit)
    return True


def read(
    conversation: Conversation, message: Message, at: float, files: Sequence[Attachment] = ()
) -> None:
    """Act on a message that is not a command. `files` are those of its own that arrived."""
    record, policy, outbox = conversation.record, conversation.policy, conversation.outbox
    text, sent, limit = message.text.strip(), sent_words(message), policy.max_message_chars

    language.follow(conversation, text)
    if message.heard and len(sent) <= limit:
        text = speech.as_typed(text, conversation.journal.language)
    if conversation.services.is_emergency(sent):
        quotes = [replace(quote, text=quote.text[:limit]) for quote in message.quotes]
        alarming = Pending(text=marked(text[:limit], quotes), heard=message.heard)
        _emergency(conversation, alarming, readable=len(sent) <= limit)
    elif message.overheard:
        return
    elif len(sent) > limit:
        outbox.notify("too_long", limit=limit)
    elif not (sent or files):
        _tell_unread(conversation, message, "unreadable")
    else:
        if message.attachment or message.unread:
            _tell_unread(conversation, message, "unreadable_attachment")
        if message.own_contact:
            record.session.vouch_for(text)
        if message.edited and text:
            text = conversation.text("correction", text=text)
        announce_privacy(conversation)
        text = marked(text, message.quotes)
        pending = Pending(text=text, attachments=list(files), heard=message.heard)
        passing.pass_on(conversation, pending, at)


def acknowledge(conversation: Conversation) -> None:
    """Answer the messages that no run can take yet, so that nobody gets silence."""
    record, session = conversation.record, conversation.session
    if session.preface and not session.has_work:  # no answer is on its way
        conversation.outbox.send_preface()
    if not session.progress:
        if session.person_has_work and waiting_for(record) not in ("consent", "handoff"):
            consent.ask(conversation)
        return
    owes_nothing = not session.pending and session.owed_since is None
    if owes_nothing or session.has_work or waiting_for(record) == "handoff":
        return
    new = session.acknowledge_messages()
    if not new and session.owed_since is None:
        return
    waits = all_waits(record, session.progress)
    if new and waits & FOR_A_DECISION:
        hold_message(conversation)
    elif new and waits & LONG:
        conversation.outbox.tell(
            f"{commands.status(conversation)} {conversation.text('held_long')}"
        )
    elif "retry" in waits and not waits & FOR_A_DECISION:
        conversation.outbox.notify("model_delayed")
    else:
        commands.tell_status(conversation)


def _tell_unread(conversation: Conversation, message: Message, key: str) -> None:
    text = conversation.text
    if names := ", ".join(text(kind) for kind in dict.fromkeys(message.unread)):
        conversation.outbox.tell(f"{text('unread', what=names)} {text(key)}")
    else:
        conversation.outbox.notify(key)


def announce_privacy(conversation: Conversation) -> None:
    """For a person who never sent /start, and whom no request for consent will tell."""
    session = conversation.session
    first = session.number == 1 and not session.runs and not session.pending
    if conversation.services.privacy_notice and first and not conversation.policy.consent:
        conversation.outbox.preface("privacy")


def _emergency(conversation: Conversation, message: Pending, *, readable: bool) -> None:
    conversation.journal.log_aside(message)
    shown = for_staff(message, conversation.text)
    raise_alarm(conversation, shown)
    for kind, request in conversation.open_requests():
        kind.overhear(conversation, request, shown)
    with_staff = waiting_for(conversation.record) == "handoff"
    if conversation.services.is_emergency.has_rules and readable and not with_staff:
        held = conversation.record.open_requests("false_alarm")
        together = "\n".join([*(one.says[0] for one in held), message.text])
        label, limit = (
            conversation.text("button_false_alarm"),
            conversation.policy.max_message_chars,
        )
        heard = message.heard or any(one.heard for one in held)
        suggestion.offer(conversation, "false_alarm", {label: together[-limit:]}, heard=heard)


def raise_alarm(conversation: Conversation, text: str) -> None:
    """Tell the person to call for help, and show staff their words."""
    outbox = conversation.outbox
    if not any(letter.urgent and letter.text for letter in outbox.letters.values()):
        outbox.notify("emergency", urgent=True)
    alert(conversation, conversation.text("card_emergency"), text, urgent=True)
