"""Finding sessions, the queue and the figures, on both stores."""

import csv
import io
from dataclasses import replace
from datetime import date

import pytest

from bots import Agent, Approval, Event, FunctionTool, Workflow
from bots.testing import Chat, ScriptedModel
from core.errors import ConfigError
from core.hours import StaffChat, StaffChats
from core.runtime.admin import Admin
from core.runtime.figures import figure_rows
from core.spreadsheet import csv_text
from tests.bots.cli.office import command, on_disk, read

DAY = 86400
NAME = "Zoë O'Brien-Núñez"


def meet(ctx):
    if ctx.message == "boom":
        raise ValueError("boom")
    name, _, reference = ctx.message.partition(", ")
    ctx.identify(name, reference)
    return Event(output={})


def release() -> str:
    return "Released."


def tell():
    return Event(message="Done.")


def desk(database, **settings):
    gate = FunctionTool(release, require_confirmation=Approval())
    edges = [("START", meet, gate), (gate, {"approved": tell, "denied": tell})]
    bot = Workflow(name="desk", edges=edges)
    return Chat(bot, database=database, raise_errors=False, **settings)


def reports(chat):
    return Admin(chat._runtime).reports


async def found(chat, search="", status=""):
    return [row["name"] for row in await reports(chat).sessions(status, search=search)]


async def test_a_session_is_found_by_the_reference_on_its_card(database):
    gate = FunctionTool(release, require_confirmation=Approval(reference="REC-0815"))
    async with Chat(Workflow(name="desk", edges=[("START", gate)]), database=database) as chat:
        await chat.say("hello")
        assert len(await found(chat, "0815")) == 1
        await chat.press("Deny")
        assert len(await found(chat, "0815")) == 1


async def test_a_session_is_found_by_name_reference_account_or_id(database):
    async with desk(database) as chat:
        await chat.say(f"{NAME}, LAB-0412", user="4200")
        await chat.say("Zoe Smith, LAB-0999", user="42")
        [row] = await reports(chat).sessions(search="0412")
        assert (row["reference"], row["standing"], row["status"]) == (
            "LAB-0412",
            "staff",
            "waiting",
        )
        ids = row["id"], row["id"][:12].upper(), "4200", row["account"]
        for typed in ("NUNEZ zo", " obrien ", "o’brien", "núñ", "lab-041", *ids):
            assert await found(chat, typed) == [NAME], typed
        assert len(await found(chat, "zoë")) == 2
        await chat.advance(1)
        await chat.say("/help", user="42")
        for typed, offset in (("zoe", 1), ("zoe nunez", 0), ("test:4200", 0)):
            assert await reports(chat).sessions("", 1, offset, typed) == [row]
        assert await found(chat, "test:42") == ["Zoe Smith"]
        for typed in (
            "smith nunez",
            "rien",
            "%",
            "_",
            "\0",
            "\ud800",
            "x" * 10**6,
            f"{row['id']}0",
        ):
            assert await found(chat, typed) == []
        assert await found(chat, "zoe", "completed") == await found(chat, "zoe", "stuck") == []


async def test_a_whole_name_finds_one_that_was_kept_with_an_initial(database):
    async with desk(database) as chat:
        for user, name in enumerate(("Helen P.", "Helen Price", "Helen S.")):
            await chat.say(name, user=str(user))
        for typed in ("Helen Park", "park, helen"):
            assert await found(chat, typed) == ["Helen P."]
        assert await found(chat, "Helen Price") == ["Helen Price"]
        assert await found(chat, "Park") == await found(chat, "Hugo Park") == []


async def test_each_session_keeps_the_name_that_it_had(database):
    async with desk(database) as chat:
        await chat.say("Ada Mother")
        await chat.say("/start")
        await chat.say("Bea Child")
        assert (await found(chat, "mother"))[-1] == "Ada Mother"
        assert await found(chat, "child") == ["Bea Child"]


@pytest.mark.parametrize("how", ["forget", "retention"])
async def test_erasure_takes_the_names_and_leaves_the_figures(how, database):
    async with desk(database) as chat:
        await chat.say("Zebulon Quixote, QX77")
        await chat.press("Approve")
        await chat.say("/start")
        today = reports(chat).today()
        await (chat.say("/forget") if how == "forget" else chat.advance(40 * DAY))
        await chat.advance(DAY)  # the person goes in the purge after their last conversation
        assert await found(chat, "zebulon") == []
        figures = await reports(chat).figures(today, today)
        assert [figures[what] for what in ("conversations", "finished", "approvals")] == [1, 1, 1]
        if database == "bots.db":
            assert await chat._store.scrub() and b"zebulon" not in on_disk().lower()


async def test_a_failure_stays_findable_and_a_handoff_shows(database):
    async with desk(database) as chat:
        await chat.say("boom")
        await chat.say("Ada")
        await chat.press("Approve")
        [row] = await reports(chat).sessions("failed")
        assert (row["status"], row["failed"]) == ("completed", True)
        await chat.say("/human")
        assert [one["standing"] for one in await reports(chat).sessions("handoff")] == ["handoff"]
        await chat.advance(1)
        await chat.say("/start")
        assert [one["id"] for one in await reports(chat).sessions("failed")] == [row["id"]]
        assert {card["session"] for card in await reports(chat).requests()} == {row["id"]}


async def test_the_queue_goes_by_the_age_of_the_request_after_emergencies(database):
    async with desk(database, emergencies=["chest pain"]) as chat:
        await chat.say("/help", user="3")
        for user in "123":
            await chat.say(f"Person {user}", user=user)
            await chat.advance(1)
        await chat.say("chest pain", user="2")
        pages = [await reports(chat).queue(2, offset) for offset in (0, 2, 4)]
        cards = [(card["who"]["name"], card["urgent"]) for page in pages for card in page["cards"]]
        assert cards == [("Person 2", True), *((f"Person {user}", False) for user in "123")]
        assert {(page["total"], page["emergencies"]) for page in pages} == {(4, 1)}
        assert (await reports(chat).figures())["emergencies"] == 1
        assert not any(record for _, _, record in await chat._store.asking())


async def test_figures_count_each_thing_once_across_restarts(database):
    async with desk(database) as chat:
        for wait, button in ((10, "Approve"), (20, "Approve"), (90, "Deny")):
            await chat.say(NAME)
            await chat.restart()
            await chat.advance(wait)
            await chat.press(button)
        await chat.say("boom")
        await chat.say(NAME)
        await chat.restart()
        await chat.say("/cancel")
        await chat.say("/human")
        figures = await reports(chat).figures()
    counts = {"conversations": 5, "finished": 3, "failed": 1, "gave_up": 1, "handoffs": 1}
    assert figures.items() >= counts.items()
    assert figures["gave_up_at"] == {"release": 1}
    assert figures["approvals_by"]["outcome"] == {"approve": 2, "cancelled": 1, "deny": 1}
    assert list(figures["approvals_by"]["person"].values()) == [3]
    assert figures["wait"] == {"count": 3, "median": 20, "p90": 90}
    assert len(figures["days"]) == 30
    assert sum(day["approvals"] for day in figures["days"]) == 4


async def test_a_wait_counts_only_staff_hours():
    async with desk(":memory:") as chat:
        staff = StaffChat(hours="09:00-10:00", timezone="Asia/Kathmandu")
        chat._runtime.services.staff_chats = StaffChats(staff)
        await chat.advance(DAY - reports(chat)._now() % DAY)  # 05:45 there
        await chat.say(NAME)
        await chat.advance(3.5 * 3600)
        await chat.press("Approve")
        figures = await reports(chat).figures()
    assert (figures["zone"], figures["wait"]["median"]) == ("Asia/Kathmandu", 15 * 60)


async def test_tokens_are_added_up(database):
    class Counted(ScriptedModel):
        async def generate(self, request):
            return replace(await super().generate(request), input_tokens=30, output_tokens=4)

    async with Chat(Agent(name="a"), model=Counted("One.", "Two."), database=database) as chat:
        await chat.say("1")
        await chat.say("2")
        figures = await reports(chat).figures()
        assert (figures["tokens_in"], figures["tokens_out"]) == (60, 8)
        assert (await reports(chat).figures(bot="other"))["conversations"] == 0
        figures["gave_up_at"] = {"=SUM(A1)": 1}
        assert "'=SUM(A1)" in csv_text(figure_rows(figures))
        for period in ((date(2026, 2, 2), date(2026, 2, 1)), (None, date.max), (None, date.min)):
            with pytest.raises(ConfigError, match="period"):
                await reports(chat).figures(*period)


async def test_the_commands_search_and_report():
    async with desk("bots.db") as chat:
        await chat.say(f"{NAME}, LAB-0412")
    listed = (await command("sessions", "list", "--search", "nunez", "--status", "staff")).out
    assert f"{NAME}, LAB-0412" in listed and "waiting for staff" in listed
    assert await read("sessions", "list", "--search", "smith") == []
    assert (await read("report"))["conversations"] == 1
    assert "none decided" in (await command("report", "--daily")).out
    rows = list(csv.DictReader(io.StringIO((await command("report", "--csv")).out)))
    assert (rows[0]["figure"], rows[0]["value"]) == ("conversations", "1")


@pytest.mark.parametrize("accounts", ["aa", "ab"], ids=["with a card", "over a target"])
async def test_a_lock_shows_for_as_long_as_it_lasts(accounts):
    def guess(ctx):
        ctx.strike(limit=2, lock_for=600, target=ctx.message)

    async def locked():
        return sum(one["standing"] == "lock" for one in await reports(chat).sessions())

    async with Chat(Workflow(name="door", edges=[("START", guess)])) as chat:
        for user in accounts:
            await chat.say("Ada", user=user)
        assert await locked() == 1
        await chat.say("/start", user=user)
        assert await locked() == 1
        await chat.advance(601)
        assert await locked() == 0
