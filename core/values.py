"""Values as they are stored, shown and compared."""

import re
import unicodedata
from typing import Any

from pydantic_core import PydanticSerializationError, from_json, to_json

from core.errors import RunError
from core.events import Event

# Thai, Lao, Burmese, Khmer, kana, Han and Hangul: no space marks where a name ends.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\u1100-\u11ff"
_WORD = re.compile(rf"\d+|[{_UNSPACED}]|[^\W\d_{_UNSPACED}]+")
_STROKED = str.maketrans("øłđħı", "oldhi")
_MARKUP = re.compile(r"[\\`*_\[\]<>~|&]|^ *[#+=-]|(?<=\d)[.)](?= )", re.MULTILINE)


def stored(value: Any, what: str) -> Any:
    """A copy of `value` as it would come back from the store, so a restart changes nothing."""
    if value is None:
        return None
    if isinstance(value, Event):
        raise RunError(f"{what} is an Event, which only a function node gives. Use a plain value.")
    try:
        return from_json(to_json(value, inf_nan_mode="null", by_alias=True))
    except (PydanticSerializationError, ValueError) as error:
        raise RunError(
            f"{what} cannot be stored as JSON ({error}). Use plain data or a pydantic model."
        ) from error


def as_text(value: Any) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return to_json(value).decode()


def valid_text(text: str) -> str:
    """`text` without lone surrogates, which JSON can carry to us but UTF-8 cannot store."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def escape(text: str) -> str:
    """Make `text` show as it is inside a message, which is otherwise read as Markdown."""
    return _MARKUP.sub(lambda found: f"{found[0][:-1]}\\{found[0][-1]}", text)


def words(text: str) -> list[str]:
    """The words and numbers in `text`, without case, accents or punctuation."""
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text.casefold()).translate(_STROKED)
        text = "".join(
            str(unicodedata.decimal(char, char))
            for char in letters
            if unicodedata.category(char) not in ("Mn", "Mc", "Lm", "Cf")
        )
    return _WORD.findall(text.lower())


class Wording:
    """A text in which to look for phrases, whatever their case, accents, spacing or punctuation."""

    def __init__(self, text: str) -> None:
        self.words = words(text)
        self._joined = "".join(self.words)
        self._breaks = {0}
        end = 0
        for word in self.words:
            end += len(word)
            self._breaks.add(end)

    def has(self, squeezed: str) -> bool:
        """Whether `squeezed`, a phrase's `words` joined, is here and cuts no word in two."""
        at = self._joined.find(squeezed) if squeezed else -1
        while at >= 0:
            if at in self._breaks and at + len(squeezed) in self._breaks:
                return True
            at = self._joined.find(squeezed, at + 1)
        return False
