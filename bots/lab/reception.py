"""What a message leads to: an answer, a person, the released orders, or a check-in."""

from bots import Context, Event
from bots.lab import cues, reminders
from bots.lab.answers import OWED, Answers
from bots.lab.names import same_name, words
from bots.lab.phones import find_phone
from bots.lab.phrases import has_phrase
from bots.lab.release import REMEMBERED, Release
from bots.lab.settings import LabSettings
from bots.lab.sites import Sites

_OF_ONE_PATIENT = (
    "patient",
    "name",
    "writer",
    "site",
    "released",
    "tests",
    "until",
    "misses",
    cues.FOR_SELF,
)


class Reception:
    def __init__(
        self, settings: LabSettings, sites: Sites, answers: Answers, release: Release
    ) -> None:
        self._settings = settings
        self._sites = sites
        self._answers = answers
        self._release = release

    async def begin(self, ctx: Context, node_input: str) -> Event:
        """Tell a question or a follow-up from a new check-in."""
        if ctx.now.timestamp() >= ctx.state.get("until", 0):
            _forget_the_patient(ctx)
            await self._release.recall(ctx)
        if "released" not in ctx.state and self._sites.find(ctx.link):
            ctx.identify("", channel=self._sites.channel(ctx))
        outcome: Event | str = node_input
        while isinstance(outcome, str):  # They typed something in place of pressing a button.
            outcome = self._receive(ctx, outcome)
        return outcome

    async def on_message(self, ctx: Context) -> str | None:
        """Deal with what is no answer to the check-in's question, which is then put again."""
        text = ctx.input
        _note(ctx, text)
        if find_phone(text) or cues.introduces(ctx, text):
            if reply := self._answers.reply(ctx, self._answers.topics(ctx, text), text):
                ctx.state[OWED] = reply
            return None
        if cues.wants_a_person(ctx, text):
            ctx.handoff(ctx.text("lab_reason_asked"))
            return ""
        return self._answers.aside(ctx, text) or None

    async def offer_staff(self, ctx: Context) -> Event:
        """Offer a person to someone whose details keep missing. They may type new ones instead."""
        staff, again = ctx.text("lab_button_staff"), ctx.text("lab_button_again")
        choice = ctx.ask(ctx.text("lab_offer_staff"), [staff, again], other=True)
        asks = cues.wants_a_person(ctx, choice) or cues.is_just(ctx, choice, "yes")
        if choice == staff or asks:
            ctx.handoff(ctx.text("lab_reason_misses"))
            return Event(route="staff")
        if choice == again or cues.is_just(ctx, choice, "no"):
            return Event()
        if not find_phone(choice) and (aside := self._answers.aside(ctx, choice)):
            return Event(message=aside)
        _note(ctx, choice)
        return Event(output=choice)

    def _receive(self, ctx: Context, text: str) -> Event | str:
        if cues.is_just(ctx, text, "stop"):
            reminders.stop(ctx)
            return _done(ctx.text("lab_wont_write"))
        if cues.wants_a_person(ctx, text) and not find_phone(text):
            ctx.handoff(ctx.text("lab_reason_asked"))
            return _done()
        if cues.is_just(ctx, text, "menu"):
            return self._menu(ctx)
        topics = self._answers.topics(ctx, text)
        if cues.checks_in(ctx, text):
            return self._check_in(ctx, text, self._answers.reply(ctx, topics, text))
        if "patient" in ctx.state and cues.is_thanks(ctx, text):
            return Event(message=ctx.text("lab_thanked"), route="thanks")
        if "released" in ctx.state:
            return self._follow_up(ctx, text, topics)
        return self._before_release(ctx, text, topics)

    def _before_release(self, ctx: Context, text: str, topics: list[str]) -> Event | str:
        reply = self._answers.reply(ctx, topics, text)
        if reply and not cues.mentions(ctx, text, "visit"):
            return _done(f"{reply}\n\n{ctx.text('lab_can_check_in')}")
        asks = cues.is_question(ctx, text)
        if "patient" in ctx.state and not topics:
            why = asks or has_phrase(text, ctx.text("lab_why_words"))
            return self._check_in(ctx, text, ctx.text("lab_not_released") if why else "")
        # A check-in is itself the answer to a question about one's tests.
        for_us = any(cues.mentions(ctx, text, cue) for cue in ("visit", "orders", "fasting"))
        elsewhere = set(topics) - {"fasting"}
        if not reply and (elsewhere or (asks and not for_us and len(words(text)) > 3)):
            return self._unanswered(ctx, text)
        return self._check_in(ctx, text, reply)

    def _follow_up(self, ctx: Context, text: str, topics: list[str]) -> Event | str:
        writes = self._settings.reminders or self._settings.results_notice
        if (
            writes
            and cues.mentions(ctx, text, "remind")
            and not cues.mentions(ctx, text, "fasting")
        ):
            return Event(output=reminders.ASKED, route="remind")
        # Their own preparation comes before the lab's general word on fasting.
        others = [topic for topic in topics if topic != "fasting"]
        if reply := self._answers.reply(ctx, others, text):
            return _done(reply)
        tests = ", ".join(ctx.state.get("tests", ()))
        own = any(cues.mentions(ctx, text, cue) for cue in ("orders", "fasting"))
        own = own or not words(text) or has_phrase(text, tests)
        whom = cues.relation(ctx, text)
        if own and whom not in ("", ctx.state.get("writer", {}).get("relation")):
            return self._check_in(ctx, text, "")  # "My son needs his tests too."
        # The orders say where to go, if the lab has not.
        if set(others) <= {"address"} and (own or others):
            return Event(output=text, route="follow_up")
        if cues.is_question(ctx, text):
            return self._unanswered(ctx, text)
        return Event(route="thanks")

    def _menu(self, ctx: Context) -> Event | str:
        topics = self._answers.menu(ctx)
        check_in, staff = ctx.text("lab_button_check_in"), ctx.text("lab_button_staff")
        choice = ctx.ask(ctx.text("lab_menu"), [check_in, *topics, staff], other=True)
        if choice == check_in:
            return self._check_in(ctx, "", "")
        if choice == staff:
            ctx.handoff(ctx.text("lab_reason_asked"))
            return _done()
        return choice  # A topic's label asks about it, as it would if it were typed.

    def _unanswered(self, ctx: Context, question: str) -> Event | str:
        staff, check_in = ctx.text("lab_button_staff"), ctx.text("lab_button_check_in")
        otherwise = ctx.text("lab_button_no") if "released" in ctx.state else check_in
        choice = ctx.ask(ctx.text("lab_no_answer"), [staff, otherwise], other=True)
        if choice == staff or cues.is_just(ctx, choice, "yes"):
            key = (
                "lab_reason_unanswered"
                if self._settings.card == "reference"
                else "lab_reason_question"
            )
            ctx.handoff(ctx.text(key, question=question))
            return _done()
        if choice == check_in:
            return self._check_in(ctx, question, "")  # It may have held their name.
        if choice == otherwise or cues.is_just(ctx, choice, "no"):
            return Event(route="thanks")
        return choice

    def _check_in(self, ctx: Context, text: str, first: str) -> Event:
        another = "patient" in ctx.state
        ctx.state.pop(REMEMBERED, None)
        _forget_the_patient(ctx)
        if text != ctx.message:
            ctx.state[cues.WRITTEN] = text[:4000]
        if another:  # Staff must not take the next patient for the last.
            ctx.identify("", channel=self._sites.channel(ctx))
        _note_writer(ctx, text)
        return Event(message=first or None, output=text or None)


def _done(message: str | None = None) -> Event:
    return Event(message=message, route="done")


def _forget_the_patient(ctx: Context) -> None:
    for key in _OF_ONE_PATIENT:
        ctx.state.pop(key, None)


def _note(ctx: Context, text: str) -> None:
    """Keep what a message in the middle of a check-in says about whom it is for."""
    before = cues.written(ctx)
    ctx.state[cues.WRITTEN] = f"{before}\n{text}"[-4000:]
    # Before any miss, only "Who is this for?" makes someone repeat the name that they introduced.
    chose_own = "misses" not in ctx.state and same_name(text, cues.own_name(ctx, before))
    if chose_own or cues.is_just(ctx, text, "me"):
        ctx.state.pop("writer", None)
        ctx.state[cues.FOR_SELF] = True
    else:
        _note_writer(ctx, text)


def _note_writer(ctx: Context, text: str) -> None:
    if "writer" not in ctx.state and (relation := cues.relation(ctx, text)):
        ctx.state.pop(cues.FOR_SELF, None)
        ctx.state["writer"] = {"relation": relation, "name": cues.own_name(ctx, text)}
