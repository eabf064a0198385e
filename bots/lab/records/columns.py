"""Finding a table's header, and what each of its columns holds."""

from collections.abc import Iterable, Mapping, Sequence

from bots.lab.names import fold
from bots.lab.records.patients import BadRecords
from bots.lab.settings import Column, LabSettings

HEADER_WITHIN = 50  # rows

# Wordings after the bar are vaguer, and count only when none before it is present.
# "Patient" or "Pt" may come before any of them.
_WORDINGS: dict[Column, str] = {
    "id": "patient id, pt id, mrn, medical record number, medical record no, patient number, "
    "patient no, patient identifier | id, pid, record id, record number, chart number, chart no",
    "name": "patient name, full name | name, patient",
    "first_name": "first name, given name, given names, forename | first, given, fname",
    "middle_name": "middle name, middle names | middle, middle initial, mi",
    "last_name": "last name, family name, surname | last, family, lname",
    "phone": "phone, phone number, phone no, telephone, telephone number, tel, mobile, cell, "
    "mobile number, mobile no, mobile phone, cell phone, home phone, primary phone, "
    "contact number, contact phone, work phone, other phone, alt phone, phone 1, phone 2 |",
    "date_of_birth": "dob, date of birth, birth date | birthday, born",
    "test": "test name, test description, order name | test, tests, lab test, ordered test, "
    "test ordered, order description | order, procedure, panel",
    "status": "order status, test status | status",
    "preparation": "preparation, prep, preparation instructions, prep instructions, "
    "test preparation | instructions",
    "site": "site, site name, collection site, draw site | location, facility, clinic, branch",
    "ordered": "order date, date ordered, ordered on, ordered date, ordered at, request date, "
    "date requested, order date time, ordered date time, date time ordered | ordered, created",
    "appointment": "appointment, appointment date, appointment date time, appointment at, appt, "
    "appt date, appt date time, scheduled for, scheduled date, scheduled date time | "
    "scheduled, visit date, visit date time",
    "appointment_time": "appointment time, appt time, scheduled time | visit time",
}
_MEANINGS = {
    prefix + fold(wording) + suffix: (column, rank)
    for prefix in ("patient", "pt", "")
    for column, ranks in _WORDINGS.items()
    for rank, wordings in enumerate(ranks.split("|"))
    for wording in wordings.split(",")
    for suffix in (("", "number", "no") if column in ("phone", "id") else ("",))
    if wording and (not prefix or column not in ("status", "site"))
}

Layout = dict[Column, list[int]]


def recognise(cells: Sequence[str], mapping: Mapping[Column, str]) -> Layout:
    """The best-worded columns for each meaning, if this row were the header."""
    mapped = {_key(header): column for column, header in mapping.items()}
    found: dict[Column, dict[int, list[int]]] = {}
    for at, cell in enumerate(cells):
        if not 0 < len(cell) < 200:
            continue
        if key := mapped.get(_key(cell)):
            found.setdefault(key, {}).setdefault(0, []).append(at)
            continue
        meaning = _meaning(cell)
        if meaning and meaning[0] not in mapping:
            found.setdefault(meaning[0], {}).setdefault(meaning[1], []).append(at)
    return {column: ranks[min(ranks)] for column, ranks in found.items()}


def _meaning(header: str) -> tuple[Column, int] | None:
    return _MEANINGS.get(_key(header.partition("(")[0]))  # as in "DOB (dd/mm/yyyy)"


def _key(header: str) -> str:
    # "Patient #" is no name, and "Order #" no test.
    return fold(header.replace("#", " number "))


def header_score(rows: Iterable[Sequence[str]], mapping: Mapping[Column, str]) -> int:
    """How many columns the likeliest header among these rows names."""
    return max((len(recognise(cells, mapping)) for cells in rows), default=0)


def _unused_dates(cells: Sequence[str], layout: Layout, settings: LabSettings) -> list[Column]:
    """A column that the lab has not asked for must not be a reason to refuse the file."""
    days = settings.max_order_days
    if days or (days is None and _is_plainly_dated(cells, layout, settings)):
        return []  # An appointment to come keeps an old order, so both are needed.
    return ["ordered"] if settings.reminders else ["ordered", "appointment", "appointment_time"]


def _is_plainly_dated(cells: Sequence[str], layout: Layout, settings: LabSettings) -> bool:
    """Whether there is no doubt which columns date an order and its appointment."""
    dates: list[Column] = ["ordered", "appointment", "appointment_time"]
    if "ordered" not in layout or any(len(layout.get(column, ())) > 1 for column in dates):
        return False
    # A vague header such as "Created" may date the patient's record, and would hide today's orders.
    return "ordered" in settings.columns or _meaning(cells[layout["ordered"][0]]) == ("ordered", 0)


def read_header(cells: Sequence[str], settings: LabSettings) -> Layout:
    """The header's layout. Raises `BadRecords` if a column is missing or could be one of two."""
    mapping = settings.columns
    layout = recognise(cells, mapping)
    seen = f"The header seems to be: {', '.join(repr(cell[:40]) for cell in cells[:40] if cell)}."
    for column in mapping.keys() - layout.keys():
        cause = f'No column is headed "{mapping[column]}", as {column} in [lab.columns] says.'
        raise BadRecords(cause, seen)

    split: list[Column] = ["first_name", "middle_name", "last_name"]
    in_parts = "first_name" in layout and "last_name" in layout and "name" not in mapping
    if not in_parts and "name" not in mapping and ("first_name" in layout or "last_name" in layout):
        layout.pop("name", None)  # beside "Surname", "Name" is only half of a name
    unused: list[Column] = ["name"] if in_parts else split
    unused += _unused_dates(cells, layout, settings)
    layout = {column: places for column, places in layout.items() if column not in unused}

    needed: list[Column] = ["last_name" if in_parts else "name", "phone", "test"]
    if "appointment_time" in layout and "appointment" not in layout:
        layout["appointment"] = layout.pop("appointment_time")  # It holds the date too.
    if settings.require_date_of_birth:
        needed.append("date_of_birth")
    if missing := [column for column in needed if column not in layout]:
        raise BadRecords(
            f"No column was recognised as {' or '.join(missing)}. Give its header in bots.toml "
            f'under [lab.columns], as in: {missing[0]} = "Your header".',
            seen,
        )
    for column, places in layout.items():
        if len(places) > 1 and column != "phone":
            first, second = cells[places[0]], cells[places[1]]
            fix = f'Choose in bots.toml under [lab.columns], as in: {column} = "{first}".'
            if _key(first) == _key(second):
                fix = "Rename or remove one of them."
            raise BadRecords(f'Both "{first}" and "{second}" could be the {column} column. {fix}')
    return layout
