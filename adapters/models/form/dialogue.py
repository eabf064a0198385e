"""Replays a task's history to find the next question, or the finished arguments."""

import re
from typing import Any

from adapters.models.form import names
from adapters.models.form.kinds import is_full_name, is_named, kind_of
from adapters.models.form.presenting import literal
from adapters.models.form.reading import UNCLEAR, Reading
from adapters.models.questions import (
    Field,
    arguments,
    fields_of,
    finish_result,
    key_words,
    objection,
    question,
    refused,
    this_attempt,
)
from core.find_values import Kind
from core.model import FINISH_TASK, HistoryEntry, ModelReply, ModelRequest, ToolCall
from core.quoting import own_words
from core.read_values import agrees
from core.texts.files import Language, language, languages
from core.texts.vocabulary import SPACED, vocabulary

MAX_FAILURES = 2
"""After this many answers in a row that gave nothing, a person is offered."""
MAX_NAMES = 4

_QUESTION = r"[?？¿]|^%question%\b"
_MYSELF = r"\W{0,3}%myself%\W{0,3}"
_DISAGREES = r"\W{0,3}%no%\W{0,3}"
_POLITE = "%purpose%|%greeting%|%aside%|%thanks%|%agrees%|%yes%|%opener%"
_PLEASANTRY = rf"(?<!{SPACED})(?:{_POLITE})(?!{SPACED})"


def next_step(request: ModelRequest) -> ModelReply:
    schema, history = request.tools[-1].parameters, request.history
    turns = this_attempt(history)
    sheet = _Sheet(
        {field: kind for field in fields_of(schema) if (kind := kind_of(field))}, request
    )
    speakers = (turn.role for turn in turns if turn.role in ("user", "model"))
    if len(turns) < len(history) and next(speakers, None) == "model":
        sheet.recall(history[-len(turns) - 1])
    if len(turns) < len(history) and not sheet.missing():
        # Nothing is required, and the same empty answer would only be sent back again.
        sheet.doubts = dict.fromkeys(list(sheet.kinds)[:1], "")
    for turn in turns:
        if turn.role == "user":
            sheet.hear(own_words(turn.text), files=bool(turn.attachments or turn.left_out))
        elif turn.role == "model":
            sheet.note_question(turn.text)
        elif (result := finish_result(turn)) and "unconfirmed" in result.response:
            sheet.dispute(result.response["unconfirmed"])
        elif result:
            for field, reason in refused(list(sheet.kinds), result).items():
                sheet.doubt(
                    field, objection(reason, sheet.language) if field in sheet.values else ""
                )
    return sheet.reply()


def _is_pleasantry(text: str) -> bool:
    """Whether it only greets, thanks, agrees, asks for a moment or says why they came."""
    rest, found = vocabulary().pattern(_PLEASANTRY).subn("", text)
    return bool(found) and not any(map(str.isalnum, rest))


class _Sheet:
    def __init__(self, kinds: dict[Field, Kind], request: ModelRequest) -> None:
        self.kinds = kinds
        self.language = language(request.language)
        self._say, self._pattern = self.language.say, vocabulary(self.language.tag).pattern
        self._way_out = self._say("way_out", prefix=request.command_prefix)
        self._in_an_emergency = request.in_an_emergency
        # The person may have changed their language since a question was put.
        self._questions = {
            field: {question(field, one) for one in languages().values()} for field in kinds
        }
        for field in self._names():
            self._questions[field] |= {one.say("who") for one in languages().values()}
        self.values: dict[Field, Any] = {}
        """In the order they were given, so that a correction can find the latest."""
        self.doubts: dict[Field, str] = {}
        """Fields to ask for again, each with what to say first."""
        self._likely: dict[Field, str] = {}
        """Values to offer, but not to assume: those sent back, or a name given with no cue."""
        self._offered = False
        self._disputed: list[Field] = []
        """Those that were read back and not confirmed, until the reply has been read."""
        self._given = False
        """The latest message held a value."""
        self._asked: Field | None = None
        self._remark = ""
        self._unheard = ""
        self._first_name = ""
        self._last_message = ""
        self._people: list[str] | None = None
        """Set while it is open whom the form is about, with the names to choose from."""
        self._writer = ""
        self._proposed = ""
        """A name to offer as a button, since pressing it makes it the user's own words."""
        self._failures = 0
        """How many answers in a row have given nothing."""

    def recall(self, finished: HistoryEntry) -> None:
        """Note the details that a route has just sent back. Often only one of them was wrong."""
        result = finish_result(finished)
        for field in self.kinds:
            value: Any = result and result.call.args
            for name in field.path:
                value = value.get(name) if isinstance(value, dict) else None
            if isinstance(value, str):
                self._likely[field] = value

    def missing(self) -> list[Field]:
        empty = [field for field in self.kinds if field.required and field not in self.values]
        return list(dict.fromkeys([*self.doubts, *empty]))

    def doubt(self, field: Field, remark: str) -> None:
        self.values.pop(field, None)
        self.doubts[field] = remark

    def dispute(self, values: list[str]) -> None:
        held = {field: str(value) for field, value in self.values.items()}
        self._disputed = [field for field in self.kinds if held.get(field) in values]
        self._disputed = self._disputed or list(self.values)

    def note_question(self, text: str) -> None:
        """Work out what was asked, by us or by the model that we stand in for."""
        missing = self.missing()
        ours = [field for field in missing if any(one in text for one in self._questions[field])]
        words = set(key_words(text)) - vocabulary().words("field_of", "field_suffixes")
        theirs = [field for field in missing if words & set(field.words)]
        self._asked = next(iter(ours + theirs), None)
        self._remark = ""
        self._offered = self._asked in self._likely and any(
            self._offer(self._asked, one) in text for one in languages().values()
        )
        if self._asked in self.doubts:
            self.doubts[self._asked] = ""

    def hear(self, text: str, files: bool = False) -> None:
        disputed, self._disputed = self._disputed, []
        self._given = False
        self._read(text.strip(), files)
        if disputed and not (self._given or self.missing()):  # It names no fault, so ask for each.
            for field in disputed:
                if isinstance(value := self.values.get(field), str):
                    self._likely[field] = value
                self.doubt(field, self._say("misheard") if field is disputed[0] else "")
            self._remark = ""

    def _read(self, text: str, files: bool) -> None:
        if self._asked in self._likely and self._offered and agrees(text):
            self._record({self._asked: self._likely[self._asked]})
            return
        if self._asked and self._offered and self._pattern(_DISAGREES).fullmatch(text):
            self._likely.pop(self._asked, None)
            self._unheard = ""
            return
        if self._people is not None and self._writer and self._pattern(_MYSELF).fullmatch(text):
            self._record({self._names()[0]: self._writer})
            return
        reading = Reading(text, self.kinds, self._asked, self.values, self.language.tag)
        if reading.for_another:
            self._forget_the_person()
        heard = reading.values
        if reading.proposed:
            self._proposed, self._remark = reading.proposed, ""
            self._likely.pop(self._names()[0], None)
            self.doubt(self._names()[0], "")
            self._record(heard)
            return
        if reading.people is not None:
            self._people, self._writer = reading.people, reading.writer
            self._likely.pop(self._names()[0], None)
            self.doubt(self._names()[0], "")
            self._record(heard)
            return
        # A greeting has often asked for the name before the form is first heard from.
        unasked = not (heard or self._asked or self._last_message) and names.is_plain(text)
        if unasked := unasked and self.missing()[:1] == self._names()[:1] != []:
            heard = dict.fromkeys(filter(is_full_name, self._names()[:1]), text)
        # Once half of a name is given, a word such as "Vale" is its other half.
        polite = _is_pleasantry(text) and not (self._first_name and names.is_half(text))
        if polite:
            whole_names = set(filter(is_full_name, self._names()))
            heard = {field: value for field, value in heard.items() if field not in whole_names}
        # No rule knows every name, and nobody may be shut out by their own.
        elif not heard and text.casefold() == self._unheard and names.insisted(text):
            heard = {field: text for field in self._names() if field is self._asked}
        halved = self._complete_name(heard, text)
        if halved and self._people:  # They have chosen, and only the rest of the name is missing.
            self._people = []

        if any(self.values.get(field, value) != value for field, value in heard.items()):
            self._remark = self._say("changed")
        elif reading.for_another or halved:
            self._remark = (
                self._say("half_a_name") if halved else "" if heard else self._say("theirs")
            )
        elif unasked and heard and not text.istitle():
            self._remark = self._say("have_name", name=literal(text))
        else:
            self._remark = "" if heard else self._puzzled(text, files)
        self._unheard = text.casefold() if self._asked and not heard else ""
        self._last_message = text
        failed = self._asked and all(value is UNCLEAR for value in heard.values())
        self._failures = self._failures + 1 if failed and not halved else 0
        if reading.correcting and heard and not self.values and not halved:
            heard = self._likely | heard
        self._record(heard)
        if not (heard or self._asked or polite) and names.is_whole(text):
            self._likely |= dict.fromkeys(self._names()[:1], text)
            self._unheard = text.casefold()

    def _names(self) -> list[Field]:
        return [field for field, kind in self.kinds.items() if kind == "name"]

    def _forget_the_person(self) -> None:
        self._likely.clear()
        for field, kind in self.kinds.items():
            if kind in ("name", "phone", "email") or is_named(field, "field_birth"):
                self.values.pop(field, None)

    def _complete_name(self, heard: dict[Field, Any], text: str) -> bool:
        """Hold back half of a full name, or join it to its other half. Says if one is held."""
        for field in filter(is_full_name, self._names()):
            name, first = heard.get(field), self._first_name
            if not isinstance(name, str) or not names.is_half(name):
                continue
            if name.casefold() == first.casefold():
                continue
            # Only halves that were typed one after the other count as the user's own words.
            if first and self._last_message.endswith(first) and text.startswith(name):
                heard[field] = f"{first} {name}"
            else:
                self._first_name = heard.pop(field)
                self.values.pop(field, None)
                self._likely.pop(field, None)
                return True
        return False

    def _puzzled(self, text: str, files: bool) -> str:
        """What to say to a message that gave nothing."""
        if not self._asked:
            return ""
        if files:
            return self._say("no_files")
        if _is_pleasantry(text):
            return ""
        kind = self.kinds[self._asked]
        if kind in ("phone", "date") and re.search(r"\d", text):
            return self._say(f"which_{kind}")
        known = [self.values[field] for field in self._names() if self.values.get(field)]
        if len(known) == 1 and names.is_whole(text):
            return self._say("have_name", name=literal(known[0]))
        asks = self._pattern(_QUESTION).search(text)
        remark = self._say("no_answers" if asks else "not_understood")
        stuck = self._pattern(r"\b%wants_out%\b").search(text)
        return " ".join(filter(None, [remark, self._in_an_emergency, stuck and self._way_out]))

    def _offer(self, field: Field, language: Language) -> str:
        return " " + language.say("offer", value=literal(self._likely[field]))

    def _record(self, heard: dict[Field, Any]) -> None:
        self._given |= bool(heard)
        for field, value in heard.items():
            self.values.pop(field, None)
            self.doubts.pop(field, None)
            if value is UNCLEAR:
                self.doubt(
                    field,
                    self._say("which_date" if self.kinds[field] == "date" else "which_choice"),
                )
            else:
                self.values[field] = value
        if self._asked in heard:
            self._asked = None
        if not self.values.keys().isdisjoint(self._names()):
            self._people, self._proposed = None, ""

    def _ask(self, field: Field) -> ModelReply:
        remark = self.doubts.get(field) or self._remark
        if self._failures >= MAX_FAILURES and self._way_out not in remark:
            remark = f"{remark} {self._way_out}"
        asked, buttons = question(field, self.language), []
        if self._people is not None and field in self._names():
            asked, buttons = self._say("who"), self._people[:MAX_NAMES]
        elif self._proposed and field in self._names():
            buttons = [self._proposed]
        # Straight after details were sent back, offering them would invite the same mistake.
        elif field in self._likely and self._last_message:
            asked += self._offer(field, self.language)
            if self._likely[field].casefold() == self._unheard:  # We are unsure of what we read.
                buttons = [self._say("yes").capitalize(), self._say("no").capitalize()]
        return ModelReply(f"{remark} {asked}".lstrip(), suggestions=buttons)

    def reply(self) -> ModelReply:
        if missing := self.missing():
            return self._ask(missing[0])
        given = {
            field: self.values[field]
            for field in self.kinds
            if field.required or self.values.get(field) is not None
        }
        return ModelReply(calls=[ToolCall(FINISH_TASK, arguments(given))])
