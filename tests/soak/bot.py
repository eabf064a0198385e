"""The bot under test. Its tool writes to a ledger, so runs are counted outside the runtime."""

import asyncio
import os
import re
import time
from contextlib import asynccontextmanager
from pathlib import Path

from bots import Agent, Approval, Bot, FunctionTool

LEDGER = Path("ledger")
DESKS = 60
TOKEN = re.compile(r"\bm\d+[np]\b")
"""Each message has one: the person's number, then n for a note or p for a payment."""


def owner(token):
    return int(token[1:-1])


def desk(token):
    """Slack takes one post a second in a channel, so cards are spread over many."""
    return f"C0DESK{owner(token) % DESKS}"


def enter(order):
    with LEDGER.open("a") as ledger:
        ledger.write(f"{order} {time.time()}\n")


async def pay(order: str):
    """Pay for an order."""
    await asyncio.sleep(0.02)  # a kill can land on either side of the effect
    enter(order)
    await asyncio.sleep(0.05)
    return "paid"


@asynccontextmanager
async def count_tasks(alert):
    async def keep_counting():
        draft = Path(f"tasks-{os.getpid()}.new")
        while True:
            draft.write_text(str(len(asyncio.all_tasks())))
            draft.replace(draft.stem)
            await asyncio.sleep(0.25)

    counting = asyncio.create_task(keep_counting())
    yield
    counting.cancel()


approval = Approval(title="Pay {order}?", channel=lambda ctx: desk(ctx.input["order"]))
cashier = Agent(name="cashier", tools=[FunctionTool(pay, require_confirmation=approval)])
bot = Bot(cashier, lifespan=count_tasks)
