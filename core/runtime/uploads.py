"""Storing the files that a channel has in hand, ahead of the input that names them."""

from collections.abc import Sequence

from core import files
from core.attachments import Attachment
from core.conversation.services import Services
from core.digest import digest
from core.inputs import RemoteFile
from core.record import peek_record
from core.store import InboxRow


async def from_person(
    services: Services, row: InboxRow, uploads: Sequence[Attachment], *, voice: bool
) -> tuple[RemoteFile, ...]:
    """They are then checked as any download is. One that is sure to be refused is not stored."""
    wanted = services.setup.accepts or (voice and services.transcriber)
    offered = []
    for number, upload in enumerate(uploads):
        # A repeat of an input that a crash cut short completes its files, and leaves no halves.
        id = digest(row.key, str(number), upload.name, str(upload.size), size=12)
        if wanted and upload.size <= services.policy.max_attachment_bytes:
            await _put(services, row, id, await upload.read())
        about = upload.name, upload.media_type, upload.size
        offered.append(RemoteFile(id, *about, voice=voice, uploaded=True))
    return tuple(offered)


async def from_admin(services: Services, row: InboxRow, uploads: Sequence[Attachment]) -> None:
    for upload in uploads:
        await _put(services, row, upload.id, await upload.read())


async def _put(services: Services, row: InboxRow, id: str, data: bytes) -> None:
    session = peek_record(await services.store.record(row.conversation)).session
    for part in files.split(row.conversation, id, data, session.number, session.events):
        await services.store.put_file_part(part, row.key)
