"""FHIR R4 resources in bulk: a Bundle, a JSON list or NDJSON."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from pydantic import ValidationError

from bots.lab.names import fold
from bots.lab.records.categories import Categories
from bots.lab.records.fhir import (
    MOST_REPLACEMENTS,
    MaybeNotLab,
    NotInUse,
    Resource,
    links,
    patient_id,
    read_order,
    read_patient,
    subject_of,
)
from bots.lab.records.patients import BadRecords, Order, Patient, Problem, Report
from bots.lab.settings import LabSettings

Entry = tuple[str, str, Any]  # where it is in the file, its full URL, and the resource


def read_entries(text: str, report: Report) -> Iterator[Entry]:
    """The resources in a Bundle, a JSON list or NDJSON."""
    lines = re.finditer(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text)
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        if error.msg != "Extra data":
            raise _broken(error.lineno) from None
    else:
        report.form = f"FHIR JSON, {report.form}"
        yield from _unwrap("the resource", "", document)
        return
    report.form = f"FHIR NDJSON, {report.form}"
    for number, line in enumerate(lines, 1):
        if line[0].strip():
            try:
                document = json.loads(line[0])
            except ValueError:
                # Whose order it held is unknown, so nobody's list could be trusted.
                raise _broken(number) from None
            yield from _unwrap(f"line {number}", "", document)


def _broken(line: int) -> BadRecords:
    return BadRecords(f"Line {line} is not valid JSON. The file may be half written: export again.")


def _unwrap(where: str, url: str, document: Any) -> Iterator[Entry]:
    if isinstance(document, dict) and document.get("resourceType") == "Bundle":
        document = document.get("entry") or []
    if not isinstance(document, list):
        yield where, url, document
        return
    for number, entry in enumerate(document, 1):
        if isinstance(entry, dict) and "resource" in entry:
            yield from _unwrap(f"entry {number}", str(entry.get("fullUrl", "")), entry["resource"])
        else:
            yield f"entry {number}", "", entry


def read_resources(
    entries: Iterable[Entry], settings: LabSettings, report: Report
) -> list[Patient]:
    """The patients among these resources, with their orders, which may come first."""
    reader = _Reader(settings, report)
    others: set[str] = set()
    for where, url, resource in entries:
        kind = resource.get("resourceType") if isinstance(resource, dict) else None
        if kind and fold(str(kind)) not in ("patient", "servicerequest"):
            others.add(str(kind))
            continue
        report.rows += 1
        try:
            if kind == "Patient":
                reader.add_patient(where, url, resource)
            elif kind == "ServiceRequest":
                reader.add_request(where, resource)
            else:
                raise ValueError(f"its resourceType is {kind!r}, not Patient or ServiceRequest")
        except ValueError as error:
            report.rejected.append(Problem(where, _reason(error)))
    report.ignored = sorted(others)
    return reader.finish()


class _Reader:
    """Holds resources until all are read, since a reference may point forward."""

    def __init__(self, settings: LabSettings, report: Report) -> None:
        self._needs_birth = settings.require_date_of_birth
        self._categories = Categories(settings)
        self._report = report
        self._patients: dict[str, Patient] = {}
        self._keys: dict[str, str] = {}  # by full URL
        self._not_in_use: set[str] = set()
        self._replaced: dict[str, tuple[str, str]] = {}  # where each is, and its replacement
        self._requests: list[tuple[str, str, Order | None]] = []  # None if it cannot be told
        self._unclear: list[str] = []  # where the orders are that may not be the lab's

    def add_patient(self, where: str, url: str, resource: Resource) -> None:
        key = str(resource.get("id") or url)
        if url:
            self._keys[url] = key
        if replacements := links(resource, "replaced-by"):
            self._replaced[key] = where, replacements[0]
            return
        try:
            patient = read_patient(resource, url)
        except NotInUse:
            self._not_in_use.add(key)
            return
        if self._needs_birth and not patient.born:
            raise ValueError("no full birthDate, which require_date_of_birth needs")
        if self._patients.setdefault(patient.key, patient) != patient:
            raise ValueError(f"an earlier Patient has the id {patient.key!r}")
        if resource.get("birthDate") and not patient.born:
            self._report.warnings.append(Problem(where, "birthDate is not YYYY-MM-DD"))

    def add_request(self, where: str, resource: Resource) -> None:
        try:
            order = read_order(resource, self._categories, self._report)
        except ValueError as error:
            self._requests.append((where, subject_of(resource), None))
            if not isinstance(error, MaybeNotLab):
                raise
            self._unclear.append(where)
        else:
            if order:
                self._requests.append((where, subject_of(resource), order))
            else:
                self._report.closed_orders += 1

    def finish(self) -> list[Patient]:
        report = self._report
        for key, (where, _) in self._replaced.items():
            if (current := self._successor(key)) in self._patients or current in self._not_in_use:
                report.replaced[key] = current
            else:
                report.rejected.append(Problem(where, "it is replaced by no usable Patient"))
        for where, subject, order in self._requests:
            key = self._keys.get(subject, subject)
            key = report.replaced.get(key, key)
            if owner := self._patients.get(key):
                if order:
                    owner.add(order)
                else:
                    owner.incomplete = True
            elif order and key in self._not_in_use:
                report.closed_orders += 1
            elif order:
                reason = f"its subject {subject!r} is no usable Patient"
                report.rejected.append(Problem(where, reason))
        report.patients_left_out = len(self._not_in_use) + len(report.replaced)
        if self._unclear:
            doubt = (
                f"open orders that may not be the lab's are left out ({len(self._unclear):,}, the "
                "first here); set categories, or add a test that has none to [lab.preparation]"
            )
            report.warnings.append(Problem(self._unclear[0], doubt))
        return list(self._patients.values())

    def _successor(self, key: str) -> str:
        for _ in range(MOST_REPLACEMENTS):
            if key in self._replaced:
                _, reference = self._replaced[key]
                # On another server, the same id is another person's.
                relative = patient_id(reference) if reference.startswith("Patient/") else ""
                key = self._keys.get(reference, relative)
        return key


def _reason(error: ValueError) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    first = error.errors()[0]
    return f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
