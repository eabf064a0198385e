"""Reading dates of birth without guessing."""

import re
from contextlib import suppress
from datetime import date

_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_TIME = re.compile(r"[t\s]\d{1,2}:\d\d.*")
_FILLERS = {"st", "nd", "rd", "th", "of", "the"}
_OLDEST = 110  # years; decides whether a two-digit year has one century or two


def readings(text: str, today: date) -> dict[date, str]:
    """Every date of birth that the text can mean, with the order of day and month that gives it.

    The order is "dmy", "mdy", or "" where the text reads the same under both.
    """
    parts = re.findall(r"\d+|[^\W\d_]+", _TIME.sub("", text.lower()))
    parts = [part for part in parts if part not in _FILLERS]
    found: dict[date, str] = {}
    for order, year, month, day in _arrangements(parts):
        for full_year in _years(year, today):
            with suppress(ValueError, OverflowError):
                born = date(full_year, int(month), int(day))
                if 1880 < born.year <= today.year:
                    found[born] = "" if born in found else order
    return found


def spell(day: date) -> str:
    return f"{day.day} {_MONTHS[day.month - 1].title()} {day.year}"


def _arrangements(parts: list[str]) -> list[tuple[str, str, str, str]]:
    """(order, year, month, day) for each way to take the parts."""
    numbers = [part for part in parts if part.isdecimal()]
    if len(parts) == 1 and numbers and len(packed := parts[0]) == 8:
        year_last = _arrangements([packed[:2], packed[2:4], packed[4:]])
        return [("", packed[:4], packed[4:6], packed[6:]), *year_last]
    if len(parts) != 3 or len(numbers) < 2:
        return []
    if len(numbers) == 3:
        a, b, c = numbers
        return [("", a, b, c)] if len(a) == 4 else [("dmy", c, b, a), ("mdy", c, a, b)]
    word = next(part for part in parts if not part.isdecimal())
    day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
    months = [at for at, name in enumerate(_MONTHS, 1) if len(word) > 2 and name.startswith(word)]
    return [("", year, str(month), day) for month in months]


def _years(year: str, today: date) -> list[int]:
    if len(year) != 2:
        return [int(year)] if len(year) == 4 else []
    both = (1900 + int(year), 2000 + int(year))
    return [full for full in both if 0 <= today.year - full <= _OLDEST]
