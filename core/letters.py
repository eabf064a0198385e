"""What a conversation has to send, and what it has sent. These classes are a stored format."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Annotated

from pydantic import AliasChoices, Field, TypeAdapter

from core.attachments import Attachment
from core.channel import Text
from core.digest import digest
from core.inputs import Place

NO_REQUEST = "-"
"""Stands for the request of a letter to staff that has none."""

Lane = tuple[str, str]
"""A channel and a chat. The letters of one lane are sent by priority, and then in order."""


class Priority(IntEnum):
    """Which letter a rate limit serves first."""

    EMERGENCY = 0
    ANSWER = 1
    """Anything that a person or staff wait for, which includes a live card."""
    NOTICE = 2
    """Worth sending only with capacity to spare, and dropped once it is no longer true."""
    EDIT = 3
    HOUSEKEEPING = 4


@dataclass(slots=True, kw_only=True)
class Letter:
    """One outbox row: a text, or the card of `request`, or with neither a blank. Stored."""

    place: Place
    text: Text | None = None
    file: Attachment | None = None
    """Sent in place of `text`, which only names it."""
    whole: bool = False
    """Its channel was not connected, so `text` has still to be split."""
    request: str = ""
    """With a text: the request whose card this goes under."""
    ref: str = ""
    """The message to edit, instead of posting."""
    urgent: bool = False
    notice: bool = False
    repeat: bool = False
    """It calls staff to an emergency again, and is dropped once somebody has taken that."""
    relays: str = ""
    """The request under whose card staff wrote this, and where they learn if it fails."""
    id: int = 0
    session: int = 0
    queued: float = 0.0
    tried: float = 0.0
    """When its last attempt failed."""
    not_before: float = 0.0
    attempts: int = 0
    unknowns: int = 0

    @property
    def lane(self) -> Lane:
        return self.place.channel, self.place.chat

    @property
    def priority(self) -> Priority:
        if self.urgent or self.repeat:
            return Priority.EMERGENCY
        if self.ref:
            return Priority.EDIT if self.request else Priority.HOUSEKEEPING
        return Priority.NOTICE if self.notice else Priority.ANSWER


@dataclass(frozen=True, slots=True)
class Link:
    """A posted card or staff message: kept to blank it later, and to route replies to it."""

    place: Place
    ref: str
    request: Annotated[str, Field(validation_alias=AliasChoices("request", "handoff"))] = ""
    """The request that it belongs to. Release 1.0.0 stored only a handoff's."""
    at: float = 0.0
    """When it was posted. Release 1.0.0 did not store this."""


LETTER = TypeAdapter(Letter)
LINK = TypeAdapter(Link)


def link_key(place: Place, ref: str) -> str:
    return digest(place.channel, place.chat, ref)
