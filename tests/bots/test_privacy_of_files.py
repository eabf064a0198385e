"""A file's bytes go wherever their session goes, on both stores."""

import base64
import json
import random
import tracemalloc
from pathlib import Path

import pytest

from adapters.stores import make_store
from adapters.stores.copying import copy_database
from bots import Attachment, Bot, Event, Workflow
from bots.testing import Chat
from core.files import MEGABYTE, PART_BYTES, split
from core.store import FilePart
from tests.bots.cli.office import command, first, on_disk, served

DAY = 86400


def scan(mark, size=PART_BYTES + 1000):
    """Of two parts, each with the mark. It is not UTF-8, and its size is no multiple of three."""
    data = b"%PDF-" + mark + random.Random(size).randbytes(size) + mark
    return Attachment(data=data, name=f"{mark.decode()} é.pdf")


async def stamp(ctx):
    stamped = [
        Attachment(data=b"Stamped" + await file.read(), name="stamped.bin")
        for file in ctx.attachments
    ]
    return Event(message="Here.", attachments=stamped)


def office(database, **settings):
    bot = Bot(Workflow(name="stamps", edges=[("START", stamp)]), accepts=["application/pdf"])
    return Chat(bot, database=database, **settings)


async def leave_files(chat):
    """Files of the person, the bot and staff, in two sessions. Gives their bytes."""
    sent = [scan(b"Quixote"), scan(b"Sancho", 10), scan(b"Dulcinea", 20), scan(b"Rocinante", 30)]
    await chat.say(attachments=sent[:1])
    await chat.say("/start")
    await chat.say("/human")
    await chat.say(attachments=sent[1:2])
    await chat.reply(attachments=sent[2:3])
    await chat.press("Hand back to the bot")
    await chat.say(attachments=sent[3:])
    given = [await file.read() for file in sent]
    return [*given, b"Stamped" + given[0], b"Stamped" + given[3]]


async def stored(database, request):
    """How many files the table has."""
    count = "SELECT count(DISTINCT id) FROM files"
    if "://" in database:
        return int(request.getfixturevalue("postgres").sql(database, count))
    async with make_store(database) as store, store.snapshot() as rows:
        return len({row[1] async for row in rows("files")})


async def exported(database):
    listed = await command("sessions", "list", "--json", "--database", database)
    id = json.loads(listed.out)[0]["id"]
    return json.loads((await command("sessions", "export", id, "--database", database)).out)


def contents(sessions):
    files = [file for session in sessions for file in session["files"]]
    return sorted(base64.b64decode(file["base64"], validate=True) for file in files)


@pytest.mark.parametrize("how", ["forget", "erase", "purge"])
async def test_files_are_erased_with_their_sessions(database, how, request):
    async with office(database) as chat:
        await leave_files(chat)
        await chat.say(attachments=[scan(b"Panza")], user="another")
        assert await stored(database, request) == 8
        if how == "forget":
            await chat.say("/forget")
        elif how == "erase":
            listed = await command("sessions", "list", "--json", "--database", database)
            id = json.loads(listed.out)[-1]["id"]
            await served(chat, "sessions", "erase", id, "--yes", "--database", database)
        else:
            await chat.advance(20 * DAY)
            await chat.say("/start", user="another")
            await chat.say(attachments=[scan(b"Panza")], user="another")
            await chat.advance(11 * DAY)
        assert await stored(database, request) == 2
        if "://" not in database:
            marks = [b"Quixote", b"Sancho", b"Dulcinea", b"Rocinante", b"Panza"]
            assert [mark for mark in marks if mark in on_disk()] == [b"Panza"]


async def test_a_session_in_use_loses_the_files_of_its_old_runs(database):
    async with office(database) as chat:
        await chat.say(attachments=[scan(b"Quixote")])
        await chat.advance(20 * DAY)
        await chat.say(attachments=[recent := scan(b"Sancho", 10)])
        await chat.advance(11 * DAY)
        if "://" not in database:
            assert [mark for mark in (b"Quixote", b"Sancho") if mark in on_disk()] == [b"Sancho"]
    data = await recent.read()
    assert contents(await exported(database)) == [data, b"Stamped" + data]


async def test_an_export_has_each_file_in_its_session(database):
    async with office(database) as chat:
        given = await leave_files(chat)
        await chat.say("Hello", user="another", attachments=[scan(b"Panza", 10)])
        await chat.advance(60)
        await chat.say("Thanks")
    sessions = await exported(database)
    assert contents(sessions) == sorted(given)
    assert [len(session["files"]) for session in sessions] == [2, 4]
    [file] = [file for file in sessions[0]["files"] if file["name"] == "Quixote é.pdf"]
    assert (file["media_type"], file["size"]) == ("application/pdf", len(given[0]))
    assert sessions[0]["events"][0]["attachments"][0]["id"] == file["id"]


async def test_a_backup_and_a_copy_have_the_files(postgres_url):
    async with office("bots.db") as chat:
        given = await leave_files(chat)
        assert (await command("backup", "copy.db")).code == 0
    assert contents(await exported("copy.db")) == sorted(given)
    assert (await copy_database(Path("copy.db"), make_store(postgres_url)))["files"] == 8
    assert contents(await exported(postgres_url)) == sorted(given)


async def test_neither_an_export_nor_a_copy_holds_a_whole_file(postgres_url):
    async with office("bots.db") as chat:
        await chat.say("Hello")
    id = await first("sessions")
    async with make_store("bots.db") as store:
        for part in split(id.partition("-")[0], "big", bytes(12 * MEGABYTE), 1, 0):
            await store.put_file_part(part, "key")
    target = make_store(postgres_url)
    tracemalloc.start()
    try:
        result = await command("sessions", "export", id, "-o", "all.json")
        await copy_database(Path("bots.db"), target)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert result.code == 0 and peak < 6 * MEGABYTE
    assert contents(json.loads(Path("all.json").read_text())) == [bytes(12 * MEGABYTE)]


async def test_an_upload_that_a_crash_left_without_its_message_is_removed(database, request):
    async with office(database) as chat:
        await chat.say(attachments=[scan(b"Sancho", 10)])
        async with make_store(database) as store:
            await store.put_file_part(FilePart("0" * 20, "stray", 0, 1, 0, b"Quixote"), "key")
        for left in (3, 2):  # the first time, its message might be on its way
            await chat.advance(2 * 3600)
            assert await stored(database, request) == left


async def test_a_file_leaves_no_trace_when_its_sender_refuses_consent():
    async with office("bots.db", consent=True) as chat:
        await chat.say(attachments=[scan(b"Quixote", 500)])
        assert b"Quixote" in on_disk()
        await chat.press("No, thanks")
        assert b"Quixote" not in on_disk()
