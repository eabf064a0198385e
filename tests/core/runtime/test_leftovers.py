"""Data that cannot be read, that another bot left behind, or that a busy session has outgrown."""

import json
import sqlite3
from contextlib import closing

import pytest

from bots import Agent, Event, FunctionNode, Workflow
from bots.testing import Chat
from core.inputs import Order
from core.runtime.admin import Admin
from tests.core.runtime.desk_bot import Desk
from tests.core.runtime.test_people import bot, guess, remember
from tests.waiting import until

DAY = 86400
DEEP = "[" * 300 + '"zebra"' + "]" * 300
NESTED = f'"frame":{{"x":{DEEP},'


def damage(statement):
    with closing(sqlite3.connect("bots.db")) as db, db:
        db.execute(statement)


def on_disk(folder, word):
    return any(word.encode() in file.read_bytes() for file in folder.iterdir())


@pytest.mark.parametrize(
    "statement",
    [
        f"""UPDATE conversations SET record = replace(record, '"frame":{{', '{NESTED}')""",
        "UPDATE conversations SET record = substr(record, 1, 200) || 'zebra'",
        f"UPDATE events SET body = '{DEEP}'",
        "INSERT INTO outbox SELECT id, 90, 'zebra' FROM conversations",
    ],
)
async def test_what_cannot_be_read_is_set_aside_reported_and_erasable(statement, tmp_path):
    async with Desk().chat(database="bots.db") as chat:
        await chat.say("room 1")
        damage(statement)
        reports = Admin(chat._runtime).reports
        [session] = await reports.sessions()
        await reports.requests()
        assert await reports.session(session["id"])
        said = await chat.say("chest pain")
        assert "emergency" in said[0] and "lost my place" in said[1]
        assert any("set aside" in card.title for card in chat.cards)
        assert (await reports.session(session["id"]))["status"] == "failed"
        assert await chat.say("hello") == ["Which room?"]
        await chat.say("/forget")
        assert await chat._store.scrub() and not on_disk(tmp_path, "zebra")


def renamed():
    return FunctionNode(lambda: Event(message="New."), name="renamed")


@pytest.mark.parametrize("how", ["forget", "erase", "retention"])
async def test_erasure_and_retention_reach_a_bot_that_was_renamed(how, database):
    async with Desk().chat(database=database) as chat:
        await chat.say("room zebra")
        await chat.restart(renamed())
        admin = Admin(chat._runtime)
        [old] = await admin.reports.sessions()
        await chat.advance(4 * DAY)  # after which a server minds it even in a shared database
        assert "Expired" in chat.cards[0].status
        if how == "forget":
            await chat.say("/forget")
        elif how == "erase":
            await admin.order(old["conversation"], Order(action="erase"))
        await chat.advance(31 * DAY if how == "retention" else 0)
        assert await admin.reports.session(old["id"]) is None
        assert chat.cards[0].title == "This was erased."


async def test_a_bot_that_shares_the_database_keeps_its_own_retention(postgres_url):
    async with (
        Chat(bot(remember), database=postgres_url, retention_days=365) as patient,
        Chat(renamed(), database=postgres_url, retention_days=1) as hasty,
    ):
        await patient.say("kept")
        await patient.advance()
        await hasty.advance(100 * DAY)
        assert "kept" in (await patient.say("again"))[0]


async def test_the_old_runs_of_a_session_in_constant_use_are_purged(tmp_path):
    async with Desk().chat(database="bots.db", retention_days=10) as chat:
        for room in ("zebra", "b", "c", "d"):
            await chat.say(f"room {room}")
            assert await chat.press("Approve") == [f"Booked room {room}."]
            await chat.advance(4 * DAY)
        assert await chat._store.scrub() and not on_disk(tmp_path, "zebra")
        assert [card.title for card in chat.cards][1:3] == ["This was erased.", "Book room c?"]
        [session] = await (reports := Admin(chat._runtime).reports).sessions()
        assert "room c" in json.dumps(await reports.session(session["id"]))


async def test_a_run_goes_to_the_replica_whose_code_it_needs(postgres_url):
    def graph(name):
        return Workflow(name="desk", edges=[("START", Agent(name=name, mode="task"))])

    async with (
        Chat(graph("old"), database=postgres_url) as old,
        Chat(graph("new"), database=postgres_url) as new,
    ):
        await old.say("?")
        new._runtime.start()
        assert await new.say("/status") == []
        assert "waiting for your answer" in (await until(old.advance))[0]
        await new.say("/status")
        new._now += 4  # and this time no other replica takes it
        await until(lambda: any("just been updated" in text for text in new.messages))


async def test_each_input_is_offered_afresh_to_the_replica_whose_code_it_needs(postgres_url):
    def graph(name):
        return Workflow(name="desk", edges=[("START", Agent(name=name, mode="task"))])

    async with (
        Chat(graph("old"), database=postgres_url) as old,
        Chat(graph("new"), database=postgres_url) as new,
    ):
        await old.say("?")
        new._runtime.start()
        for _ in range(4):
            assert await new.say("/status") == []
            assert "waiting for your answer" in (await until(old.advance))[0]
            new._now += 2


@pytest.mark.parametrize("ending", ["unlock", "expiry"])
@pytest.mark.parametrize("how", ["forget", "retention"])
async def test_a_card_that_outlasts_an_erasure_is_blanked_by_the_next(ending, how, database):
    async with Chat(bot(guess), database=database) as chat:
        for text in ("a", "b", "c", "/forget"):
            await chat.say(text)
        await chat.restart()
        assert chat.cards[0].buttons
        await (chat.press("Unlock") if ending == "unlock" else chat.advance(601))
        await chat.advance(2 * DAY)
        await (chat.say("/forget") if how == "forget" else chat.advance(31 * DAY))
        assert chat.cards[0].title == "This was erased."
