"""Orders that are not named in chat, with no settings: a minor's sensitive tests, and old ones."""

from datetime import date, timedelta
from pathlib import Path

import pytest

from bots.lab import bot, prompts
from bots.testing import Chat
from tests.bots.lab.clinic import PHONE, clinic, details, row
from tests.bots.lab.exports import ndjson, save
from tests.bots.lab.test_fhir import LAB, order, person

TEENAGER = f"{date.today().year - 16}-01-20"


def days_ago(days):
    return (date.today() - timedelta(days)).isoformat()


async def told(chat):
    await chat.say(details())
    return (await chat.press("Approve"))[0]


@pytest.mark.parametrize(
    "test",
    [
        *("Pregnancy test", "Beta-hCG, Quant", "HIV1/2 Ab", "Gonorrhoea NAAT", "Urine Drug Screen"),
        *("Prueba de embarazo", "Sífilis (VDRL)", "Тест на беременность", "ХГЧ", "尿妊娠试验"),
        *("Choriogonadotropin [Presence] in Urine", "Human immunodeficiency virus RNA", "UPT"),
        *("Urine preg", "Human papilloma virus DNA", "T. pallidum Ab", "Urine tox", "UDS"),
    ],
)
async def test_a_minors_sensitive_test_leaves_no_trace(test):
    usual, said = row(born=TEENAGER, test="Thyroid Stimulating Hormone"), []
    for more in ([], [row(born=TEENAGER, test=test)]):
        async with clinic("", usual, *more) as chat:
            said.append(await told(chat))
            assert len(chat.cards) == 1
    assert said[0] == said[1]
    assert "Thyroid" in said[0] and "young patients" in said[0]


@pytest.mark.parametrize(
    ("settings", "born"),
    [
        ("", "1985-03-14"),
        ("", ""),
        ("adult_at = 15", TEENAGER),
        ("withhold_from_minors = []", TEENAGER),
    ],
)
async def test_anyone_else_is_told_of_it_with_nothing_added(settings, born):
    async with clinic(settings, row(born=born, test="Pregnancy test")) as chat:
        assert (await told(chat)).endswith("**Pregnancy test**\nFast for 12 hours.")


@pytest.mark.parametrize(
    ("settings", "named"),
    [('withhold_from_minors = ["ferritin"]', True), ('withhold = ["ferritin"]', False)],
)
async def test_a_lab_replaces_the_minors_list_or_adds_one_for_everyone(settings, named):
    rows = [row(born=TEENAGER, test=test) for test in ("Ferritin", "Pregnancy test")]
    async with clinic(settings, *rows) as chat:
        orders = await told(chat)
        assert "Ferritin" not in orders and ("Pregnancy" in orders) == named


@pytest.mark.parametrize(
    ("settings", "only"),
    [
        ("", row(born=TEENAGER, test="HIV Ab")),
        ('card = "reference"', row(born=TEENAGER, test="HIV Ab")),
        ("", row(test="HIV Ab", ordered=days_ago(1095))),
    ],
)
async def test_someone_with_nothing_to_be_told_hears_the_truth_and_staff_are_alerted(
    settings, only
):
    async with clinic(settings, only) as chat:
        orders = await told(chat)
        assert orders.startswith("I have no orders to show") and "ask our staff" in orders
        alert = chat.cards[-1]
        assert alert.to == "staff" and "none of their open orders" in alert.title
        assert alert.fields["Record"] == "1"
        assert "HIV" not in str(chat.cards) + orders


async def test_staff_who_are_asked_see_that_an_order_was_left_out():
    rows = [row(born=TEENAGER, test=test) for test in ("Ferritin", "Pregnancy test")]
    async with clinic("", *rows) as chat:
        await told(chat)
        await chat.say("/human")
        assert chat.cards[-1].fields["Orders not listed"] == "1 of 2, withheld or too old"


@pytest.mark.parametrize(("settings", "named"), [("", False), ("max_order_days = 0", True)])
async def test_an_order_of_three_years_ago_is_too_old_but_a_standing_one_is_not(settings, named):
    ages = {"HIV Ab": 1095, "INR": 700}
    orders = [order(test, LAB) | {"authoredOn": days_ago(age)} for test, age in ages.items()]
    records = save(ndjson([person(), *orders])).as_posix()
    Path("bots.toml").write_text(f'[lab]\nrecords = "{records}"\n{settings}')
    async with Chat(bot) as chat:
        await chat.say(prompts.SAMPLES[0])
        said = (await chat.press("Approve"))[0]
        assert "INR" in said and ("HIV" in said) == named


async def test_orders_that_differ_only_in_their_dates_are_listed_once():
    rows = [row(test="INR", ordered=days_ago(age)) for age in (10, 40)]
    async with clinic("", *rows) as chat:
        assert (await told(chat)).count("INR") == 1


async def test_an_old_order_with_an_appointment_to_come_is_told():
    async with clinic("", row(ordered=days_ago(1095), at=days_ago(-7))) as chat:
        assert "Lipid" in await told(chat)


@pytest.mark.parametrize(
    "more", ["Order Date,Request Date", "Created,Notes", "Appointment,Appt Date"]
)
async def test_a_column_that_nobody_asked_for_and_is_in_doubt_is_ignored(more):
    chat = clinic()
    cells = f"Jane Doe,{PHONE},INR,2001-01-20,2001-01-20"
    Path("orders.csv").write_text(f"Name,Phone,Test,{more}\n{cells}\n")
    async with chat:
        assert "INR" in await told(chat)


@pytest.mark.parametrize("years", [0, 10])
async def test_the_sample_patient_never_ages_out(years):
    async with Chat(bot) as chat:
        await chat.advance(years * 366 * 86400)
        await chat.say(prompts.SAMPLES[0])
        orders = (await chat.press("Approve"))[0]
        assert "CBC" in orders and orders.endswith("You may drink water.")


@pytest.mark.parametrize(
    "dates",
    [
        {"ordered": days_ago(1095), "at": "next Tuesday"},
        {"ordered": days_ago(1095), "at": f"03/04/{date.today().year + 1}"},
        {"ordered": "1900-01-01 00:00:00"},
        {"ordered": "1970-01-01T00:00:00Z"},
        {"ordered": f"{date.today():%y}/01/15"},
        {"ordered": f"{date.today():%y}年1月15日"},
    ],
)
async def test_a_date_in_doubt_hides_no_order(dates):
    async with clinic("", row(**dates)) as chat:
        assert "Lipid" in await told(chat)


@pytest.mark.parametrize(("settings", "other"), [('date_order = "dmy"', ""), ("", "31/01/2015")])
async def test_a_short_year_is_last_if_the_lab_or_another_row_says_so(settings, other):
    rows = row(ordered=f"{date.today():%y}/01/15"), row(test="INR", ordered=other)
    async with clinic(settings, *rows) as chat:
        assert "Lipid" not in await told(chat)


async def test_no_order_is_too_old_while_the_appointments_column_is_in_doubt():
    chat = clinic()
    cells = f"Jane Doe,{PHONE},INR,{days_ago(1095)},{days_ago(-7)},"
    Path("orders.csv").write_text(f"Name,Phone,Test,Order Date,Appointment,Appt Date\n{cells}\n")
    async with chat:
        assert "INR" in await told(chat)


@pytest.mark.parametrize(
    ("more", "named"),
    [
        ({"occurrencePeriod": {"start": days_ago(1095), "end": days_ago(-30)}}, True),
        ({"occurrencePeriod": {"start": days_ago(-7)}}, True),
        ({"occurrenceTiming": {"repeat": {"boundsPeriod": {"end": days_ago(-30)}}}}, True),
        ({"occurrenceDateTime": days_ago(0)[:7]}, True),
        ({"authoredOn": "0001-01-01T00:00:00Z"}, True),
        ({"occurrencePeriod": {"end": days_ago(800)}}, False),
        ({"occurrenceTiming": {"repeat": {"frequency": 1}}}, False),
    ],
)
async def test_an_old_fhir_order_is_told_while_it_is_still_due(more, named):
    old = order("INR", LAB) | {"authoredOn": days_ago(1095)} | more
    records = save(ndjson([person(), old])).as_posix()
    Path("bots.toml").write_text(f'[lab]\nrecords = "{records}"')
    async with Chat(bot) as chat:
        await chat.say(prompts.SAMPLES[0])
        assert ("INR" in (await chat.press("Approve"))[0]) == named
