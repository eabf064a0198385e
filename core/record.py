"""A conversation's stored record, and the ids that name its parts."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache

from pydantic import TypeAdapter, ValidationError

from core.arrivals import Arrivals
from core.digest import digest
from core.inputs import Address, Message, Trigger
from core.request import KindName, Request
from core.session import Session

RECEIPTS_KEPT = 8
TRIGGER_KEYS_KEPT = 200


@dataclass(slots=True, kw_only=True)
class Record:
    """What outlives `/start`, and the current session. A stored format.

    As with a session, its fields are written only by its methods.
    """

    address: Address | None = None
    """None for the conversation that holds a bot's own alerts."""
    session: Session = field(default_factory=Session)
    requests: dict[str, Request] = field(default_factory=dict)
    """All open requests, and the last few closed ones, to answer late presses."""
    letters: int = 0
    consented: bool = False
    contact_offered: bool = False
    strikes: list[float] = field(default_factory=list)
    """Only in a record of release 1.0.0, until they have been moved to the `Person`."""
    name: str = ""
    language: str = ""
    """The person's name and language tag, as their platform last gave them."""
    public: bool = False
    """Others can read this chat."""
    receipts: dict[str, str] = field(default_factory=dict)
    """What came of the last few orders, by their inbox keys."""
    arrivals: Arrivals = field(default_factory=Arrivals)
    schedules: dict[str, Trigger] = field(default_factory=dict)
    triggers: list[Trigger] = field(default_factory=list)
    """Those that have come, and that no run has taken yet."""
    trigger_keys: list[str] = field(default_factory=list)
    wrote_first: bool = False
    """The bot has sent a message of its own accord since the person last wrote."""
    cardless_lock: float | None = None
    """When a lock ends that began here with no card. It is only for showing the status."""

    def open_requests(self, *kinds: KindName) -> list[Request]:
        if not self.requests:
            return []
        return [
            request
            for request in self.requests.values()
            if not request.outcome and (not kinds or request.kind in kinds)
        ]

    def staff_requests(self) -> list[Request]:
        """The open ones that staff have to deal with."""
        return [request for request in self.open_requests() if request.by == "staff"]

    def add_request(self, request: Request) -> None:
        self.requests[request.id] = request

    def drop_request(self, request: Request) -> None:
        del self.requests[request.id]

    def note_cardless_lock(self, until: float | None) -> None:
        self.cardless_lock = until

    def meet(self, message: Message) -> None:
        self.address, self.public = message.address, not message.private
        self.name, self.language = message.name or self.name, message.language or self.language
        self.session.note_presence()

    def forget_person(self, *, keep_address: bool) -> None:
        self.name = self.language = ""
        self.consented = False
        self.arrivals.clear()
        self.schedules, self.triggers, self.trigger_keys = {}, [], []
        self.wrote_first = False
        if not keep_address:
            self.address = None

    def start_session(self, now: float, *, keep_messages: bool = False) -> None:
        self.session = self.session.successor(now, keep_messages=keep_messages)

    def set_consent(self, given: bool) -> None:
        self.consented = given

    def offer_contact(self, offered: bool) -> None:
        self.contact_offered = offered

    def skip_letters(self, through: int) -> None:
        self.letters = max(self.letters, through)

    def count_letter(self) -> int:
        self.letters += 1
        return self.letters

    def take_strikes(self) -> list[float]:
        strikes, self.strikes = self.strikes, []
        return strikes

    def schedule(self, trigger: Trigger) -> None:
        self.schedules[trigger.key] = trigger

    def unschedule(self, key: str) -> None:
        self.schedules.pop(key, None)

    def keep_trigger(self, trigger: Trigger) -> None:
        self.triggers.append(trigger)

    def drop_trigger(self, trigger: Trigger) -> None:
        self.triggers.remove(trigger)

    def is_new_trigger(self, key: str) -> bool:
        """Note the key, and say whether this is its first time."""
        new = (short := digest(key, size=6)) not in self.trigger_keys
        self.trigger_keys = [*self.trigger_keys, *([short] if new else [])][-TRIGGER_KEYS_KEPT:]
        return new

    def note_unprompted(self, unprompted: bool) -> None:
        self.wrote_first = unprompted

    def add_receipt(self, key: str, outcome: str) -> None:
        self.receipts = dict([*self.receipts.items(), (key, outcome)][-RECEIPTS_KEPT:])


RECORD = TypeAdapter(Record)


def read_record(body: str | None) -> Record:
    """A conversation that has no row is a new one."""
    return RECORD.validate_json(body) if body else Record()


def salvage_record(body: str, session: int = 1) -> Record:
    """Whatever can still be read of a damaged record, with this new session in place of its own."""
    parts: dict[str, object] = {}
    for name in ("address", "requests", "letters"):
        # The address comes before the session and the others after it. In it, names are a bot's.
        at = (body.find if name == "address" else body.rfind)(key := f'"{name}":')
        with suppress(ValueError, RecursionError):
            if at >= 0:
                part = {name: json.JSONDecoder().raw_decode(body, at + len(key))[0]}
                RECORD.validate_python(part)
                parts |= part
    return RECORD.validate_python(parts | {"session": Session(number=session)})


def peek_record(body: str | None) -> Record:
    """For those who only look, and whom one damaged record must not keep from the others."""
    try:
        return read_record(body)
    except ValidationError:
        return salvage_record(body or "")


@cache
def bot_prefix(bot: str) -> str:
    """How all of a bot's conversation ids begin, so that bots can share a database."""
    return digest(bot, size=2)


def prefix_of(conversation: str) -> str:
    """The `bot_prefix` of the bot whose conversation this is."""
    return conversation[:4]


def conversation_id(bot: str, address: Address | None) -> str:
    a = address
    parts = (a.channel, a.account, a.chat, a.thread, a.user) if a else ()
    return bot_prefix(bot) + digest(bot, *parts, size=8)


def session_id(conversation: str, number: int) -> str:
    return f"{conversation}-{number}"
