"""A function node's question to the user, and how the answer is read."""

import enum
import inspect
from collections.abc import Mapping
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel, TypeAdapter, ValidationError

from core.errors import RunError
from core.values import words

MAX_CHOICES = 20


class Question:
    def __init__(self, prompt: str, type: Any, share_contact: bool, texts: Mapping[str, str]):
        self.prompt = prompt
        self.share_contact = share_contact
        self._type = type
        self.choices = _choices(type, texts)
        if isinstance(type, list | tuple) and not type:
            raise RunError(f"ctx.ask({prompt!r}) was given no choices.")
        if len(self.choices) > MAX_CHOICES:
            raise RunError(f"ctx.ask({prompt!r}) has over {MAX_CHOICES} choices. Ask for text.")
        if inspect.isclass(type) and issubclass(type, BaseModel):
            raise RunError(f"ctx.ask takes one value. Use a task agent to fill {type.__name__}.")

    def read(self, answer: str, position: int) -> Any:
        """The value that the visit's answer at `position` stands for. Raises `Misread`."""
        answer = answer.strip()
        if answer in self.choices:
            return self.choices[answer]
        for label, value in self.choices.items():
            if words(label) == words(answer) != []:
                return value
        if self.choices and self._type is not bool:
            raise Misread(self, position, "")
        try:
            return TypeAdapter(self._type).validate_python(answer)
        except ValidationError as error:
            raise Misread(self, position, error.errors()[0]["msg"]) from None


class Unanswered(BaseException):
    """Unwinds the author's function so that its node can ask."""

    def __init__(self, question: Question) -> None:
        self.question = question


class Misread(Unanswered):
    """An answer does not fit, so its question is put again, and so are those after it."""

    def __init__(self, question: Question, position: int, why: str) -> None:
        super().__init__(question)
        self.position = position
        self.why = why


def _choices(type: Any, texts: Mapping[str, str]) -> dict[str, Any]:
    if type is bool:
        return {texts["button_yes"]: True, texts["button_no"]: False}
    if isinstance(type, enum.EnumType):
        members: list[enum.Enum] = list(type)
        return {str(member.value): member for member in members}
    if get_origin(type) is Literal:
        type = get_args(type)
    return {str(value): value for value in type} if isinstance(type, list | tuple) else {}
