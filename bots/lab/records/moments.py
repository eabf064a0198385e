"""The dates of a table's orders and appointments, each with a time of day if it has one."""

import re
from datetime import date, datetime, time

from bots import read_dates
from bots.lab.records.patients import Problem, Report

_TIME = re.compile(
    r"""[ ,T]{1,3}(?:at\ )?
    (\d\d?)(?:[:.h](\d\d)(?::\d\d(?:\.\d+)?)?|(?=\ ?[ap]\.?m))
    (?:\ ?([ap])\.?m\.?)?
    (?:\ ?[-–]\ ?\d\d?:\d\d(?:\ ?am)?)?  # the end of a slot
    (?:\ [ECMP][SD]T)?$  # a label for the lab's own zone""",
    re.IGNORECASE | re.VERBOSE,
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ", re.IGNORECASE)
_SHORT_YEAR_FIRST = re.compile(r"(\d\d)\D(\d\d?)\D(\d\d)\D?")
_MIDNIGHT = "T00:00:00"  # how a database writes a day with no time


class Moments:
    """Only the whole table can tell whether the day or the month comes first."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._first_seen: dict[str, str] = {}

    def note(self, where: str, *cells: str) -> None:
        for cell in filter(None, cells):
            self._first_seen.setdefault(cell, where)

    def settle(self, order: str) -> dict[str, str]:
        """Each cell in ISO 8601. One that is unclear becomes empty, with a warning."""
        readings = {cell: _readings(cell) for cell in self._first_seen}
        orders = (set(found.values()) - {""} for found in readings.values())
        proven = {one.pop() for one in orders if len(one) == 1}
        order = order or (proven.pop() if len(proven) == 1 else "")
        settled = {}
        for cell, found in readings.items():
            fitting = [iso for iso, its in found.items() if not order or its in ("", order)]
            settled[cell] = fitting[0].removesuffix(_MIDNIGHT) if len(fitting) == 1 else ""
            if not settled[cell]:
                why = "is ambiguous; set date_order" if fitting else "cannot be read"
                reason = f"the date {cell!r} {why}, or write YYYY-MM-DD HH:MM. Its order is undated"
                self._report.warnings.append(Problem(self._first_seen[cell], reason))
        return settled


def _readings(cell: str) -> dict[str, str]:
    """What the cell can mean, each with the order of day and month that gives it."""
    try:
        if len(cell) > len("YYYY-MM-DD"):
            return {datetime.fromisoformat(cell).isoformat(): ""}
    except ValueError:
        pass
    clock = ""
    if found := _TIME.search(cell):
        hour, half = int(found[1]), (found[3] or "").lower()
        hour = hour % 12 + 12 * (half == "p") if half else hour
        try:
            clock = f"T{time(hour, int(found[2] or 0))}"
        except ValueError:
            return {}
        cell = cell[: found.start()]
    year = date.today().year
    cell = _WEEKDAY.sub("", cell)
    days = (_with_year_first(cell, year) | read_dates(cell)).items()
    # A two-digit year is read in two centuries, of which only one is near.
    return {f"{day}{clock}": order for day, order in days if abs(day.year - year) < 50}


def _with_year_first(cell: str, this_year: int) -> dict[date, str]:
    """26/12/20 may be a day in 2026, and reading it as one in 2020 would hide a current order."""
    found = _SHORT_YEAR_FIRST.fullmatch(cell)
    days = read_dates("20{}-{}-{}".format(*found.groups())) if found else {}
    return {day: "ymd" for day in days if this_year - 10 <= day.year <= this_year + 1}
