"""FHIR R4: what Patient and ServiceRequest resources say."""

import re
from contextlib import suppress
from datetime import date, datetime
from typing import Any, Literal

from pydantic import BaseModel
from pydantic.alias_generators import to_camel

from bots.lab.names import read_name, spellings
from bots.lab.phones import read_phones
from bots.lab.records.categories import NO_CATEGORY, Categories, Category
from bots.lab.records.known_tests import Asked
from bots.lab.records.patients import Order, Patient, Report

Resource = dict[str, Any]

MOST_REPLACEMENTS = 5  # `replaced-by` links in a row, which may form a loop


class NotInUse(ValueError):
    """A sound record, of a patient who is inactive or has died."""


class MaybeNotLab(ValueError):
    """An open order that does not show whether it is the lab's."""


class _Element(BaseModel, alias_generator=to_camel, coerce_numbers_to_str=True):
    """Only the fields that the bot reads."""


class _Coding(_Element):
    system: str = ""
    code: str = ""
    display: str = ""


class _Concept(_Element):
    text: str = ""
    coding: tuple[_Coding, ...] = ()

    def label(self) -> str:
        labels = [self.text, *(c.display for c in self.coding), *(c.code for c in self.coding)]
        return next(filter(None, map(str.strip, labels)), "")

    def category(self) -> Category:
        label, code = self.label(), self.coding[0].code if self.coding else ""
        names = [n for c in self.coding for n in (c.code, c.display, f"{c.system}|{c.code}")]
        return Category(label if code in ("", label) else f"{label} [{code}]", [label, *names])


class _Period(_Element):
    start: str = ""
    end: str = ""


class _Dated(_Element):
    """Something that a patient may have stopped using."""

    use: str = ""
    period: _Period | None = None

    def is_current(self) -> bool:
        if self.use == "old" or self.period is None:
            return self.use != "old"
        return not _is_after_now(self.period.start) and not _is_before_now(self.period.end)


def _is_before_now(moment: str) -> bool:
    """A year, a month or a day is past only once all of it is."""
    if "T" in moment:
        return datetime.fromisoformat(moment).timestamp() < datetime.now().timestamp()
    return moment < date.today().isoformat()[: len(moment)]


def _is_after_now(moment: str) -> bool:
    return not _is_before_now(moment) if "T" in moment else moment > date.today().isoformat()


class _Value(_Dated):
    """An Identifier or a ContactPoint."""

    system: str = ""
    value: str = ""
    type: _Concept | None = None


class _Name(_Dated):
    text: str = ""
    family: str = ""
    given: tuple[str | None, ...] = ()


class _Reference(_Element):
    reference: str = ""
    display: str = ""


class _Patient(_Element):
    id: str = ""
    active: bool = True
    deceased_boolean: bool = False
    deceased_date_time: str = ""
    identifier: tuple[_Value, ...] = ()
    name: tuple[_Name, ...] = ()
    telecom: tuple[_Value, ...] = ()
    birth_date: str = ""


class _Repeat(_Element):
    bounds_period: _Period | None = None


class _Timing(_Element):
    repeat: _Repeat | None = None


class _Request(_Element):
    status: Literal["draft", "active", "on-hold", "revoked", "completed", "entered-in-error"]
    intent: str = "order"
    do_not_perform: bool = False
    category: tuple[_Concept, ...] = ()
    code: _Concept | None = None
    specimen: tuple[_Reference, ...] = ()
    patient_instruction: str = ""
    authored_on: str = ""
    occurrence_date_time: str = ""
    occurrence_period: _Period | None = None
    occurrence_timing: _Timing | None = None
    location_code: tuple[_Concept, ...] = ()
    location_reference: tuple[_Reference, ...] = ()

    def asked(self) -> Asked:
        code = self.code or _Concept()
        names = [code.label(), *(coding.display for coding in code.coding if coding.display)]
        return Asked(names, [f"{c.system}|{c.code}" for c in code.coding], bool(self.specimen))

    def is_still_due(self) -> bool:
        """Whether it names a time for the test, however roughly, that is not yet past."""
        repeat = self.occurrence_timing.repeat if self.occurrence_timing else None
        period = self.occurrence_period or (repeat and repeat.bounds_period) or _Period()
        last = self.occurrence_date_time or period.end or period.start
        return bool(last) and not _is_before_now(last.partition("T")[0])


def read_patient(resource: Resource, url: str = "") -> Patient:
    """Raises `ValueError`, with the reason, for a patient who could not check in."""
    found = _Patient.model_validate(resource)
    if not found.active or found.deceased_boolean or found.deceased_date_time:
        raise NotInUse
    names = []
    for name in sorted(found.name, key=lambda name: name.use != "official"):
        if name.is_current():
            given = " ".join(filter(None, name.given))
            in_parts = (given and name.family) or not name.text
            names += spellings(given, name.family) if in_parts else read_name(name.text)
    phones = []
    for contact in found.telecom:
        if contact.system in ("phone", "sms") and contact.is_current():
            with suppress(ValueError):
                phones += read_phones(contact.value)
    key, names = found.id or url, list(filter(None, names))
    for what, value in {"id": key, "name": names, "phone number": phones}.items():
        if not value:
            raise ValueError(f"no {what}")
    born = found.birth_date[:10] if re.match(r"\d{4}-\d\d-\d\d", found.birth_date) else ""
    return Patient(key, _record_number(found.identifier) or key, names, phones, born)


def _record_number(identifiers: tuple[_Value, ...]) -> str:
    """Only an identifier marked as a record number: another could be a national one."""
    for identifier in identifiers:
        codes = [coding.code for coding in identifier.type.coding] if identifier.type else []
        if "MR" in codes or "mrn" in identifier.system.lower():
            return identifier.value
    return ""


def read_order(resource: Resource, ours: Categories, report: Report | None = None) -> Order | None:
    """None for a request that is not an open lab order. Raises `ValueError` if it cannot tell."""
    found = _Request.model_validate(resource)
    if found.status != "active" or found.do_not_perform or not found.intent.endswith("order"):
        return None
    test = found.code.label() if found.code else ""
    categories = [concept.category() for concept in found.category if concept.label()]
    verdict = ours.judge(categories, found.asked())
    if report:
        label = " + ".join(category.label for category in categories or [NO_CATEGORY])
        report.categories[label, verdict] += 1
    if verdict == "other":
        return None
    if verdict == "unclear":
        raise MaybeNotLab
    if not test:
        raise ValueError("an open order with no test")
    sites = [r.display for r in found.location_reference] + [c.label() for c in found.location_code]
    site, ordered = next(filter(None, sites), ""), _moment(found.authored_on)[:10]
    appointment = _moment(found.occurrence_date_time)
    if not appointment and found.is_still_due():
        ordered = ""  # so that it is never too old
    return Order(test, found.patient_instruction.strip(), site, ordered, appointment)


def _moment(written: str) -> str:
    """Nothing for a year or a month alone, which FHIR allows."""
    try:
        moment = datetime.fromisoformat(written)
    except ValueError:
        return ""
    return moment.isoformat() if "T" in written else moment.date().isoformat()


def subject_of(request: Resource) -> str:
    """The id, or else the full URL, of the patient that a ServiceRequest is for."""
    return patient_id(_reference(request.get("subject")))


def patient_id(reference: str) -> str:
    named = re.search(r"(?:^|/)Patient/([^/]+)(?:/_history/[^/]+)?$", reference)
    return named[1] if named else reference


def links(patient: Resource, kind: Literal["replaced-by", "replaces"]) -> list[str]:
    """The references in a Patient's links of one kind."""
    every = patient.get("link")
    objects = [one for one in every if isinstance(one, dict)] if isinstance(every, list) else []
    return [_reference(one.get("other")) for one in objects if one.get("type") == kind]


def _reference(element: Any) -> str:
    return str(element.get("reference", "")) if isinstance(element, dict) else ""
