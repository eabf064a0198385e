"""Fetching the files that come with a message, before anything reads that message.

The message waits in the record, so a download outlasts a crash. The person's later messages wait
behind it, but for commands and emergencies, and staff's replies have a queue of their own. Bytes
are stored by the owner's checkpoints, a part at a time. A recording does not wait for its turn to
be fetched and heard, since it may tell of an emergency.
"""

import asyncio
import logging
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing
from dataclasses import replace

from core import media_types
from core.arrivals import Download, Refused
from core.attachments import Attachment, file_name
from core.backoff import backoff
from core.channel import Channel
from core.conversation import hearing, messages, replies
from core.conversation.conversation import Conversation, Timer
from core.conversation.kinds import consent
from core.conversation.kinds.alert import alert
from core.errors import FileForbidden, FileTooBig, ModelError, SendError, SendLater
from core.files import PART_BYTES, read_parts
from core.inputs import Message, RemoteFile, StaffReply
from core.quoting import sent_words
from core.run import Waiting
from core.session import Pending
from core.store import FilePart
from core.values import escape
from core.waiting import waiting_for

log = logging.getLogger("bots.delivery")

MAX_WAITING = 30
ATTEMPTS = 8
EXCUSED_ATTEMPTS = 60
"""At a rate limit, which is no fault of the file's. Bounded, as later messages wait behind it."""
ATTEMPT_SECONDS = 600
MAX_BACKOFF_SECONDS = 30


def take_message(conversation: Conversation, message: Message, at: float) -> None:
    """Read a message now, or once its files and the messages before it have come."""
    arrivals = conversation.record.arrivals
    if not (message.files or arrivals.downloads) or message.overheard:
        return messages.read(conversation, message, at)
    wanted = tuple(file for file in message.files if _is_wanted(conversation, file))
    if wanted:
        message = replace(message, attachment=len(wanted) < len(message.files))
    # An edit repeats the files of the message that it corrects.
    message = replace(message, files=() if message.edited else wanted)
    if conversation.services.is_emergency(sent_words(message)):
        messages.read(conversation, message, at)
        if not message.files:
            return None
        message = Message(address=message.address, files=message.files)
    waiting = arrivals.queue(from_staff=False)
    if not (message.files or waiting):
        return messages.read(conversation, message, at)
    if len(waiting) >= MAX_WAITING:
        return conversation.outbox.notify("too_many_waiting")
    if any(hearing.can_hear(conversation, file) for file in message.files):
        hearing.ask_consent(conversation)
    elif message.files and _are_for_staff(conversation):
        consent.ask(conversation)
    return arrivals.add_download(Download(input=message, at=at))


def take_skipped(conversation: Conversation, message: Message, at: float) -> None:
    """The rate limit never stops an emergency, and only hearing a recording can rule one out."""
    arrivals = conversation.record.arrivals
    recordings = tuple(file for file in message.files if hearing.can_hear(conversation, file))
    wanted = conversation.services.setup.texts.has_emergencies and not message.edited
    if recordings and wanted and len(arrivals.queue(from_staff=False)) < MAX_WAITING:
        alone = Message(address=message.address, files=recordings)
        arrivals.add_download(Download(input=alone, at=at, skipped=True))


def take_reply(conversation: Conversation, reply: StaffReply, at: float) -> None:
    """Staff may send any type of file, to a bot that takes files at all."""
    arrivals, accepts = conversation.record.arrivals, conversation.services.setup.accepts
    through = replies.passed_on_by(conversation, reply)
    if reply.files and accepts and through:
        reply = replace(reply, attachment=reply.unread)
    elif arrivals.queue(from_staff=True):
        reply = replace(reply, files=())
    else:
        return replies.take_reply(conversation, reply)
    return arrivals.add_download(Download(input=reply, at=at, through=through))


def _is_wanted(conversation: Conversation, file: RemoteFile) -> bool:
    accepts = conversation.services.setup.accepts
    if file.voice:
        return hearing.can_hear(conversation, file) or media_types.matches(file.media_type, accepts)
    return bool(accepts)


def advance(conversation: Conversation) -> None:
    """Pass on the messages that are complete, and begin fetching for the first that is not."""
    arrivals, tasks = conversation.record.arrivals, conversation.fetching
    for download, task in list(tasks.items()):
        if task.done():
            del tasks[download]
        elif download not in arrivals.downloads:  # it was cancelled or erased
            task.cancel()
    for from_staff in (False, True) if arrivals.downloads else ():
        for download in arrivals.queue(from_staff=from_staff):
            if download.next_file:
                _begin(conversation, download)
                break
            arrivals.drop_download(download)
            conversation.journal.change()
            _pass_on(conversation, download)
    if recordings := [one for one in arrivals.downloads if hearing.is_next(conversation, one)]:
        _begin(conversation, recordings[0])


def _begin(conversation: Conversation, download: Download) -> None:
    if download in conversation.fetching or download.not_before is not None:
        return
    if consent.is_awaited(conversation) and _needs_consent(conversation, download):
        return
    download.count_attempt()
    conversation.fetching[download] = task = asyncio.create_task(_fetch(conversation, download))
    task.add_done_callback(lambda _: conversation.journal.change())
    conversation.journal.change()


def _needs_consent(conversation: Conversation, download: Download) -> bool:
    """Whether its next file would go elsewhere with no run, which is what waits for consent."""
    if hearing.is_next(conversation, download):
        return hearing.lacks_consent(conversation)
    return not download.from_staff and _are_for_staff(conversation)


def timers(conversation: Conversation) -> Iterator[Timer]:
    for download in conversation.record.arrivals.downloads:
        if download.not_before is not None:
            yield download.not_before, download.wake


async def stop(conversation: Conversation) -> None:
    for task in conversation.fetching.values():
        task.cancel()
    if conversation.fetching:
        await asyncio.gather(*conversation.fetching.values(), return_exceptions=True)


def _pass_on(conversation: Conversation, download: Download) -> None:
    input = download.input
    if download.skipped:
        return
    if isinstance(input, StaffReply):
        replies.take_reply(conversation, input, download.arrived, download.through)
    elif download.arrived and _are_for_staff(conversation):
        if not (conversation.session.events or sent_words(input)):  # or reading them will do so
            messages.announce_privacy(conversation)
        _give_to_staff(conversation, download.arrived)
        if sent_words(input) or input.attachment:
            messages.read(conversation, input, download.at)
    elif download.arrived or sent_words(input) or input.attachment or not input.files:
        messages.read(conversation, input, download.at, download.arrived)


def _are_for_staff(conversation: Conversation) -> bool:
    """In a handoff, files reach staff as any message does."""
    return conversation.services.files_to_staff and waiting_for(conversation.record) != "handoff"


def _give_to_staff(conversation: Conversation, files: list[Attachment]) -> None:
    conversation.journal.log_aside(Pending(text="", attachments=files))
    card = alert(conversation, conversation.text("card_files"))
    conversation.outbox.send_files(files, under=card)
    conversation.outbox.notify("files_passed_on")


async def _fetch(conversation: Conversation, download: Download) -> None:
    """One attempt at the next file."""
    file, services = download.next_file, conversation.services
    assert file
    to_hear = hearing.is_next(conversation, download)
    try:
        if to_hear:
            hearing.check(conversation, file)
        await _check(conversation, download, file)
        async with services.downloading, asyncio.timeout(ATTEMPT_SECONDS):
            attachment = await _store(conversation, download, file)
        heard = await hearing.transcribe(conversation, attachment) if to_hear else ""
    except Waiting:
        return  # The owner is leaving, and the next one fetches it again.
    except Refused as refusal:
        _refuse(conversation, download, file, str(refusal))
    except FileTooBig:
        _refuse(conversation, download, file, "file_too_big")
    except FileForbidden as error:
        log.warning("A file may not be fetched: %s", error)
        _refuse(conversation, download, file, "file_forbidden")
    except Exception as error:
        if isinstance(error, SendError | TimeoutError):
            log.warning("A file could not be fetched: %r", error)
        elif isinstance(error, ModelError):
            log.warning("The transcriber is unavailable (%s).", type(error).__name__)
        else:
            services.report("download", error)
        after = getattr(error, "after", None)
        if after and not to_hear and download.excused < EXCUSED_ATTEMPTS:
            download.excuse_attempt()
        attempts = hearing.ATTEMPTS if to_hear else ATTEMPTS
        if type(error) is SendError or download.counted_attempts >= attempts:
            _refuse(conversation, download, file, "file_unavailable")
        else:
            wait = backoff(download.counted_attempts, 0.5, MAX_BACKOFF_SECONDS)
            download.put_off(conversation.now() + (after or wait))
    else:
        if heard and download in conversation.record.arrivals.downloads:
            hearing.take_words(conversation, download, heard)
        taken = download.from_staff or _is_accepted(conversation, attachment.media_type)
        _finish(conversation, download, attachment if taken and not download.skipped else None)


def _finish(conversation: Conversation, download: Download, attachment: Attachment | None) -> None:
    """Go on to the next file. Without an attachment, this one's bytes are erased."""
    if attachment is None:
        conversation.journal.change().dropped_files.append(download.next_id)
    download.finish_file(attachment)


def _is_accepted(conversation: Conversation, media_type: str) -> bool:
    return media_types.matches(media_type, conversation.services.setup.accepts)


async def _check(conversation: Conversation, download: Download, file: RemoteFile) -> None:
    """Refuse what can be refused without a byte being read."""
    services = conversation.services
    if file.size > conversation.policy.max_attachment_bytes:
        raise FileTooBig
    if download.counted_attempts > ATTEMPTS:  # the process has died during each
        raise Refused("file_unavailable")
    if download.attempts == 1 and not download.from_staff:
        key = f"files:{conversation.journal.person.key.id}"
        count = await services.patiently(services.store.count, key, download.at, 86400)
        if count > conversation.policy.max_files_per_day:
            raise Refused("file_too_many")


async def _store(conversation: Conversation, download: Download, file: RemoteFile) -> Attachment:
    journal, session, id = conversation.journal, conversation.session, download.next_id
    size, media_type = 0, ""
    async with aclosing(_parts(conversation, download, file)) as parts:
        async for data in parts:
            if not size:
                media_type = _checked_type(conversation, download, file, data)
            if size + len(data) > conversation.policy.max_attachment_bytes:
                raise FileTooBig
            number, size = size // PART_BYTES, size + len(data)
            await journal.save_part(
                FilePart(journal.id, id, number, session.number, session.events, data)
            )
    if not size:
        raise Refused("file_unavailable" if file.size else "file_empty")
    name = file_name(media_types.true_name(file.name, media_type), media_type)
    return Attachment(id=id, name=name, media_type=media_type, size=size)


def _checked_type(
    conversation: Conversation, download: Download, file: RemoteFile, start: bytes
) -> str:
    media_type = media_types.by_content(start, file.media_type, file.name)
    if hearing.is_next(conversation, download):
        fits = media_types.matches(media_type, hearing.TYPES)
    else:
        fits = download.from_staff or _is_accepted(conversation, media_type)
    if not fits:
        raise Refused("file_wrong_type")
    return media_type


async def _parts(
    conversation: Conversation, download: Download, file: RemoteFile
) -> AsyncGenerator[bytes]:
    """The file, in pieces of the size in which it is stored."""
    services = conversation.services
    if file.uploaded:
        chunks = read_parts(services.store, conversation.journal.id, file.source)
    elif channel := services.channels.get(download.place.channel):
        chunks = channel.download(file)
    else:
        raise SendLater("channel_not_connected")
    held = bytearray()
    async with aclosing(chunks):
        async for chunk in chunks:
            held += chunk
            while len(held) >= PART_BYTES:
                yield bytes(held[:PART_BYTES])
                del held[:PART_BYTES]
    if held:
        yield bytes(held)


def _refuse(conversation: Conversation, download: Download, file: RemoteFile, why: str) -> None:
    to_hear = hearing.is_next(conversation, download)
    _finish(conversation, download, None)
    if download.skipped or download not in conversation.record.arrivals.downloads:
        return
    name = file_name(file.name, file.media_type)
    channel = conversation.services.channels.get(download.place.channel) or Channel
    megabytes = f"{min(conversation.policy.max_attachment_megabytes, channel.download_megabytes):g}"
    limit = conversation.policy.max_files_per_day
    if to_hear:
        hearing.tell_refused(conversation, why, escape(name), limit)
    elif isinstance(download.input, Message):
        types = ", ".join(
            _type_name(conversation, one) for one in conversation.services.setup.accepts
        )
        conversation.outbox.notify(
            why, name=escape(name), megabytes=megabytes, types=types, limit=limit
        )
    elif request := conversation.record.requests.get(download.input.request):
        text = conversation.text(f"reply_{why}", name=name, megabytes=megabytes)
        conversation.outbox.under(request, text)


def _type_name(conversation: Conversation, pattern: str) -> str:
    """What people call the files of an accepted type."""
    kind, _, subtype = pattern.partition("/")
    if subtype == "*" and f"files_{kind}" in conversation.services.setup.texts:
        return conversation.text(f"files_{kind}")
    return escape(media_types.short_name(pattern))
