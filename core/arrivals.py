"""What a conversation remembers of messages as they arrive. A stored format."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Annotated

from pydantic import Field

from core.attachments import Attachment, new_id
from core.digest import digest
from core.inputs import Message, Place, RemoteFile, StaffReply

EDITABLE_SECONDS = 49 * 3600.0
"""For how long a person can edit a message: two days, and an hour to spare."""
FINGERPRINTS_KEPT = 50
"""How many are kept however old they are."""
MOST_FINGERPRINTS = 500
"""How many are kept while their messages can be edited."""
PRIVATE_ALBUMS_KEPT = 20


class Refused(Exception):
    """A file will not be taken. The argument is the key of the text that says why."""


@dataclass(frozen=True, slots=True)
class Unfinished:
    """The parts so far of a message that may have more, joined."""

    message: Message
    began: float
    until: float
    """When it is taken as whole, unless another part has come."""


@dataclass(frozen=True, slots=True)
class UnfinishedReply:
    """The same, for an album from staff."""

    reply: StaffReply
    until: float


@dataclass(slots=True, kw_only=True, eq=False)
class Download:
    """A message that waits for its files, or for those of a message before it."""

    input: Annotated[Message | StaffReply, Field(union_mode="left_to_right")]
    at: float
    through: str = ""
    """For a reply from staff, the request that was open to take it when it came."""
    arrived: list[Attachment] = field(default_factory=list)
    done: int = 0
    """How many of its files have arrived or been refused."""
    next_id: str = ""
    """Under which the next file is stored, by every attempt."""
    attempts: int = 0
    excused: int = 0
    """How many of those the platform answered with a time to come back."""
    not_before: float | None = None
    skipped: bool = False
    """It came too fast, so its recordings are heard for an emergency and nothing else."""

    @property
    def from_staff(self) -> bool:
        return isinstance(self.input, StaffReply)

    @property
    def place(self) -> Place:
        return self.input.place if isinstance(self.input, StaffReply) else self.input.address.place

    @property
    def next_file(self) -> RemoteFile | None:
        return self.input.files[self.done] if self.done < len(self.input.files) else None

    @property
    def stored_ids(self) -> list[str]:
        """Those of its files that may have bytes in the store."""
        uploaded = [file.source for file in self.input.files if file.uploaded]
        return [*uploaded, *(file.id for file in self.arrived), self.next_id]

    @property
    def counted_attempts(self) -> int:
        return self.attempts - self.excused

    def excuse_attempt(self) -> None:
        self.excused += 1

    def count_attempt(self) -> None:
        file = self.input.files[self.done]
        self.next_id = self.next_id or (file.source if file.uploaded else new_id())
        self.attempts += 1

    def put_off(self, until: float) -> None:
        self.not_before = until

    def wake(self) -> None:
        self.not_before = None

    def add_heard(self, text: str) -> Message:
        """Put a recording's words after the caption."""
        assert isinstance(self.input, Message)
        self.input = replace(self.input, text=f"{self.input.text}\n{text}".strip(), heard=True)
        return self.input

    def keep_only(self, rest: Message) -> None:
        self.input = rest

    def finish_file(self, attachment: Attachment | None) -> None:
        self.arrived += [attachment] if attachment else []
        self.done, self.next_id, self.attempts, self.excused = self.done + 1, "", 0, 0


@dataclass(slots=True, kw_only=True)
class Arrivals:
    unfinished: Unfinished | None = None
    replies: dict[str, UnfinishedReply] = field(default_factory=dict)
    """By their writers."""
    private_albums: list[str] = field(default_factory=list)
    """The latest from staff, so that a part which comes late is private too."""
    downloads: list[Download] = field(default_factory=list)
    fingerprints: dict[str, str] = field(default_factory=dict)
    """Of the words of the latest messages, by their refs, oldest first."""
    expiring: int = 0
    """How many of the oldest can no longer be edited at `expiring_at`."""
    expiring_at: float = 0.0
    inherited: list[str] = field(default_factory=list)
    """Fingerprints of what release 1.0.0 received, which kept no refs."""
    inherited_until: float = 0.0

    def hold(self, unfinished: Unfinished | None) -> None:
        self.unfinished = unfinished

    def hold_reply(self, unfinished: UnfinishedReply) -> None:
        self.replies[unfinished.reply.user] = unfinished

    def is_private(self, part: StaffReply) -> bool:
        """Whether this or any earlier part of its album is for colleagues."""
        if part.private and part.album not in self.private_albums:
            self.private_albums = [*self.private_albums, part.album][-PRIVATE_ALBUMS_KEPT:]
        return part.album in self.private_albums

    def release_reply(self, user: str) -> UnfinishedReply | None:
        return self.replies.pop(user, None)

    def queue(self, *, from_staff: bool) -> list[Download]:
        return [download for download in self.downloads if download.from_staff == from_staff]

    def add_download(self, download: Download) -> None:
        self.downloads.append(download)

    def drop_download(self, download: Download) -> None:
        self.downloads.remove(download)

    def inherit(self, texts: Iterable[str], now: float) -> None:
        self.inherited = [_fingerprint(text) for text in texts][-MOST_FINGERPRINTS:]
        self.inherited_until = now + EDITABLE_SECONDS if self.inherited else 0.0

    def is_changed(self, edit: Message, as_corrected: str, now: float) -> bool | None:
        """Whether its words are new, or None if there is nothing to compare them with.

        `as_corrected` is how a transcript would have them, had an earlier edit brought them.
        """
        if before := self.fingerprints.get(edit.ref):
            return before != _fingerprint(edit.text)
        if now < self.inherited_until:
            return {_fingerprint(edit.text), _fingerprint(as_corrected)}.isdisjoint(self.inherited)
        return None

    def note_words(self, message: Message, now: float) -> None:
        """Remember a message's words, and let go of those that can no longer be edited.

        No message has a time of its own. The fingerprints are counted instead, and once
        `EDITABLE_SECONDS` have passed, that many of the oldest are known to be out of date.
        """
        self.fingerprints[message.ref] = _fingerprint(message.text)
        if now >= self.inherited_until:
            self.inherited, self.inherited_until = [], 0.0
        surplus = len(self.fingerprints) - FINGERPRINTS_KEPT
        if surplus > 0 and now >= self.expiring_at:
            self._drop_oldest(min(surplus, self.expiring))
            self.expiring, self.expiring_at = len(self.fingerprints), now + EDITABLE_SECONDS
        elif len(self.fingerprints) > MOST_FINGERPRINTS:
            self._drop_oldest(1)

    def _drop_oldest(self, count: int) -> None:
        for ref in list(self.fingerprints)[:count]:
            del self.fingerprints[ref]
        self.expiring = max(self.expiring - count, 0)

    def clear(self) -> None:
        self.unfinished, self.downloads, self.replies = None, [], {}
        self.fingerprints, self.expiring, self.expiring_at = {}, 0, 0.0
        self.inherited, self.inherited_until = [], 0.0


def _fingerprint(text: str) -> str:
    return digest(text.strip(), size=4)
