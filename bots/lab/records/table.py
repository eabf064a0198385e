"""Turning a table with one row for each order into patients."""

import hashlib
import re
from collections.abc import Iterable
from datetime import date
from itertools import chain, islice

from bots import read_dates
from bots.lab.names import fold, read_name, same_name, spellings
from bots.lab.phones import read_phones
from bots.lab.records.columns import HEADER_WITHIN, read_header, recognise
from bots.lab.records.moments import Moments
from bots.lab.records.patients import BadRecords, Order, Patient, Problem, Report
from bots.lab.settings import Column, LabSettings

Row = tuple[int, list[str]]  # its number as an editor shows it, and its cells

_OPEN = (
    "open, active, pending, ordered, new, requested, scheduled, booked, due, outstanding, "
    "awaiting collection, pending collection, not collected, standing"
)
_CLOSED = (
    "cancelled, canceled, completed, complete, closed, done, final, resulted, reported, collected, "
    "revoked, discontinued, void, voided, deleted, expired, entered in error, draft, on hold, "
    "drawn, specimen collected, specimen received, preliminary, corrected, amended"
)
_READY = "final, resulted, reported, results ready, result ready"
_FOOTER = re.compile(
    r"\W*(?:(?:grand )?total|page \d|end of report|printed|generated|\d+ (?:row|record|order)s?\b)",
    re.IGNORECASE,
)
_BLANKS = {"null", "n/a", "#n/a", "nan", "\\n", "-", "--", "—"}


def read_table(rows: Iterable[Row], settings: LabSettings, report: Report) -> list[Patient]:
    """The table's patients. What was understood, and what was not, goes in the report."""
    filled = ((number, cells) for number, cells in rows if any(map(str.strip, cells)))
    top = list(islice(filled, HEADER_WITHIN))
    if not top:
        raise BadRecords("The file is empty. Export it again.")
    scores = [len(recognise(cells, settings.columns)) for _, cells in top]
    start = scores.index(max(scores))
    table = _Table(top[start][1], settings, report)
    for number, cells in chain(top[start + 1 :], filled):
        table.add(f"row {number}", cells)
    return table.finish()


def _lacks(column: Column, effect: str) -> Problem:
    fix = f'if there is one, write {column} = "Its header" under [lab.columns]'
    return Problem("header", f"no {column} column, so {effect}; {fix}")


class _Table:
    def __init__(self, header: list[str], settings: LabSettings, report: Report) -> None:
        self._settings = settings
        self._report = report
        self._header = header
        header = [cell.strip() for cell in header]
        self._layout = read_header(header, settings)
        self._places = {column: places[0] for column, places in self._layout.items()}
        used = set(chain(*self._layout.values()))
        report.columns = {c: [header[at] for at in places] for c, places in self._layout.items()}
        report.ignored = [cell for at, cell in enumerate(header) if cell and at not in used]
        if "id" not in self._layout:
            alike = "rows with one name, phone and birth date are one patient"
            report.warnings.append(_lacks("id", alike))
        if "status" not in self._layout:
            report.warnings.append(_lacks("status", "every order is open"))
        if settings.max_order_days and "ordered" not in self._layout:
            report.warnings.append(_lacks("ordered", "max_order_days leaves nothing out"))
        if settings.reminders and "appointment" not in self._layout:
            report.warnings.append(_lacks("appointment", "no reminders"))

        self._statuses = (
            {fold(status): "open" for status in ["", *_OPEN.split(",")]}
            | {fold(status): "closed" for status in _CLOSED.split(",")}
            | {fold(status): "ready" for status in _READY.split(",")}
            | {fold(status): kind for status, kind in settings.statuses.items()}
        )
        self._today = date.today()
        self._patients: dict[str, Patient] = {}
        self._doubtful: set[str] = set()  # the ids on rejected rows
        # An export repeats these few values on many rows, so each is read and stored once.
        self._orders: dict[tuple[str, ...], Order | None] = {}
        self._moments = Moments(report)
        self._births: dict[str, dict[date, str]] = {}
        self._first_seen: dict[str, str] = {}

    def add(self, where: str, cells: list[str]) -> None:
        if cells == self._header:  # repeated on each page of a report
            return
        if not any(cells[1:]) and _FOOTER.match(cells[0]):
            return
        self._report.rows += 1
        cells = [_clean(cell) for cell in cells] + [""] * (len(self._header) - len(cells))
        row = {column: cells[at] for column, at in self._places.items()}
        try:
            if any(cells[len(self._header) :]):
                raise ValueError("more cells than the header; quote text that holds the separator")
            patient = self._patient(where, row, [cells[at] for at in self._layout["phone"]])
            order = self._order(where, row)
        except ValueError as error:
            self._report.rejected.append(Problem(where, str(error)))
            self._doubtful.add(row.get("id", ""))
            return
        if order:
            patient.add(order)
        elif self._settings.results_notice and self._status(row) == "ready":
            patient.resulted.append(row["test"])

    def finish(self) -> list[Patient]:
        """Settle what only the whole table can tell."""
        order = self._settings.date_order or self._date_order()
        moments = self._moments.settle(order)
        for patient in self._patients.values():
            if moments:
                patient.orders = [_dated(one, moments) for one in patient.orders]
            patient.incomplete |= patient.key in self._doubtful
            if patient.born:
                patient.born = self._birth_date(patient, order)
        return list(self._patients.values())

    def _patient(self, where: str, row: dict[Column, str], phone_cells: list[str]) -> Patient:
        if "name" in row:
            names = read_name(row["name"])
        else:
            names = spellings(f"{row['first_name']} {row.get('middle_name', '')}", row["last_name"])
        if not any(map(str.isalpha, names[0])):
            raise ValueError("no name")
        if "\ufffd" in names[0]:
            raise ValueError(f"the name {names[0]!r} has lost letters; export the file as UTF-8")
        born = row.get("date_of_birth", "")
        key = row["id"] if "id" in row else _made_up_id(names[0], *phone_cells, born)
        if not key:
            raise ValueError("no patient id")
        row["id"] = key

        known = self._patients.get(key)
        if known and known.names != names and not same_name(names[-1], known.names[-1]):
            raise ValueError(f"the id {key!r} has another name on an earlier row")
        if born and born not in self._births:
            self._births[born] = read_dates(born, born_by=self._today)
            self._first_seen[born] = where
        if known and born and known.born not in ("", born):
            if not self._births[born].keys() & self._births[known.born].keys():
                raise ValueError(f"the id {key!r} has another date of birth on an earlier row")
        elif not known and not born and self._settings.require_date_of_birth:
            raise ValueError("no date of birth, which require_date_of_birth needs")

        patient = known or Patient(key, key, names, [])
        self._add_phones(patient, where, phone_cells)
        patient.born = patient.born or born  # as written, until `finish`
        self._patients[key] = patient
        return patient

    def _add_phones(self, patient: Patient, where: str, cells: list[str]) -> None:
        reasons = []
        for cell in cells:
            if cell and cell not in patient.phones:
                try:
                    found = read_phones(cell)
                except ValueError as error:
                    reasons.append(str(error))
                else:
                    patient.phones += [phone for phone in found if phone not in patient.phones]
        if not patient.phones:
            raise ValueError(reasons[0] if reasons else "no phone number")
        del patient.phones[:-10]  # bounded, to stay linear
        self._report.warnings += [Problem(where, reason) for reason in reasons]

    def _status(self, row: dict[Column, str]) -> str | None:
        return self._statuses.get(fold(row.get("status", "")))

    def _order(self, where: str, row: dict[Column, str]) -> Order | None:
        """Its dates are as written, until `finish`."""
        status, ordered, day = row.get("status", ""), row.get("ordered", ""), row.get("appointment")
        appointment = f"{day} {row.get('appointment_time', '')}".strip() if day else ""
        about = (row["test"], row.get("preparation", ""), row.get("site", ""))
        cells = (status, *about, ordered, appointment)
        if cells not in self._orders:
            if (kind := self._status(row)) is None:
                raise ValueError(
                    f"the status {status!r} is unknown; "
                    'list it in bots.toml under [lab.statuses] as "open", "closed" or "ready"'
                )
            self._orders[cells] = Order(*cells[1:]) if kind == "open" else None
            if kind == "open":
                self._moments.note(where, ordered, appointment)
        order = self._orders[cells]
        if order is None:
            self._report.closed_orders += 1
        elif not order.test and (status or order.preparation):
            raise ValueError("an open order with no test")
        return order if order and order.test else None

    def _date_order(self) -> str:
        """The order of day and month that the column's own dates prove, where it matters."""
        orders = {text: set(found.values()) - {""} for text, found in self._births.items()}
        proven = set(chain(*(order for order in orders.values() if len(order) == 1)))
        unclear = next((text for text, order in orders.items() if len(order) > 1), None)
        if unclear is None:
            return ""
        if len(proven) == 1:
            return proven.pop()
        raise BadRecords(
            f"The date of birth on {self._first_seen[unclear]} is ambiguous: the day or the month "
            f"could come first, and the other rows {'disagree' if proven else 'do not tell'}. "
            'Set date_order = "dmy" or "mdy" in bots.toml under [lab].',
            f"It is {unclear!r}.",
        )

    def _birth_date(self, patient: Patient, order: str) -> str:
        found = self._births[patient.born]
        days = [day for day, its in found.items() if not order or its in ("", order)]
        if len(days) == 1:
            return days[0].isoformat()
        why = "could be in either century" if days else "cannot be read"
        if len(patient.born) == 5 and patient.born.isdecimal():
            why = "is a spreadsheet's count of days, which has two possible starts"
        reason = f"the date of birth {patient.born!r} of {patient.key} {why}; write YYYY-MM-DD"
        needed = self._settings.require_date_of_birth
        problems = self._report.rejected if needed else self._report.warnings
        problems.append(Problem(self._first_seen[patient.born], reason))
        return ""


def _dated(order: Order, moments: dict[str, str]) -> Order:
    """An appointment that is unclear may be yet to come, so its order must not count as old."""
    appointment = moments.get(order.appointment, "")
    if order.appointment and not appointment:
        return order._replace(ordered="", appointment="")
    return order._replace(ordered=moments.get(order.ordered, "")[:10], appointment=appointment)


def _clean(cell: str) -> str:
    cell = cell.strip()
    if len(cell) > 4 and cell[0] not in "='":
        return cell
    if cell.startswith('="') and cell.endswith('"'):  # how exports make Excel keep leading zeros
        return cell[2:-1]
    if cell.startswith("'") and cell[1:2] in "+0123456789":
        return cell[1:]
    return "" if cell.lower() in _BLANKS else cell


def _made_up_id(*cells: str) -> str:
    return "#" + hashlib.sha256("\n".join(map(fold, cells)).encode()).hexdigest()[:12]
