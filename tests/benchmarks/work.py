"""The work that every side does, and the replies that it must give.

The peers import this too, so it needs nothing that only we depend on.

A side is a module with `opened(flow, database)`. Every side has the flows "plain", which is the
lab's check-in with no extras, and "chat". Ours also has "lab", the shipped bot. `opened` yields an
object with `say(user, text, count)`, `approve(user, count)` and `settle()`. The first two return
what people were shown, once `count` things have been.
"""

import asyncio
import runpy
import time
import tomllib
from pathlib import Path

from core.model import ModelReply

ROOT = Path(__file__).parents[2]
# Importing the lab would load our whole package into the peers' processes.
LAB = runpy.run_path(str(ROOT / "bots/lab/prompts.py"))
# Every side gets the event loop and the collector's setting that `bots serve` uses.
_EVENT_LOOP = runpy.run_path(str(ROOT / "bots/server/eventloop.py"))
_EVENT_LOOP["collect_garbage_rarely"]()
run = _EVENT_LOOP["run"]
INTAKE = LAB["INTAKE"].format(wanted="full name and phone number")
INSTRUCT = LAB["INSTRUCT"]

WELCOME = "Thank you, {name}. I found your record."
NO_MATCH = "I couldn't match those details to our records."
WAIT = "Our staff are checking this. I'll write as soon as they decide."
CARD = "Release lab orders to Jane D.?"
APPROVED = "Approved"
ORDERS = (
    "Open orders for Jane Doe, and how to prepare:\n\n"
    "**CBC (Complete Blood Count)**\nNo special preparation is needed.\n\n"
    "**Lipid Panel**\nFast for 9 to 12 hours beforehand. You may drink water."
)
RECORDS = {("Jane Doe", "555-1234"): ORDERS}

_TEXTS = tomllib.loads((ROOT / "bots/lab/languages/en.toml").read_text("utf-8"))
PRIVACY = _TEXTS["person"]["privacy"].format(prefix="/")
OPENING, FIRST_QUESTION = "I'm here for my blood work.", "What is your full name?"

# Each input, None for the approval, and all that it must bring.
_AFTER_THE_OPENING = [
    ("My name is Jane Doe.", ["What is your phone number?"]),
    ("555-1234", [WELCOME.format(name="Jane Doe"), WAIT, CARD]),
    (None, [f"Here are your orders and how to prepare:\n\n- {ORDERS}", APPROVED]),
]
CONVERSATIONS = {
    "plain": [(OPENING, [FIRST_QUESTION]), *_AFTER_THE_OPENING],
    "lab": [(OPENING, [f"{PRIVACY}\n\n{FIRST_QUESTION}"]), *_AFTER_THE_OPENING],
}

CHAT_INSTRUCTION = "Answer briefly."
CHAT_WINDOW = 20
"""The earlier turns that a chat's model sees: our default, and what the peers are set to."""


def chat_brain(request):
    """Its reply proves that the model got the new message and about a window of history."""
    heard = [turn.text for turn in request.history if turn.role == "user"]
    if not min(int(heard[-1].split()[-1]), CHAT_WINDOW - 1) <= len(heard) <= CHAT_WINDOW + 1:
        return ModelReply(f"I was shown {len(heard)} turns.")
    return ModelReply(f"You said: {heard[-1]}")


def user_id(number):
    """Of one length, so that no id is part of another."""
    return f"user{number:07}"


async def turn(side, user, text, expected):
    """Give one input, check all that comes of it, and return the seconds that it took."""
    start = time.perf_counter()
    count = len(expected)
    shown = await (side.approve(user, count) if text is None else side.say(user, text, count))
    seconds = time.perf_counter() - start
    # The patient's chat and the staff's are not ordered against each other.
    assert sorted(shown) == sorted(expected), f"{text!r} brought {shown}, not {expected}"
    return seconds


async def converse(side, flow, numbers, at_once):
    """Hold a whole conversation for each number, and return the turns a second."""
    left = iter(numbers)

    async def patients():
        for number in left:
            for text, expected in CONVERSATIONS[flow]:
                await turn(side, user_id(number), text, expected)

    start = time.perf_counter()
    await asyncio.gather(*(patients() for _ in range(at_once)))
    await side.settle()
    return len(numbers) * len(CONVERSATIONS[flow]) / (time.perf_counter() - start)


async def require_durable(connection):
    """Ask a side's own aiosqlite connection, since `synchronous` is set for each."""
    [(journal,)] = await connection.execute_fetchall("PRAGMA journal_mode")
    [(synchronous,)] = await connection.execute_fetchall("PRAGMA synchronous")
    assert (journal, synchronous) == ("wal", 2), f"Not WAL and FULL: {journal}, {synchronous}"
