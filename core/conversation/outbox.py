"""A conversation's outbox: which letters it queues, and what each shows. `lanes.py` sends them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from core.attachments import Attachment
from core.channel import Card, Channel, Text
from core.conversation.journal import Journal
from core.conversation.kind import Kinds
from core.conversation.lanes import Lanes
from core.digest import digest
from core.errors import FileGone, SendError
from core.files import read_whole
from core.hours import Hours
from core.inputs import Place
from core.letters import LINK, Letter, Link, link_key
from core.request import Request

NOTICES = frozenset({"slow", "model_delayed", "still_waiting"})
"""The fixed texts that only say that an answer has yet to come. Every other one is an answer."""


class Outbox(Lanes):
    def __init__(self, journal: Journal, rows: Iterable[str], kinds: Kinds) -> None:
        super().__init__(journal, rows)
        self._kinds = kinds

    def say(
        self, text: Text, *, share_contact: bool = False, urgent: bool = False, relays: str = ""
    ) -> None:
        """Queue a message to the user."""
        record = self._journal.record
        parts = self._address(text)
        if parts and record.session.preface and not urgent:
            parts = self._with_preface(text) or parts
            self.send_preface()
        offer = share_contact and not record.session.contact
        if parts and (offer or record.contact_offered):
            label = self._journal.text("button_contact") if offer else ""
            parts[-1].text = replace(parts[-1].text or text, contact_button=label)
            record.offer_contact(offer)
        if parts:
            self._drop_notices()
        for letter in parts:
            letter.urgent, letter.relays = urgent, relays
            self._queue(letter)

    def preface(self, key: str) -> None:
        """Log a fixed text, and have it open the next answer, so that it costs no send."""
        journal = self._journal
        if not journal.session.preface:
            journal.session.owe_preface(message := journal.text(key))
            journal.log(kind="notice", message=message)

    def send_preface(self) -> None:
        """Queue it by itself, if it is still owed. It does not count as an answer."""
        record = self._journal.record
        if record.address and (preface := record.session.take_preface()):
            for letter in self._split(record.address.place, Text(preface, markdown=True)):
                self._queue(letter)

    def _with_preface(self, text: Text) -> list[Letter]:
        """One letter for the preface and the text, or none if they cannot share one."""
        session = self._journal.session
        joined = self._address(replace(text, body=f"{session.preface}\n\n{text.body}"))
        if not text.markdown or len(joined) > 1:
            return []
        session.take_preface()
        return joined

    def send_files(
        self, files: Sequence[Attachment], *, under: Request | None = None, relays: str = ""
    ) -> None:
        """Queue files for the user, or as replies to a request's card."""
        record = self._journal.record
        place = under.place if under else record.address and record.address.place
        if not (files and place):
            return
        if not under:
            record.session.mark_replied()
            self._drop_notices()
            self.send_preface()
        for file in files:
            letter = Letter(place=place, text=Text(file.name), file=file, relays=relays)
            letter.request = under.id if under else ""
            self._queue(letter)

    def notify(self, key: str, *, urgent: bool = False, **values: object) -> None:
        """Say a fixed text to the user, and log it."""
        message = self._journal.text(key, **values)
        if key not in NOTICES:
            self.tell(message, urgent=urgent)
            return
        self._journal.log(kind="notice", message=message)
        self._drop_notices()
        for letter in self._address(Text(message, markdown=True)):
            letter.notice = True
            self._queue(letter)

    def tell(self, message: str, *, urgent: bool = False) -> None:
        """As `notify`, for a text that is already filled in. It always counts as an answer."""
        self._journal.log(kind="notice", message=message)
        text = Text(message, markdown=True)
        if self.backed_up(to_user=True):  # the newest of its repeats is enough
            repeats = [part.text for part in self._address(text)]
            self._drop(lambda letter: not letter.request and letter.text in repeats)
        self.say(text, urgent=urgent)

    def under(self, request: Request, text: str, *, notice: bool = False) -> None:
        """Queue plain text as a reply to a request's card."""
        if request.place:
            self.tell_staff(request.place, request.id, text, notice=notice)
            self._drop(self._died_unposted)

    def tell_staff(self, place: Place, request_id: str, text: str, *, notice: bool = False) -> None:
        for letter in self._split(place, Text(text)):
            letter.request, letter.notice = request_id, notice
            self._queue(letter)

    def repeat(self, request: Request, text: str) -> None:
        """Call staff to an open card again, in place of any such call that has yet to go."""
        self._drop(lambda letter: letter.repeat and letter.request == request.id)
        if not request.refs and not any(o.request == request.id for o in self.letters.values()):
            self.post(request, urgent=True)  # its card has failed for good
        elif request.place and request.refs:
            for letter in self._split(request.place, Text(text)):
                assert letter.text
                letter.text = replace(letter.text, mention=tuple(request.mention))
                letter.request, letter.repeat = request.id, True
                self._queue(letter)

    def post(self, request: Request, *, urgent: bool = False) -> None:
        if request.by == "user":
            self._drop_notices()
            self.send_preface()
        if request.place:
            self._queue(Letter(place=request.place, request=request.id, urgent=urgent))

    def closed(self, request: Request) -> None:
        """Show how a request ended, and drop the letters that this has made untrue."""
        self._closing[request.id] = self._journal.changes
        self._drop(lambda letter: (letter.notice or letter.repeat) and letter.request == request.id)
        self._drop(self._died_unposted)
        if request.tool:
            self._drop_notices()
        self.refresh(request)

    def shown(self, request: Request, ref: str) -> None:
        """Note a message that is the request's card."""
        if request.unseen and self._kinds[request.kind].needs_card:
            staff = self._services.staff_chats.of(request.staff_chat).hours
            request.start_clock(self._journal.now(), staff if request.by == "staff" else Hours())
        if ref not in request.refs:
            request.refs.append(ref)

    def refresh(self, request: Request, *, urgent: bool = False) -> None:
        """Have the request's cards show its state. One that is not yet posted will anyway."""
        self._journal.change()  # a card that is on its way is then compared with this state
        queued = {
            letter.ref
            for letter in self.letters.values()
            if letter.place == request.place and letter.id not in self._on_the_wire
        }
        for ref in request.refs:
            if request.place and ref not in queued:
                self._queue(Letter(place=request.place, request=request.id, ref=ref, urgent=urgent))

    def link(self, request_id: str, place: Place, ref: str, session: int) -> None:
        link = Link(place, ref, request_id, self._journal.now())
        if session <= self._journal.erased_through:
            self.blank(link)
        else:
            body = LINK.dump_json(link, exclude_defaults=True).decode()
            self._journal.change().links.append((link_key(link.place, link.ref), session, body))

    def blank(self, link: Link) -> None:
        self._queue(Letter(place=link.place, ref=link.ref))

    def spare(self, request: Request, through: int) -> None:
        """Move an unposted card out of the sessions that are about to be erased."""
        for letter in self.letters.values():
            if letter.request == request.id and not letter.text and letter.session <= through:
                letter.session = through + 1
                self._write(letter)

    def discard(self, through: int) -> None:
        """Drop the unsent letters of erased sessions, though not the blanking of older ones."""
        for letter in list(self.letters.values()):
            if letter.session <= through and (letter.text or letter.request):
                self._remove(letter)
                self._stop_waiting(letter)

    def backed_up(self, *, to_user: bool) -> bool:
        """Commands and emergencies pass the rate limit, but must not queue letters without end."""
        unsent = sum(to_user != bool(letter.request) for letter in self.letters.values())
        return unsent > 2 * self._services.policy.max_messages_per_minute

    def yet_to_say(self, text: Text) -> bool:
        """Whether this message to the user is queued, and they cannot have seen it."""
        queued = [letter for letter in self.letters.values() if letter.text and not letter.request]
        if not queued:
            return False
        parts = {part.text.body for part in self._split(queued[0].place, text) if part.text}
        prefaced = tuple(f"\n\n{part}" for part in parts)
        return any(
            (one.text.body in parts or one.text.body.endswith(prefaced)) and self._unseen(one)
            for one in queued
            if one.text
        )

    def yet_to_post(self, request: Request) -> bool:
        """Whether its card is queued, and nobody can have seen it."""
        own = (letter for letter in self.letters.values() if letter.request == request.id)
        return not request.refs and any(map(self._unseen, own))

    def failed_posts(self, request: Request) -> int:
        """How often the platform has failed to take its card."""
        own = (letter for letter in self.letters.values() if letter.request == request.id)
        return max((letter.attempts for letter in own if not letter.text), default=0)

    def _address(self, text: Text) -> list[Letter]:
        """The letters that would say this to the user, who then counts as answered."""
        record = self._journal.record
        if not text.body.strip():
            return []
        record.session.mark_replied()
        return self._split(record.address.place, text) if record.address else []

    def _split(self, place: Place, text: Text) -> list[Letter]:
        channel = self._services.channels.get(place.channel)
        parts = channel.split(text) if channel else [text]
        return [Letter(place=place, text=part, whole=not channel) for part in parts]

    def _drop_notices(self) -> None:
        self._drop(lambda letter: letter.notice and not letter.request)

    def _died_unposted(self, letter: Letter) -> bool:
        request = self._journal.record.requests.get(letter.request)
        if not request or not request.outcome or request.refs:
            return False
        leaving = (self.letters.get(id) for id in self._on_the_wire)
        if any(other and other.request == request.id for other in leaving):
            return False
        return self._kinds[request.kind].needs_card

    async def _send(self, channel: Channel, letter: Letter) -> None:
        journal, place = self._journal, letter.place
        request = journal.record.requests.get(letter.request)
        revision = journal.revision
        contents: list[Text | Card]
        if letter.text:
            contents = [*channel.split(letter.text)] if letter.whole else [letter.text]
            if request and request.refs:
                place = channel.under(place, request.refs[0])
        elif request:
            contents = [self._card(request)]
        else:
            contents = [Card(title=journal.text("card_erased"))]
        for part, content in enumerate(contents):
            if letter.ref and isinstance(content, Card):
                await channel.edit(place, letter.ref, content)
                continue
            key = digest(journal.id, str(letter.id), str(letter.queued), str(part), size=10)
            again = letter.unknowns > 0 or letter.id in self._inherited
            if letter.file:
                data = await self._bytes_of(letter.file)
                ref = await channel.send_file(place, letter.file, data, key=key, again=again)
            else:
                ref = await channel.send(place, content, key=key, again=again)
            may_differ = journal.revision != revision
            if request or (letter.request and journal.record.address):
                self.link(letter.request, place, ref, letter.session)
            if request and isinstance(content, Card):
                self.shown(request, ref)
                if may_differ and content != self._card(request):
                    self.refresh(request)

    async def _bytes_of(self, file: Attachment) -> bytes:
        try:
            return await read_whole(self._services.store, self._journal.id, file)
        except FileGone:
            raise SendError("file_erased") from None

    def _card(self, request: Request) -> Card:
        journal = self._journal
        text = journal.persons_text if request.by == "user" else journal.text
        return self._kinds[request.kind].card(journal.id, request, text)
