"""A FHIR R4 server, which is only ever read. Each search has forms for servers that differ."""

import logging
import re
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from datetime import date

from bots import ConfigError
from bots.lab.phones import digits, formats
from bots.lab.records.categories import Categories
from bots.lab.records.fhir import (
    MOST_REPLACEMENTS,
    Resource,
    links,
    patient_id,
    read_order,
    read_patient,
    subject_of,
)
from bots.lab.records.fhir_client import FhirClient, Query
from bots.lab.records.fhir_http import Refused
from bots.lab.records.patients import Alert, Patient, Unavailable
from bots.lab.settings import LabSettings

log = logging.getLogger("bots.lab")

Found = list[Resource] | None  # None if the server refused the search

_NOBODY = ("Connection Check", "+12025550100", date(1900, 1, 1))
_SAMPLE = 100  # orders
_MOST_MERGED = 20  # earlier records of one patient


class ServerSource:
    """Anything short of a complete answer raises `Unavailable`, whose text quotes no patient."""

    def __init__(self, url: str, settings: LabSettings) -> None:
        self.needs_birth = False
        self._client = FhirClient(url, settings)
        self._region = settings.region
        self._categories = Categories(settings)
        self._failing = False
        self._alert: Alert

    @asynccontextmanager
    async def open(self, alert: Alert) -> AsyncIterator[str]:
        self._alert = alert
        async with self._client.open():
            summary = f"FHIR server {self._client.base}"
            try:
                await self._probe()
            except Refused as error:
                raise ConfigError(
                    f"{summary}: {error}. Its address is BOTS_LAB_RECORDS, and the bot signs in "
                    "with BOTS_LAB_FHIR_TOKEN or fhir_client_id."
                ) from None
            except Unavailable as error:
                log.warning("The FHIR server is unavailable: %s. Check BOTS_LAB_RECORDS.", error)
                summary += f" is unavailable: {error}. It is tried again for each patient."
            if self.needs_birth:
                summary += " searches only with a date of birth, so every patient is asked for one."
            yield summary

    async def candidates(self, name: str, phone: str, born: date | None = None) -> list[Patient]:
        patients = {}
        async with self._watched():
            # Servers compare phones as text and names by prefix, so either alone misses people.
            found = _union([await self._by_phone(phone), await self._by_name(name, born)])
            if found is None and born is None:
                await self._probe()  # The server may have been down when the bot started.
            for resource in _answered(found, "Patient"):
                current = await self._successor(resource)
                with suppress(ValueError):
                    patient = read_patient(current)
                    if born is None or patient.born == born.isoformat():
                        patients[patient.key] = patient
        return list(patients.values())

    async def patient(self, key: str) -> Patient | None:
        async with self._watched():
            resource = await self._successor(await self._by_id(key))
            try:
                patient = read_patient(resource)
            except ValueError:
                return None
            for one in dict.fromkeys([patient.key, key, *await self._predecessors(resource)]):
                for request in await self._orders(one):
                    try:
                        if order := read_order(request, self._categories):
                            patient.add(order)
                    except ValueError:
                        patient.incomplete = True
            return patient

    async def sample(self, keys: list[str]) -> list[Resource]:
        """These patients and their orders, or else some active orders and their patients."""
        if keys:
            requests = [request for key in keys for request in await self._orders(key)]
        else:
            listed = await self._client.search("ServiceRequest", [("status", "active")], _SAMPLE)
            if listed is None:
                raise Unavailable("it lists orders only by patient. Name one with --patient ID")
            requests = listed[:_SAMPLE]
        subjects = filter(None, keys or map(subject_of, requests))
        patients = {key: await self._by_id(key) for key in dict.fromkeys(subjects)}
        if missing := [key for key in keys if not patients.get(key)]:
            raise Unavailable(f"it has no Patient with the id {missing[0]!r}")
        for _ in range(MOST_REPLACEMENTS):
            wanted = {to for one in patients.values() for to in links(one, "replaced-by")}
            for reference in wanted:
                if patient_id(reference) not in patients:
                    patients[patient_id(reference)] = await self._linked(reference)
        return [*filter(None, patients.values()), *requests]

    @asynccontextmanager
    async def _watched(self) -> AsyncIterator[None]:
        """Staff hear once when look-ups fail, and once when they work."""
        try:
            yield
        except Unavailable as error:
            if not self._failing:
                self._failing = True
                await self._alert(f"Patients cannot check in. The FHIR server failed: {error}.")
            raise
        if self._failing:
            self._failing = False
            await self._alert("The FHIR server is answering again.")

    async def _probe(self) -> None:
        """Look for nobody, which tests the token and shows whether a birth date is needed."""
        name, phone, born = _NOBODY
        if await self._by_name(name, None) is None and await self._by_phone(phone) is None:
            _answered(await self._by_name(name, born), "Patient")
            self.needs_birth = True

    async def _by_phone(self, phone: str) -> Found:
        written = list(dict.fromkeys(map(_literal, [digits(phone), *formats(phone, self._region)])))
        for parameter in ("phone", "telecom"):
            together = await self._patients([[(parameter, ",".join(written))]])
            if together:
                return together
            # A server that takes one value may refuse the list, or take it for one long number.
            first, *others = ([(parameter, one)] for one in written)
            if (found := await self._patients([first])) is not None:
                return _union([found, await self._patients(others)])
        return None

    async def _by_name(self, name: str, born: date | None) -> Found:
        # Two words at a time, since "Lopez" is no prefix of "García-López".
        terms = [_literal(word) for word in re.findall(r"[^\s,.-]{2,}", name)[:5] or [name]]
        pairs = [[terms[0], term] for term in terms[1:]] or [[term] for term in terms]
        return _union([await self._by_words(pair, born) for pair in pairs])

    async def _by_words(self, pair: list[str], born: date | None) -> Found:
        """Search in the narrowest form that the server offers."""
        first, last = pair[0], pair[-1]
        in_parts = [[("given", a), ("family", b)] for a, b in ((first, last), (last, first))]
        one_word = [[[("name", last)]], [[("family", last)]]]
        if len(pair) == 2:
            forms = [[[("name", first), ("name", last)]], in_parts, *one_word]
        else:
            forms = [*one_word, in_parts]
        if born:
            dated = [
                [[*query, ("birthdate", born.isoformat())] for query in form] for form in forms
            ]
            forms = dated + forms
        for form in forms:
            if (found := await self._patients(form)) is not None:
                return found
        return None

    async def _patients(self, queries: list[Query]) -> Found:
        return _union([await self._client.search("Patient", query) for query in queries])

    async def _by_id(self, key: str) -> Resource:
        """An empty resource if there is no such patient."""
        found = _answered(await self._patients([[("_id", _literal(key))]]), "Patient")
        return next((one for one in found if one.get("id") == key), {})

    async def _orders(self, key: str) -> list[Resource]:
        # Some servers find nothing for a form of reference that they lack, and do not say so.
        answers = []
        typed = f"Patient/{key}"
        for whose in (("patient", key), ("patient", typed), ("subject", typed)):
            found = await self._client.search("ServiceRequest", [whose, ("status", "active")])
            if found is None:
                found = await self._client.search("ServiceRequest", [whose])
            # A server may also ignore a filter that it lacks, and send everyone's orders.
            if theirs := [request for request in found or () if subject_of(request) == key]:
                return theirs
            answers.append(found)
        _answered(_union(answers), "ServiceRequest")
        return []

    async def _successor(self, resource: Resource) -> Resource:
        """The record in use for this person. It is empty if the links lead to none."""
        for _ in range(MOST_REPLACEMENTS):
            if replacements := links(resource, "replaced-by"):
                resource = await self._linked(replacements[0])
        return {} if links(resource, "replaced-by") else resource

    async def _predecessors(self, current: Resource) -> list[str]:
        """The ids of records merged into this one, on which orders may have been left."""
        keys, references = [], links(current, "replaces")
        for at, reference in enumerate(references):
            if at == _MOST_MERGED:
                break
            earlier = await self._linked(reference)
            # Both records must say so, or one mistaken link would show another person's orders.
            if (await self._successor(earlier)).get("id") == current["id"]:
                keys.append(earlier["id"])
                references += [one for one in links(earlier, "replaces") if one not in references]
        return keys

    async def _linked(self, reference: str) -> Resource:
        """On another server, the same id is another person's."""
        relative = reference.removeprefix(f"{self._client.base}/")
        return await self._by_id(patient_id(relative)) if relative.startswith("Patient/") else {}


def _union(answers: Iterable[Found]) -> Found:
    given = [answer for answer in answers if answer is not None]
    return [resource for answer in given for resource in answer] if given else None


def _answered(found: Found, kind: str) -> list[Resource]:
    if found is None:
        raise Unavailable(f"it refused every search for a {kind} (HTTP 400, 422 or 501)")
    return found


def _literal(value: str) -> str:
    """Escape the characters that FHIR's search syntax gives a meaning."""
    return re.sub(r"([\\,$|])", r"\\\1", value)
