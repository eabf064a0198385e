"""The questions that code puts during a check-in. A patient may ask their own in between."""

from collections.abc import Sequence
from datetime import date

from bots import Context, read_dates
from bots.lab import cues
from bots.lab.answers import Answers
from bots.lab.likeness import differences, suffix_of
from bots.lab.names import same_name, words
from bots.lab.phones import find_phone, tail
from bots.lab.phrases import has_phrase

_TRIES = 3
_LEAD_IN = 10
"""A spoken date begins within this many words."""
_ASKED_AGAIN = "temp:lab_asked_again"
"""Set once the patient's details have been asked for in place of the writer's."""


class NeedsStaff(Exception):
    """The patient wants a person, or cannot answer. It holds the key of the reason's text."""


class Corrected(Exception):
    """The patient gave another phone number."""


class StartAgain(Exception):
    """The details are not the patient's. It holds the message that gave new ones, if any."""


class Asking:
    def __init__(self, ctx: Context, answers: Answers) -> None:
        self._ctx = ctx
        self._answers = answers

    def birth_date(self, written: str) -> date:
        ctx = self._ctx
        prompt = "lab_date_ask_theirs" if "writer" in ctx.state else "lab_date_ask"
        heard = False  # A date that came with the details has been read back already.
        if not written:
            written, heard = self._ask(ctx.text(prompt)), ctx.heard
        for _ in range(_TRIES):
            days = {self._label(day): day for day in self._dates(written, heard)}
            again = "lab_date_which" if days else "lab_date_unreadable"
            if len(days) == 1:
                [(label, day)] = days.items()
                if not heard or ctx.ask(ctx.text("read_back", values=label), bool):
                    return day
                again, days = prompt, {}
            written, heard = self._ask(ctx.text(again), [*days]), ctx.heard
            if written in days:
                return days[written]
        raise NeedsStaff("lab_reason_date")

    def _dates(self, written: str, heard: bool) -> list[date]:
        """People speak in sentences: "I was born on the 14th of March 1985"."""
        tokens, today = written.split(), self._ctx.now.date()
        endings = [" ".join(tokens[start:]) for start in range(_LEAD_IN if heard else 1)]
        return next(filter(None, (list(read_dates(one, born_by=today)) for one in endings)), [])

    def contact(self, name: str, phone: str) -> None:
        """Ask until they share it, which runs the step again with `ctx.contact` set."""
        ctx = self._ctx
        first = "lab_share_own_contact" if "writer" in ctx.state else "lab_share_contact"
        for prompt in (first, "lab_contact_missing", "lab_contact_missing"):
            answer = self._ask(ctx.text(prompt), share_contact=True)
            if cues.introduces(ctx, answer) and not has_phrase(answer, name):
                ctx.state.pop("writer", None)
                raise StartAgain(answer)
            if tail(other := find_phone(answer)) not in ("", tail(phone)):
                raise Corrected(other)
        raise NeedsStaff("lab_reason_contact")

    def writer(self, patient: str, relation: str, name: str) -> None:
        """Settle who writes for the patient, if anyone does. `name` is the writer's, if known."""
        state = self._ctx.state
        if not name and cues.is_on_behalf(self._ctx, cues.written(self._ctx)):
            name = self._own_name()
        # They may only have mentioned a relative, or given their own details for the patient's.
        confirmed = name and _ASKED_AGAIN in state and not same_name(name, patient)
        if not confirmed and (not name or _is_like(name, patient)):
            name = self._who_is_tested(patient, relation, name)
        if name:
            state["writer"] = {"relation": relation, "name": name}
        else:
            state.pop("writer", None)
            state[cues.FOR_SELF] = True

    def _who_is_tested(self, patient: str, relation: str, name: str) -> str:
        """The writer's name, or nothing if they are the patient."""
        ctx = self._ctx
        me, other = ctx.text("lab_button_me"), ctx.text("lab_button_someone_else")
        who = self._ask(ctx.text("lab_who_is_tested"), [me, other])
        if who == me or cues.is_just(ctx, who, "me"):
            return ""
        name = name or self._own_name()
        if not _is_like(name, patient):
            return name
        if same_name(who, patient):
            return ""
        if _ASKED_AGAIN in ctx.state:
            raise NeedsStaff("lab_reason_namesake")
        ctx.state[_ASKED_AGAIN] = True
        ctx.state["writer"] = {"relation": relation, "name": name}
        raise StartAgain("" if who == other else who)

    def _own_name(self) -> str:
        answer = self._ask(self._ctx.text("lab_writer_ask"))
        return cues.without(self._ctx, answer, "my_name_is")[:100] or "?"

    def _ask(self, prompt: str, choices: Sequence[str] = (), share_contact: bool = False) -> str:
        ctx, asked = self._ctx, prompt
        while True:
            if choices:
                answer = ctx.ask(asked, list(choices), other=True)
            else:
                answer = ctx.ask(asked, share_contact=share_contact)
            if cues.wants_a_person(ctx, answer):
                raise NeedsStaff("lab_reason_asked")
            if not (aside := self._answers.aside(ctx, answer)):
                return answer
            asked = f"{aside}\n\n{prompt}"

    def _label(self, day: date) -> str:
        # Buttons that release 1.0.0 posted have the English form, and must still answer.
        if self._ctx.user.language in ("", "en"):
            return f"{day.day} {day:%B %Y}"
        return self._ctx.text("lab_day", day=day)


def _is_like(name: str, patient: str) -> bool:
    """Whether the writer's name could be the patient's, or the first word of it."""
    if suffix_of(name) != suffix_of(patient):
        return False
    return (
        same_name(name, patient)
        or words(name) == words(patient)[:1]
        or bool(differences(name, patient))
    )
