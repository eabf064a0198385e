"""Telegram reports a reaction as an edit, and never says what the words were before."""

import json
import sqlite3
from contextlib import closing

import pytest
from telegram import User

from adapters.telegram.chats import Chats
from adapters.telegram.prompts import Prompts
from adapters.telegram.updates import Reader
from bots.testing import Chat, _chat
from core.arrivals import EDITABLE_SECONDS, FINGERPRINTS_KEPT
from core.record import conversation_id, read_record
from core.texts import TEXTS
from tests.adapters.telegram.test_what_people_send import BARE, ECHO, ME, POINT, read, send

DAY = 86400


def edit(chat, text, message_id=9):
    return send(chat, "edited_message", message_id=message_id, text=text)


async def chatter(chat, count, first=100):
    for number in range(first, first + count):
        await send(chat, message_id=number, text="more")


async def stored(chat):
    return await chat._store.record(conversation_id("echo", _chat._USER))


async def test_only_a_change_of_words_is_a_correction_even_after_a_restart(tmp_path):
    async with Chat(ECHO, database=tmp_path / "bots.db") as chat:
        await send(chat, text="red")
        await chat.restart()
        assert await edit(chat, "red") == []
        assert await send(chat, "edited_message", location=POINT) == []
        for word in ("blue", "red"):
            assert await edit(chat, word) == [f"Read: Correction: {word}"]
        await send(chat, message_id=10, text="/forget")
        assert await edit(chat, "/forget", 10) == []


async def test_words_are_compared_for_as_long_as_they_can_be_edited():
    async with Chat(ECHO, max_messages_per_minute=1000) as chat:
        await send(chat, message_id=8, text="green")
        await send(chat, text="red")
        await chatter(chat, FINGERPRINTS_KEPT + 5)
        await chat.advance(DAY)
        await chatter(chat, 1, first=200)
        assert await edit(chat, "green", 8) == []
        assert await edit(chat, "blue") == ["Read: Correction: blue"]
        await chat.advance(EDITABLE_SECONDS)
        await chatter(chat, 1, first=201)
        assert len(read_record(await stored(chat)).arrivals.fingerprints) == FINGERPRINTS_KEPT
        assert await edit(chat, "blue") == []


@pytest.mark.parametrize("erasure", ["forget", "purge"])
async def test_a_reaction_brings_back_nothing_that_was_erased(erasure):
    async with Chat(ECHO, retention_days=1) as chat:
        await send(chat, text="red")
        if erasure == "forget":
            await send(chat, message_id=10, text="/forget")
        else:
            await chat.advance(3 * DAY)
        assert await edit(chat, "red") == []
        assert await stored(chat) is None
        await send(chat, message_id=11, text="green")
        assert await edit(chat, "red") == []
        assert await edit(chat, "blue", 11) == ["Read: Correction: blue"]


async def test_an_emergency_is_heard_once_in_an_edit_that_cannot_be_compared():
    async with Chat(ECHO) as chat:
        assert await edit(chat, "chest pain") == [TEXTS["emergency"]]
        assert await edit(chat, "chest pain") == []


async def test_a_message_from_before_fingerprints_is_compared_with_the_transcript(tmp_path):
    async with Chat(ECHO, database=tmp_path / "bots.db") as chat:
        for number, text in enumerate(["red", "green", "pink", "gery"], 1):
            await send(chat, message_id=number, text=text)
        await edit(chat, "grey", 4)
        as_released = json.loads(await stored(chat))
    del as_released["arrivals"]
    with closing(sqlite3.connect(tmp_path / "bots.db")) as db, db:
        db.execute("UPDATE conversations SET record = ?", [json.dumps(as_released)])
    async with Chat(ECHO, database=tmp_path / "bots.db") as chat:
        assert await edit(chat, "red", 1) + await edit(chat, "grey", 4) == []
        await send(chat, text="new")
        assert await edit(chat, "blue", 2) == ["Read: Correction: blue"]
        assert await edit(chat, "blue", 2) + await edit(chat, "/forget", 5) == []
        assert await edit(chat, "chest pain", 3) == [TEXTS["emergency"]]
        await send(chat, message_id=10, text="/forget")
        await send(chat, message_id=11, text="new")
        assert await edit(chat, "blue", 2) == []


@pytest.mark.parametrize(("days", "count"), [(2, 1), (3, 0)])
def test_a_change_that_is_too_late_to_be_the_writers_is_dropped(days, count):
    late = read("edited_message", text="chest pain", edit_date=BARE["date"] + days * DAY)
    assert len(late) == count


def test_a_mention_that_is_edited_in_makes_a_new_message_once():
    reader = Reader(User(**ME), Chats("-100"), Prompts("token"), groups=True)
    post = BARE | {"chat": {"id": -5, "type": "group"}}
    reader.read({"update_id": 1, "message": post | {"text": "hello"}})
    mended = {"update_id": 2, "edited_message": post | {"text": "@lab_bot hello"}}
    [first], [reaction] = reader.read(mended), reader.read(mended)
    assert (first.addressed, first.input.edited, reaction.input.edited) == (True, False, True)
