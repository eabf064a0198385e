"""Replays a task's history to find the next question, or the finished arguments."""

from collections.abc import Sequence
from typing import Any

from adapters.models.form.kinds import Kind, kind_of
from adapters.models.form.names import insisted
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
from core.model import FINISH_TASK, ModelReply, ToolCall, Turn

_NOT_UNDERSTOOD = "Sorry, I didn't understand that."
_WHICH_DATE = "I'm not sure which date that is. Please write it like 25 March 1990."


def next_step(schema: dict[str, Any], history: Sequence[Turn]) -> ModelReply:
    turns = this_attempt(history)
    sheet = _Sheet({field: kind for field in fields_of(schema) if (kind := kind_of(field))})
    if len(turns) < len(history) and not sheet.missing():
        # Nothing is required, and the same empty answer would only be sent back again.
        sheet.doubts = dict.fromkeys(list(sheet.kinds)[:1], "")
    for turn in turns:
        if turn.role == "user":
            sheet.hear(turn.text)
        elif turn.role == "model":
            sheet.note_question(turn.text)
        elif result := finish_result(turn):
            for field, reason in refused(list(sheet.kinds), result).items():
                sheet.doubt(field, objection(reason) if field in sheet.values else "")
    return sheet.reply()


class _Sheet:
    def __init__(self, kinds: dict[Field, Kind]) -> None:
        self.kinds = kinds
        self.values: dict[Field, Any] = {}
        """In the order they were given, so that a correction can find the latest."""
        self.doubts: dict[Field, str] = {}
        """Fields to ask for again, each with what to say first."""
        self._asked: Field | None = None
        self._remark = ""
        self._unheard = ""

    def missing(self) -> list[Field]:
        empty = [field for field in self.kinds if field.required and field not in self.values]
        return list(dict.fromkeys([*self.doubts, *empty]))

    def doubt(self, field: Field, remark: str) -> None:
        self.values.pop(field, None)
        self.doubts[field] = remark

    def note_question(self, text: str) -> None:
        """Work out what was asked, by us or by the model that we stand in for."""
        missing = self.missing()
        ours = [field for field in missing if text.endswith(question(field))]
        words = set(key_words(text))
        theirs = [field for field in missing if words & (set(field.words) - {"of", "number"})]
        self._asked = next(iter(ours + theirs), None)
        self._remark = ""
        if self._asked in self.doubts:
            self.doubts[self._asked] = ""

    def hear(self, text: str) -> None:
        heard = Reading(text, self.kinds, self._asked, self.values).values
        repeated = not heard and text.casefold() == self._unheard
        self._unheard = text.casefold() if self._asked and not heard else ""
        # No rule knows every name, and nobody may be shut out by their own.
        if repeated and self._asked and self.kinds[self._asked] == "name" and insisted(text):
            heard = {self._asked: text.strip()}
        if any(self.values.get(field, value) != value for field, value in heard.items()):
            self._remark = "Thanks, I've changed that."
        else:
            self._remark = _NOT_UNDERSTOOD if self._asked and not heard else ""
        for field, value in heard.items():
            self.values.pop(field, None)
            self.doubts.pop(field, None)
            if value is UNCLEAR:
                self.doubt(
                    field, _WHICH_DATE if self.kinds[field] == "date" else "Please pick one."
                )
            else:
                self.values[field] = value
        if self._asked in heard:
            self._asked = None

    def reply(self) -> ModelReply:
        if missing := self.missing():
            remark = self.doubts.get(missing[0]) or self._remark
            return ModelReply(f"{remark} {question(missing[0])}".lstrip())
        given = {
            field: self.values[field]
            for field in self.kinds
            if field.required or self.values.get(field) is not None
        }
        return ModelReply(calls=[ToolCall(FINISH_TASK, arguments(given))])
