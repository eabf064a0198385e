"""A FHIR R4 server that searches as the specification says, and no more kindly.

Phones are tokens, compared exactly. Names match by prefix, ignoring case and accents. Pages are
short, and their links are opaque.
"""

import re
import unicodedata

from aiohttp import web
from aiohttp.test_utils import TestServer

TOKEN = "fhir-test-token"


class FakeFhir:
    def __init__(self, resources=(), page_size=2):
        self.resources = list(resources)
        self.page_size = page_size
        self.requests = []
        self.failure = None
        """A function of the request, which may return a response to send instead."""
        self.link_base = None
        """Where links to further pages point, if not here."""
        self.ignored = set()
        """Search parameters that this server pretends not to know."""
        self._remainders = []

    async def __aenter__(self):
        app = web.Application()
        app.router.add_route("*", "/r4{rest:.*}", self._handle)
        self._server = TestServer(app, host="127.0.0.1")
        await self._server.start_server()
        self.url = str(self._server.make_url("/r4"))
        return self

    async def __aexit__(self, *_):
        await self.stop()

    async def stop(self):
        await self._server.close()

    async def _handle(self, request):
        self.requests.append(request)
        if self.failure and (response := self.failure(request)) is not None:
            return response
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            return outcome(401, "login")
        if request.method != "GET":
            return outcome(405, "not-supported")
        kind = request.match_info["rest"].removeprefix("/")
        if not kind and "_page" in request.query:
            return self._bundle(self._remainders[int(request.query["_page"])])
        if kind not in PARAMETERS:
            return outcome(404, "not-found")
        found = [resource for resource in self.resources if resource["resourceType"] == kind]
        for name, value in request.query.items():
            if name == "_count" or name in self.ignored:
                continue
            if name not in PARAMETERS[kind]:
                return outcome(400, "not-supported")
            options = [re.sub(r"\\(.)", r"\1", one) for one in re.split(r"(?<!\\),", value)]
            fits = PARAMETERS[kind][name]
            found = [resource for resource in found if any(fits(resource, o) for o in options)]
        return self._bundle(found)

    def _bundle(self, found):
        bundle = {"resourceType": "Bundle", "type": "searchset"}
        if found:
            bundle["entry"] = [{"resource": resource} for resource in found[: self.page_size]]
        if rest := found[self.page_size :]:
            url = f"{self.link_base or self.url}?_page={len(self._remainders)}"
            bundle["link"] = [{"relation": "next", "url": url}]
            self._remainders.append(rest)
        return web.json_response(bundle, content_type="application/fhir+json")


def outcome(status, code):
    body = {"resourceType": "OperationOutcome", "issue": [{"severity": "error", "code": code}]}
    return web.json_response(body, status=status, content_type="application/fhir+json")


def _plain(text):
    return "".join(c for c in unicodedata.normalize("NFD", text) if c.isalnum() or c in " '-")


def _has_name(patient, start):
    parts = [
        part
        for name in patient.get("name", [])
        for part in (name.get("text", ""), name.get("family", ""), *name.get("given", []))
    ]
    return any(_plain(part).lower().startswith(_plain(start).lower()) for part in parts)


def _has_phone(patient, value):
    return any((t["system"], t["value"]) == ("phone", value) for t in patient.get("telecom", []))


PARAMETERS = {
    "Patient": {
        "_id": lambda patient, value: patient["id"] == value,
        "name": _has_name,
        "phone": _has_phone,
    },
    "ServiceRequest": {
        "patient": lambda request, value: request["subject"]["reference"] == f"Patient/{value}",
        "status": lambda request, value: request["status"] == value,
    },
}
