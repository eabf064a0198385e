"""A fixed text's placeholders: `{key}`, and those that follow the language's own rules.

`{count:day|days}` is the plural form for the count, and `{when:date}` or `{when:datetime}` is a
date as the language writes it. Babel is imported only when one of these is filled.
"""

import re
from collections.abc import Mapping
from datetime import date, datetime
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from core.errors import ConfigError
from core.templates import placeholders, render

if TYPE_CHECKING:
    from babel import Locale

_FORMATTED = re.compile(r"\{([^\W\d]\w*):(date|datetime|[^{}|]*\|[^{}]*)\}")
_PLURAL_ORDER = ("zero", "one", "two", "few", "many", "other")


@lru_cache(maxsize=4096)
def names_in(template: str) -> frozenset[str]:
    formatted = (found[1] for found in _FORMATTED.finditer(template))
    return frozenset(placeholders(template).union(formatted))


def check_text(name: str, text: object, original: str) -> str:
    """The text, if it can stand in for the original. Raises `ConfigError`."""
    if not isinstance(text, str) or not text.strip():
        raise ConfigError(f"The text {name} must be a string with something in it.")
    offered = names_in(original)
    if unknown := names_in(text) - offered:
        allowed = ", ".join(f"{{{one}}}" for one in sorted(offered)) or "plain words"
        raise ConfigError(
            f"The text {name} uses {{{min(unknown)}}}, but it can only use {allowed}."
        )
    return text


def fill(template: str, values: Mapping[str, Any], tag: str, key: str) -> str:
    if "{" not in template:
        return template

    def formatted(found: re.Match[str]) -> str:
        value, style = values.get(found[1]), found[2]
        if "|" in style:
            return _plural(value, style.split("|"), tag) if found[1] in values else found[0]
        return _date(value, style, tag) if isinstance(value, date) else f"{{{found[1]}}}"

    return render(_FORMATTED.sub(formatted, template), values, f"The text {key!r}")


@cache
def locale(tag: str) -> "Locale":
    """What Babel knows of the language, or its neutral data if it does not know it."""
    from babel import Locale, UnknownLocaleError

    try:
        return Locale.parse(tag, sep="-")
    except (UnknownLocaleError, ValueError):
        return locale(tag.rpartition("-")[0]) if "-" in tag else Locale("root")


def _plural(count: object, forms: list[str], tag: str) -> str:
    """The forms are in CLDR's order, and the last stands for any that are left out."""
    if not isinstance(count, int | float):
        return forms[-1]
    rule = locale(tag).plural_form
    order = [name for name in _PLURAL_ORDER if name in rule.tags or name == "other"]
    return forms[min(order.index(rule(count)), len(forms) - 1)]


def _date(value: date, style: str, tag: str) -> str:
    from babel.dates import format_date, format_time

    day = format_date(value, "long", locale(tag))
    if style == "date" or not isinstance(value, datetime):
        return day
    return f"{day}, {format_time(value, 'short', locale=locale(tag))}"
