"""What FHIR resources mean, alike in a file and on a server, and how real servers are searched."""

import asyncio
import json
from contextlib import AsyncExitStack
from datetime import date
from pathlib import Path

import pytest
from typer.testing import CliRunner

from bots.lab.commands import app
from bots.lab.identity import Claim, matches
from bots.lab.records.file_source import FileSource
from bots.lab.records.files import read_file
from bots.lab.records.server_source import ServerSource
from bots.lab.settings import LabSettings
from tests.bots.lab.exports import ROWS, ndjson, resources, save
from tests.bots.lab.test_flow import JANE, lab
from tests.bots.lab.test_sources import opened
from tests.fakes.fhir import TOKEN, FakeFhir, outcome

CODE_SET = "https://fhir.example.org/codeSet/6000"
LAB = {"coding": [{"system": "http://snomed.info/sct", "code": "108252007"}]}
IMAGING = {"coding": [{"system": "http://snomed.info/sct", "code": "363679005"}]}
LOINC, CPT = "http://loinc.org", "http://www.ama-assn.org/go/cpt"
SPECIMEN = {"specimen": [{"reference": "Specimen/1"}]}
NOT_TESTS = [
    *("Turn every two hours", "Low sodium diet", "Potassium chloride 20 mEq by mouth"),
    *("Iron infusion", "Monoclonal antibody infusion", "Plasma exchange", "Blood pressure check"),
    *("Stress test", "Urine output", "NG tube", "Hepatitis B vaccine", "Fasting", "Sleep study"),
    *("Vitamin B12 injection", "Pain level", "Depression screen", "Cambio de vendaje", "换药"),
]
TESTS = [
    *("TSH", "TSH with reflex to free T4", "HbA1c", "CBC w/ diff", "PT/INR", "CT/NG", "BMP"),
    *("Vitamin D, 25-hydroxy", "Vitamin B12 and folate", "Iron and TIBC", "Urine culture"),
    *("Hepatitis C antibody", "HIV-1/2 Ag/Ab", "Pregnancy test", "Liver function tests", "PSA"),
    *("24-hour urine protein", "Glucose tolerance test (2 h)", "C-reactive protein", "Pap smear"),
    *("Zonulin [Mass/volume] in Serum or Plasma", "SARS-CoV-2 PCR", "Type and screen"),
    *("Hepatitis B panel", "Glucose measurement (procedure)", "Strep A throat swab"),
    *("Throat swab", "QuantiFERON-TB Gold", "Celiac screen", "U&E", "Sirolimus trough"),
    *("Hemograma completo", "Perfil lipídico", "Общий анализ крови", "血常规"),
]


def local(code, display):
    return {"coding": [{"system": CODE_SET, "code": code, "display": display}]}


def person(id="jane", **fields):
    return resources(ROWS[:1])[1] | {"id": id} | fields


def order(test, *categories, of="jane"):
    request = resources(ROWS[:1])[0] | {"subject": {"reference": f"Patient/{of}"}}
    return request | {"code": {"text": test}, "category": list(categories)}


def coded(test, system, code):
    return order(test) | {"code": {"text": test, "coding": [{"system": system, "code": code}]}}


def link(kind, reference):
    return [{"type": kind, "other": {"reference": reference}}]


@pytest.fixture(params=["file", "server"])
async def jane_in(request):
    """Jane as a check-in would find her among these resources, or None."""
    async with AsyncExitStack() as stack:

        async def find(items, **options):
            settings = LabSettings(fhir_token=TOKEN, **options)
            items = [*items, person("other", name=[{"text": "Al Poe"}])]
            if request.param == "file":
                source = FileSource(save(ndjson(items)), settings)
            else:
                fhir = await stack.enter_async_context(FakeFhir(items))
                source = ServerSource(fhir.url, settings)
            await stack.enter_async_context(opened(source))
            claim = Claim("Jane Doe", "555-1234")
            found = matches(claim, await source.candidates(claim.name, claim.phone), settings)
            assert len(found) < 2
            return await source.patient(found[0].key) if found else None

        yield find


def told(patient):
    return sorted(one.test for one in patient.orders)


async def test_only_lab_orders_are_told(jane_in):
    orders = [
        order("CBC", LAB, local("1", "Outpatient")),
        order("Ferritin", local("2513", "Laboratory")),
        order("TSH"),
        order("Psychiatry", local("2", "Referral")),
        order("Turn every two hours", {"text": "Nursing"}),
        order("CT head", IMAGING, local("1", "Outpatient")),
    ]
    jane = await jane_in([person(), *orders])
    assert (told(jane), jane.incomplete) == (["CBC", "Ferritin", "TSH"], False)


@pytest.mark.parametrize(
    "unclear",
    [
        order("Polysomnography", local("3", "Sleep Lab")),
        order("Biopsy", LAB, IMAGING),
        order("Referral to psychiatrist"),
        order("Chest X-ray"),
        order("CT head"),
        *map(order, NOT_TESTS),
        coded("Anything", "http://snomed.info/sct", "80053"),
        coded("Office visit", CPT, "99213"),
        coded("MR Brain WO contrast", LOINC, "30657-1"),
        coded("Blood pressure panel", LOINC, "85354-9"),
        order("Ultrasound-guided biopsy") | SPECIMEN,
    ],
)
async def test_an_order_that_may_not_be_the_labs_is_left_to_staff(jane_in, unclear):
    jane = await jane_in([person(), unclear])
    assert (jane.orders, jane.incomplete) == ([], True)


async def test_an_order_with_no_category_is_told_on_evidence_that_it_is_a_test(jane_in):
    known = [coded("A", LOINC, "3016-3"), coded("B", CPT, "84443"), order("C") | SPECIMEN]
    known += map(order, [*TESTS, "House  MIX", "Own screen 2"])
    settings = {"preparation": {"House mix": "Fast."}, "withhold": ["own screen"]}
    jane = await jane_in([person(), *known], **settings)
    assert (told(jane), jane.incomplete) == (sorted(one["code"]["text"] for one in known), False)


async def test_a_lab_can_say_that_every_order_is_its_own(jane_in):
    items = [person(), order("A"), order("B", local("7", "X")), order("C", IMAGING)]
    assert told(await jane_in(items, categories="*")) == ["A", "B", "C"]


@pytest.mark.parametrize(("test", "referred"), [("TSH", True), ("Turn every two hours", False)])
async def test_listing_categories_hides_no_test_that_lacks_one(jane_in, test, referred):
    jane = await jane_in([person(), order(test)], categories="7")
    assert (jane.orders, jane.incomplete) == ([], referred)


def test_the_admin_is_shown_where_the_first_unclear_order_is():
    items = [person(), order("TSH"), order("Turn every two hours"), order("Walk")]
    [warning] = read_file(save(ndjson(items)), LabSettings()).report.warnings
    assert warning.where == "line 3" and "(2," in warning.reason


@pytest.mark.parametrize("listed", ["7", f"{CODE_SET}|7", "klinische  CHEMIE"])
async def test_a_lab_lists_its_own_categories(jane_in, listed):
    items = [person(), order("A", local("7", "Klinische Chemie")), order("B", LAB)]
    jane = await jane_in(items, categories=[listed])
    assert (told(jane), jane.incomplete) == (["A"], False)
    items += [order("TSH"), order("Turn every two hours")]
    assert told(await jane_in(items, categories=f"{listed}, None")) == ["A", "TSH"]


@pytest.mark.parametrize(
    ("period", "current"),
    [
        ({"end": "2019"}, False),
        ({"end": "2019-05-01T10:00:00Z"}, False),
        ({"start": "2999-01"}, False),
        ({"start": "2019", "end": str(date.today().year)}, True),
        ({"start": "2019-05-01T10:00:00+02:00", "end": "2999-12-31T00:00:00.000Z"}, True),
    ],
)
async def test_a_phone_counts_only_within_its_period(jane_in, period, current):
    phones = [{"system": "phone", "value": "555-1234", "period": period}]
    phones.append({"system": "phone", "value": "555-9999"})
    assert bool(await jane_in([person(telecom=phones)])) == current


@pytest.mark.parametrize("active", [True, False])
async def test_a_replaced_record_leads_to_its_successor_with_the_orders_of_both(jane_in, active):
    old = person("old", active=active, link=link("replaced-by", "Patient/mid"))
    mid = person("mid", active=False, link=link("replaced-by", "Patient/jane/_history/2"))
    new = person(link=link("replaces", "Patient/old") + link("replaces", "Patient/other"))
    jane = await jane_in(
        [old, mid, new, order("A", LAB, of="old"), order("B", LAB), order("C", LAB, of="other")]
    )
    assert (jane.key, told(jane)) == ("jane", ["A", "B"])


@pytest.mark.parametrize(
    "target", ["Patient/old", "Patient/gone", "https://elsewhere.example/Patient/jane"]
)
async def test_a_replacement_that_leads_nowhere_is_no_patient(jane_in, target):
    old = person("old", link=link("replaced-by", target))
    jane = await jane_in([old, person(), order("A", LAB, of="old")])
    assert (jane.key, jane.orders) == ("jane", [])


async def test_a_record_that_is_replaced_while_staff_decide_is_followed():
    items = [person("old", link=link("replaced-by", "Patient/jane")), person(), order("A", LAB)]
    settings = LabSettings(fhir_token=TOKEN)
    async with FakeFhir(items) as fhir, opened(ServerSource(fhir.url, settings)) as source:
        assert told(await source.patient("old")) == ["A"]
    assert told(read_file(save(ndjson(items)), settings).get("old")) == ["A"]


@pytest.mark.parametrize(
    "gone", [{"deceasedBoolean": True}, {"deceasedDateTime": "2020-01-01"}, {"active": False}]
)
def test_dead_and_inactive_patients_are_left_out_and_not_rejected(gone):
    items = [order("A", LAB, of="x"), person("x", **gone), person()]
    records = read_file(save(ndjson(items)), LabSettings())
    report = records.report
    assert (len(records), report.rejected, report.closed_orders) == (1, [], 1)


@pytest.mark.parametrize("manners", [None, "cerner", "epic", "medplum"])
@pytest.mark.parametrize("name", ["Jane Doe", "Doe, Jane"])
async def test_each_server_finds_a_patient_and_her_orders(manners, name):
    crowd = [person(f"d{n}", name=[{"given": ["Al"], "family": "Doe"}]) for n in range(5)]
    crowd = [one | {"telecom": []} for one in crowd]
    settings = LabSettings(fhir_token=TOKEN)
    born = date.fromisoformat(ROWS[0][3]) if manners == "epic" else None
    async with FakeFhir([person(), order("A", LAB), *crowd], manners=manners) as fhir:
        fhir.most_matches = 3
        async with opened(ServerSource(fhir.url, settings)) as source:
            # The number is written as no search for it would find.
            [jane] = await source.candidates(name, "(202) 555-1234", born)
            assert told(await source.patient(jane.key)) == ["A"]
            for part in ("Zed", "Z Y"):
                assert await source.candidates(part, "555-0000", born) == []
            assert source.alerts == []


async def test_a_server_that_takes_one_value_is_still_searched_by_phone():
    jane = person(telecom=[{"system": "phone", "value": "202.555.1234"}])
    async with (
        FakeFhir([jane], manners="cerner") as fhir,
        opened(ServerSource(fhir.url, LabSettings(fhir_token=TOKEN))) as source,
    ):
        assert len(await source.candidates("Jnae Deo", "+1 202 555 1234")) == 1


@pytest.mark.parametrize("down_at_first", [False, True])
async def test_everyone_is_asked_their_birth_date_if_the_server_needs_it(
    monkeypatch, down_at_first
):
    monkeypatch.setenv("BOTS_LAB_FHIR_TOKEN", TOKEN)
    async with FakeFhir(resources(), manners="epic") as fhir:
        fhir.failure = lambda _: outcome(503, "transient") if down_at_first else None
        async with lab(f'records = "{fhir.url}"') as chat:
            fhir.failure = None
            if down_at_first:
                assert "can't reach" in str(await chat.say(JANE))
            fhir.requests.clear()
            *_, question = await chat.say("I am Al Poe, my phone number is 555-0000.")
            assert ("date of birth" in question, fhir.requests) == (True, [])
            await chat.say("1990-12-25")
            assert "patient" not in chat.state
            [again] = await chat.say(JANE)
            assert again == question.rpartition("copy.\n\n")[2]  # less the privacy notice
            await chat.say(ROWS[0][3])
            assert ROWS[0][4] in "".join(await chat.press("Approve"))


def check(*arguments):
    return asyncio.to_thread(CliRunner().invoke, app, ["check", *arguments])


MIXED = [person(), order("A", LAB), order("B", local("2", "Referral")), order("C", local("7", "X"))]


async def test_check_shows_the_categories_that_it_met(monkeypatch):
    monkeypatch.setenv("BOTS_LAB_FHIR_TOKEN", TOKEN)
    async with FakeFhir(MIXED) as fhir:
        for records in (str(save(ndjson(MIXED))), fhir.url):
            found = json.loads((await check(records, "--json")).stdout)
            assert [tuple(row.values()) for row in found["categories"]] == [
                ("108252007", "lab", 1),
                ("Referral [2]", "other", 1),
                ("X [7]", "unclear", 1),
            ]
            assert "Referral [2]: 1, left out" in (await check(records)).stdout


async def test_check_asks_for_a_patient_where_orders_cannot_be_listed(monkeypatch):
    monkeypatch.setenv("BOTS_LAB_FHIR_TOKEN", TOKEN)
    async with FakeFhir(MIXED, manners="cerner") as fhir:
        assert "--patient" in str((await check(fhir.url)).exception)
        assert "X [7]: 1" in (await check(fhir.url, "--patient", "jane")).stdout
        assert "'nobody'" in str((await check(fhir.url, "--patient", "nobody")).exception)


async def test_check_follows_a_replaced_record_out_of_its_sample(monkeypatch):
    monkeypatch.setenv("BOTS_LAB_FHIR_TOKEN", TOKEN)
    old = person("old", link=link("replaced-by", "Patient/jane"))
    async with FakeFhir([old, person(), order("A", LAB, of="old")]) as fhir:
        found = json.loads((await check(fhir.url, "--json")).stdout)
    assert (found["open_orders"], found["patients_left_out"], found["rejected"]) == (1, 1, [])


async def test_check_keeps_the_token_for_the_server_in_records(monkeypatch):
    monkeypatch.setenv("BOTS_LAB_FHIR_TOKEN", TOKEN)
    async with FakeFhir() as ours, FakeFhir() as other:
        save(f'[lab]\nrecords = "{ours.url}"', Path("bots.toml"))
        assert "another server" in str((await check(other.url)).exception)
        assert other.requests == []
