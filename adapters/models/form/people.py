"""Whether a message leaves it open which of two people the form is about."""

from adapters.models.form import names
from core.find_values import Found
from core.read_values import negates
from core.texts.vocabulary import vocabulary

_LEAD_IN = 30


def introduces_self(text: str, name: Found) -> bool:
    before = text[max(0, name.start - _LEAD_IN) : name.start]
    return bool(vocabulary().pattern(r"\b%own_name%\W{0,3}(?:%title%\W{1,2})?$").search(before))


def other_in(text: str, found: list[Found]) -> tuple[bool, Found | None]:
    """Whether someone else is mentioned, and their name, as in "my husband Sam Cole"."""
    pattern = vocabulary().pattern
    for mention in pattern(r"\b%relative%\b").finditer(text):
        if not negates(text[max(0, mention.start() - _LEAD_IN) : mention.start()]):
            return True, names.at(text, mention.end())
    hints = pattern(r"\b%third_person%\b").finditer(text)
    return any(all(not n.start <= h.start() < n.end for n in found) for h in hints), None


def choices(text: str, given: list[str]) -> list[str]:
    """The names to offer as buttons, which need be less sure than a name that is taken.

    A first name is offered beside another's name, or the buttons would steer towards that one.
    """
    mention = vocabulary().pattern(r"\b%relative%\b").search(text)
    unspaced = mention and names.by_surname(text, mention.end())
    every = list(dict.fromkeys([*given, unspaced.value] if unspaced else given))
    whole = [name for name in every if not names.is_half(name)]
    parts = {word for name in whole for word in name.split()}
    return [name for name in every if name in whole or (whole and name not in parts)]


def joined_to(text: str, name: Found, language: str) -> Found | None:
    """The second name of "Rita Cole and Sam Cole"."""
    joint = vocabulary(language).pattern(r" ?(?:%and%\b|&|\+)").match(text, name.end)
    return joint and names.at(text, joint.end())
