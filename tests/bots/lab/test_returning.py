"""Release with no card, remembered patients, reminders and results."""

from datetime import UTC, datetime, timedelta

import pytest

from bots.lab.records.categories import Categories
from bots.lab.records.fhir import read_order
from bots.lab.records.moments import Moments
from bots.lab.records.patients import Report
from bots.lab.settings import LabSettings
from tests.bots.lab.clinic import INIT, OWN, buttons, clinic, details, export, row

HOUR, DAY = 3600, 86400
WRITING = "reminders = true\nresults_notice = true"


def in_days(days):
    return (datetime.now(UTC) + timedelta(days)).isoformat(timespec="minutes")


async def released(chat):
    await chat.say(details())
    await chat.press("Approve")


async def exported(chat, *rows):
    export(*rows)
    await chat.restart()


@pytest.mark.parametrize(
    ("name", "contact", "at_once"),
    [("Jane Doe", OWN, True), ("Jane Mae Doe", OWN, False), ("Jane Doe", "+12025550199", False)],
)
async def test_only_an_exact_match_on_the_patients_own_phone_needs_no_card(name, contact, at_once):
    async with clinic(f"release_at_once = true\n{INIT}") as chat:
        await chat.say(details(name, "14 March 1985"))
        assert ("Lipid" in str(await chat.say(contact, own_contact=True))) == at_once
        assert ("Approve" in buttons(chat)) != at_once


async def test_a_remembered_patient_is_answered_from_the_records_as_they_are_now():
    async with clinic("remember_days = 2", row(), row(test="Ferritin")) as chat:
        await released(chat)
        await exported(chat, row(how="Fast for 8 hours."), row(test="Cortisol"))
        await chat.advance(DAY)
        answer = (await chat.say("how long do I fast?"))[0]
        assert "8 hours" in answer
        assert "a new order" in answer
        assert "Ferritin" not in answer
        assert "Cortisol" not in answer
        assert "8 hours" not in str(await chat.say("how long do I fast?", user="stranger"))
        await chat.advance(DAY + 1)
        assert "name" in (await chat.say("how long do I fast?"))[-1]


@pytest.mark.parametrize("verbatim", ["true", "false"])
async def test_a_reminder_comes_once_a_day_ahead(verbatim):
    async with clinic(f"{WRITING}\nverbatim = {verbatim}", row(at=in_days(3))) as chat:
        await released(chat)
        await chat.press("Yes, please")
        assert await chat.advance(2 * DAY - HOUR / 2) == []
        [reminder] = await chat.advance(HOUR / 2 + 1)
        assert "Jane Doe has a lab appointment" in reminder
        assert "Fast for 12 hours." in reminder
        assert await chat.advance(2 * HOUR) + await chat.advance(DAY) == []


async def test_a_reminder_moves_with_the_records():
    async with clinic(WRITING, row(at=in_days(3))) as chat:
        await released(chat)
        await chat.say("yes")
        await exported(chat, row(at=in_days(1.5)))
        assert "reminder" in (await chat.advance(DAY))[0]
        await exported(chat, row(at=in_days(5)))
        assert "has changed" in (await chat.advance(HOUR))[0]
        assert "reminder" in (await chat.advance(3 * DAY))[0]


@pytest.mark.parametrize("why", ["cancelled", "no", "STOP", "unanswered", "/forget"])
async def test_no_reminder_comes_without_an_order_and_an_agreement(why):
    async with clinic(WRITING, row(at=in_days(2))) as chat:
        await released(chat)
        await chat.say({"no": "no", "unanswered": "thanks"}.get(why, "yes"))
        if why == "cancelled":
            await exported(chat, row(at=in_days(2), status="Cancelled"))
        elif why in ("STOP", "/forget"):
            await chat.say(why)
        assert "A reminder" not in str(await chat.advance(DAY + HOUR))


@pytest.mark.parametrize("at", [in_days(2), ""])
async def test_a_patient_who_passed_over_the_offer_can_ask_for_a_reminder(at):
    async with clinic("reminders = true", row(at=at)) as chat:
        await released(chat)
        await chat.say("can I drink water?")
        assert ("no appointment" in str(await chat.say("remind me please"))) == (not at)
        await chat.say("yes")
        assert ("A reminder" in str(await chat.advance(DAY + HOUR))) == bool(at)


async def test_details_typed_at_the_offer_begin_the_next_check_in():
    async with clinic(WRITING, row(), row("2", "DOE, TOM", test="Ferritin")) as chat:
        await released(chat)
        await chat.say(details("Tom Doe"))
        assert "Ferritin" in (await chat.press("Approve"))[0]


async def test_results_are_announced_once_and_never_held():
    earlier = row(status="Final")
    async with clinic(WRITING, earlier, row()) as chat:
        await released(chat)
        await chat.press("Yes, please")
        assert await chat.advance(HOUR) == []
        await exported(chat, earlier, row(status="Resulted", how="LDL 190"))
        [ready] = await chat.advance(HOUR)
        assert ready == "The lab results for Jane Doe are ready. They are never sent in this chat."
        assert await chat.advance(HOUR) == []
        assert await chat.trigger("results_ready", "1") == [ready]
        assert "190" not in (await chat.trigger("results_ready", {"LDL": 190}))[0]
        await chat.say("hello", user="stranger")
        assert await chat.trigger("results_ready", user="stranger") == []


@pytest.mark.parametrize(
    ("cells", "meant"),
    [
        (["2027-03-04 08:30"], "2027-03-04T08:30:00"),
        (["2027-03-04T08:30:00Z"], "2027-03-04T08:30:00+00:00"),
        (["3/4/27 2:15 PM", "3/14/27"], "2027-03-04T14:15:00"),
        (["04.03.2027 8.30", "14.03.2027"], "2027-03-04T08:30:00"),
        (["Thursday, March 4, 2027 12pm"], "2027-03-04T12:00:00"),
        (["3/14/2027 08:30:00.000"], "2027-03-14T08:30:00"),
        (["3/14/2027 8:30-9:00 EST"], "2027-03-14T08:30:00"),
        (["2027-03-04 00:00:00"], "2027-03-04"),
        (["04.03.27", "14.03.27"], "2027-03-04"),
        (["3/4/2027"], ""),
        (["soon"], ""),
        (["2027-03-04 25:00"], ""),
    ],
)
def test_an_orders_date_is_read_or_warned_of(cells, meant):
    moments = Moments(report := Report(form=""))
    moments.note("row 2", *cells)
    assert moments.settle("")[cells[0]] == meant
    assert bool(report.warnings) == (not meant)


@pytest.mark.parametrize(
    ("occurs", "appointment"),
    [("2027-03-04T08:30:00-05:00",) * 2, ("2027-03-04",) * 2, ("2020-03", "")],
)
def test_a_fhir_order_has_its_dates(occurs, appointment):
    request = {"status": "active", "code": {"text": "CBC"}, "authoredOn": "2026-12-01T10:00:00Z"}
    order = read_order(request | {"occurrenceDateTime": occurs}, Categories(LabSettings()))
    assert (order.ordered, order.appointment) == ("2026-12-01", appointment)


def test_a_fhir_order_for_a_month_to_come_has_no_appointment_and_cannot_be_too_old():
    request = {"status": "active", "code": {"text": "CBC"}, "authoredOn": "2020-12-01T10:00:00Z"}
    month = f"{datetime.now(UTC).year + 1}-03"
    order = read_order(request | {"occurrenceDateTime": month}, Categories(LabSettings()))
    assert (order.ordered, order.appointment) == ("", "")
