"""From Telegram's updates to what a workflow reads and the person is told."""

import itertools
import json
from dataclasses import replace
from typing import Annotated

import pytest
from pydantic import BaseModel, ValidationError
from telegram import User

from adapters.telegram import fields, markdown
from adapters.telegram.chats import Chats
from adapters.telegram.prompts import Prompts
from adapters.telegram.updates import Reader
from bots import Agent, Bot, ConfigError, Event, FromUser, Workflow
from bots.testing import Chat, _chat
from core.inputs import Quote
from core.quoting import marked, own_words
from core.schemas import Said
from core.texts import TEXTS
from tests.fakes.telegram import ATTACHMENTS
from tests.fakes.tls import untrusted_server

ME = {"id": 1, "first_name": "Lab", "username": "lab_bot", "is_bot": True}
JANE = {"id": 7, "first_name": "Jane", "last_name": "Doe", "is_bot": False, "language_code": "es"}
BARE = {"message_id": 9, "date": 1, "chat": {"id": 7, "type": "private"}, "from": JANE}
ORIGIN = {"type": "hidden_user", "date": 1, "sender_user_name": "Sam"}
FORWARDED = {"forward_origin": ORIGIN}
OURS = BARE | {"message_id": 3, "from": ME, "text": "Red or blue?\nFor chest pain, call 911."}
POINT = {"latitude": 51.5, "longitude": -0.14}
PHOTO = {"photo": ATTACHMENTS["photo"]}
UPDATE_IDS = itertools.count()


def echo(node_input: str):
    return Event(message=f"Read: {node_input}")


ECHO = Bot(Workflow(name="echo", edges=[("START", echo)]), emergencies=["chest pain"])


def read(kind="message", **content):
    reader = Reader(User(**ME), Chats("-100"), Prompts("token"), groups=False)
    return reader.read({"update_id": next(UPDATE_IDS), kind: BARE | content})


async def send(chat, kind="message", **content):
    """The replies to one update, with the chat's clock standing still."""
    replies = []
    for incoming in read(kind, **content):
        replies += await chat._give(replace(incoming.input, address=_chat._USER, language=""), True)
    return replies


def test_every_field_of_a_message_is_classed_once(samples):
    spec = json.loads((samples / "telegram" / "api.json").read_text())
    classes = [value for name, value in vars(fields).items() if name.isupper()]
    real = [field["name"] for field in spec["types"]["Message"]["fields"]]
    assert sorted(itertools.chain(*classes)) == sorted(real)
    assert set(fields.UNREAD.values()) <= TEXTS.keys()


def test_the_sender_is_described():
    [incoming] = read(text="hola")
    message = incoming.input
    assert (message.name, message.language, message.private) == ("Jane Doe", "es", True)


LINK = {"type": "text_link", "offset": 3, "length": 4, "url": "https://a.example"}
TASKS = [{"id": 1, "text": "Fast", "completion_date": 5}, {"id": 2, "text": "Go"}]
BLOCKS = [
    {"type": "paragraph", "text": ["a ", {"type": "url", "text": "b", "url": "https://c.example"}]},
    {"type": "list", "items": [{"label": "1.", "blocks": [{"type": "paragraph", "text": "d"}]}]},
    {"type": "table", "cells": [[{"text": "e"}, {"text": {"type": "bold", "text": "f"}}]]},
    {"type": "details", "summary": "g", "blocks": [{"type": "math", "expression": "h"}]},
]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ({"text": "😀 this!", "entities": [LINK]}, "😀 this (https://a.example)!"),
        ({"rich_message": {"blocks": BLOCKS}}, "a b (https://c.example)\n1. d\ne | f\ng\nh"),
        ({"location": POINT}, "📍 51.50000, -0.14000"),
        (
            {"location": POINT, "venue": {"location": POINT, "title": "Lab", "address": "1 Elm"}},
            "📍 51.50000, -0.14000\nLab\n1 Elm",
        ),
        ({"poll": {"question": "When?", "options": [{"text": "Now"}]}}, "📊 When?\n- Now"),
        ({"checklist": {"title": "Plan", "tasks": TASKS}}, "Plan\n☑ Fast\n☐ Go"),
        ({"sticker": ATTACHMENTS["sticker"] | {"emoji": "👍"}}, "👍"),
        ({"dice": {"emoji": "🎲", "value": 4}}, "🎲 4"),
        ({"contact": {"phone_number": "555", "first_name": "Sam"}}, "> [quoted] 👤 Sam\n555"),
        ({"text": "/forget", **FORWARDED}, "> [forwarded] /forget"),
        ({"text": "a\nb", **FORWARDED}, "> [forwarded] a\n> [forwarded] b"),
        (
            {"text": "this one", "reply_to_message": OURS, "quote": {"text": "blue"}},
            "> [quoted] blue\nthis one",
        ),
        (
            {"text": "ok", "reply_to_message": OURS},
            "> [quoted] Red or blue?\n> [quoted] For chest pain, call 911.\nok",
        ),
        ({"text": "ok", "reply_to_message": OURS | {"message_id": 8}}, "ok"),
    ],
)
async def test_what_can_be_text_is_read(content, words):
    async with Chat(ECHO) as chat:
        assert await send(chat, **content) == [f"Read: {words}"]


@pytest.mark.parametrize(
    "content",
    [
        {"text": "chest pain", **FORWARDED},
        {"text": "see", "external_reply": {"origin": ORIGIN}, "quote": {"text": "chest pain"}},
        {"rich_message": {"blocks": [{"type": "paragraph", "text": "chest pain"}]}},
    ],
)
async def test_an_emergency_is_heard_however_it_comes(content):
    async with Chat(ECHO) as chat:
        assert await send(chat, **content) == [TEXTS["emergency"]]


async def test_what_is_not_read_is_named_beside_the_admins_own_text():
    async with Chat(ECHO, texts={"unreadable": "Type it."}) as chat:
        notice = f"Type it. {TEXTS['in_an_emergency']}"
        assert await send(chat, story={"id": 1}) == [f"Your message came with a story. {notice}"]
        assert await send(chat, **PHOTO) == [notice]


def test_a_reaction_to_a_staff_reply_does_not_relay_it_again():
    reply = {"chat": {"id": -100, "type": "group"}, "reply_to_message": OURS}
    [first], [same] = read(text="Hi", **reply), read("edited_message", text="Hi", **reply)
    [changed] = read("edited_message", text="Hello", **reply)
    assert first.key == same.key != changed.key


@pytest.mark.parametrize("limit", [4000, 6000])
async def test_a_cut_paste_is_read_or_refused_whole(tmp_path, limit):
    async with Chat(ECHO, database=tmp_path / "bots.db", max_message_chars=limit) as chat:
        assert await send(chat, text="a" * 3900) == []
        await chat.restart()
        whole = f"Read: {'a' * 3900}\n{'b' * 1100}"
        refusal = f"{TEXTS['too_long'].format(limit=limit)} {TEXTS['in_an_emergency']}"
        expected = whole if limit > 5000 else refusal
        assert await send(chat, message_id=10, text="b" * 1100) == [expected]
        assert await chat.advance(5) == []


async def test_a_long_message_with_no_rest_is_read_alone():
    async with Chat(ECHO) as chat:
        await send(chat, text="a" * 3000)
        assert await chat.advance(2) == [f"Read: {'a' * 3000}"]


async def test_an_emergency_at_the_end_of_a_huge_paste_is_heard():
    async with Chat(ECHO) as chat:
        for number in range(5):
            await send(chat, message_id=number + 1, text="a" * 4096)
        assert await send(chat, text="and chest pain") == [TEXTS["emergency"]]


async def test_an_album_is_one_message():
    async with Chat(ECHO) as chat:
        for number in range(6):
            caption = {"caption": "my forms"} if number == 2 else {}
            part = {"message_id": number + 1, "media_group_id": "g", **PHOTO, **caption}
            assert await send(chat, **part) + await chat.advance(1) == []
        assert await chat.advance(1) == [TEXTS["unreadable_attachment"], "Read: my forms"]


class Person(BaseModel):
    full_name: Annotated[str, FromUser]


@pytest.mark.parametrize("gap", ["\n", "\r", "\u2028", "\x85"])
def test_only_a_persons_own_words_satisfy_from_user(gap):
    text = marked("I am Jane Doe", [Quote("forwarded", f"Hello{gap}Sam Cole")])
    assert own_words(text) == "I am Jane Doe"
    Person.model_validate({"full_name": "Jane Doe"}, context=Said(lambda: [text]))
    with pytest.raises(ValidationError, match="has not given"):
        Person.model_validate({"full_name": "Sam Cole"}, context=Said(lambda: [text]))


async def test_a_form_takes_nothing_from_a_forwarded_message():
    def greet(node_input: Person):
        return Event(message=f"Hello, {node_input.full_name}.")

    ask = Agent(name="ask", mode="task", instruction="Get the name.", output_schema=Person)
    async with Chat(Workflow(name="names", edges=[("START", ask, greet)])) as chat:
        [question] = await send(chat, text="My name is Sam Cole", **FORWARDED)
        assert "full name" in question and "Sam" not in question
        assert await send(chat, text="Jane Doe") == ["Hello, Jane Doe."]


async def test_an_untrusted_certificate_is_named(make, host):
    async with untrusted_server() as url:
        with pytest.raises(ConfigError, match=r"certificate is not trusted.*SSL_CERT_FILE"):
            await make(api_url=url).start(host)


@pytest.mark.parametrize(
    "source",
    [
        "a|" * 600 + "\n" + "-|" * 600 + "\n" + "a\n" * 700,
        "a|" * 30 + "\r" + "-|" * 30 + "\r" + "a\r" * 1800,
        ">" * 18 + "a\n" * 1800,
        "[*" * 1900,
        "*a*\n" + "words\n" * 10_000,
    ],
    ids=["wide", "long", "lazy", "brackets", "lines"],
)
def test_markdown_that_is_slow_to_parse_goes_unparsed(source):
    markdown._parser.cache_clear()
    assert markdown.render(source).text == source
    assert markdown._parser.cache_info().currsize == 0


def test_from_user_reads_only_so_far_back():
    said = Said(lambda: ["Sam Cole", *["\ufdfa" * 4096] * 100, "Jane Doe"])
    assert said.includes("Jane Doe") and not said.includes("Sam Cole")
