"""Any nesting does the same with and without restarts, and that is what it should do."""

import asyncio
import random
import re
from collections import Counter
from contextlib import asynccontextmanager

import pytest

from bots.testing import Chat, ScriptedModel
from tests.core.leaves import LEAVES, Record
from tests.core.nestings import BRANCHES, Nesting
from tests.core.parts import of_kind, output
from tests.fakes.shop import Shop

SEEDS = range(5096, 5181)
"""Any will do. These spread the kinds of node evenly, so fewer are needed."""
CONCURRENT = {"parallel", "join", "map", "gathered", "adk_join", "adk_worker"}


def check_history(history):
    assert history[0].role in ("user", "note")
    assert history[-1].role != "model"
    for before, turn in zip([None, *history], [*history, None], strict=True):
        calls = list(before.calls) if before else []
        assert [result.call for result in (turn.results if turn else ())] == calls
        if turn:
            assert (turn.role == "tool") == bool(calls)
            assert turn.text or turn.calls or turn.results
    ids = [call.id for turn in history for call in turn.calls]
    assert all(ids)
    assert len(set(ids)) == len(ids)


@asynccontextmanager
async def new_record(nesting):
    """With an MCP server if the nesting needs one, which turns its first call away."""
    record = Record()
    if not nesting.served:
        yield record
        return
    async with Shop() as shop:
        record.url, shop.statuses = shop.url, [429]
        for name, build in nesting.served.items():
            shop.mcp.add_tool(build(record), name=name)
        yield record


class Play:
    """One run of a nesting, with whatever is open answered in a seeded order."""

    def __init__(self, nesting, seed, restarts, record):
        self.nesting, self.restarts = nesting, restarts
        self.random, self.record = random.Random(seed), record
        self.stuck, self.calls, self.answered = asyncio.Event(), Counter(), 0
        model = ScriptedModel(**dict.fromkeys(nesting.scripts, self.reply))
        self.chat = Chat(nesting.build(self.record), model=model, approval_timeout=10**6)

    async def reply(self, request):
        check_history(request.history)
        self.calls[request.agent] += 1
        if self.restarts == "inside model calls" and self.calls[request.agent] % 2:
            self.stuck.set()
            await asyncio.Event().wait()
        return self.nesting.scripts[request.agent](request)

    def messages(self):
        notices = {event.message for event in of_kind(self.chat, "notice")}  # may quote a question
        unsigned = (one.split("\n\n")[-1] for one in self.chat.messages if one not in notices)
        return [message for message in unsigned if re.match(r"n\d+ ", message)]

    def next_move(self):
        cards = sorted((card for card in self.chat.cards if card.buttons), key=lambda c: c.title)
        questions = [message for message in self.messages() if message.endswith(" asks")]
        assert len(questions) <= self.answered + 1, "two questions are open at once"
        move = self.random.choice([*cards, *questions[self.answered :]] or [None])
        if move is None:
            return self.chat.advance(60)
        if isinstance(move, str):
            self.answered += 1
            return self.chat.say(f"re {move.split()[0]}")
        denied = move.title.removeprefix("Allow ").rstrip("?") in self.nesting.denied
        return self.chat.press("Deny" if denied else move.buttons[0], card=move)

    async def make(self, move):
        """Make a move, and restart whenever the model is found hanging."""
        while True:
            tasks = [asyncio.create_task(move), asyncio.create_task(self.stuck.wait())]
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            tasks[1].cancel()
            if not tasks[0].cancel():
                return tasks[0].result()
            await self.chat.__aexit__()
            self.stuck.clear()
            await self.chat.__aenter__()
            move = self.chat.advance()

    async def to_the_end(self):
        async with self.chat:
            await self.make(self.chat.say("go"))
            for _ in range(300):
                if of_kind(self.chat, "completed"):
                    break
                if self.restarts == "at every pause":
                    assert await self.chat.restart(self.nesting.build(self.record)) == []
                await self.make(self.next_move())
        assert not [card for card in self.chat.cards if card.buttons]
        return self.messages(), self.record.tools, output(self.chat), self.chat.state


@pytest.mark.parametrize("seed", SEEDS)
async def test_restarts_change_no_message_tool_call_output_or_state(seed):
    nesting, expected = Nesting(seed), Record()
    result, _ = nesting.predict("go", expected)
    order = sorted if CONCURRENT & set(nesting.kinds) else list
    for restarts in ("never", "at every pause", "inside model calls"):
        async with new_record(nesting) as record:
            messages, tools, got, state = await Play(nesting, seed, restarts, record).to_the_end()
        assert order(messages) == order(expected.messages), restarts
        assert order(tools) == order(expected.tools), restarts
        assert (got, state) == (result, expected.state), restarts


def test_the_seeds_cover_every_kind_of_node_many_times():
    counts = Counter(kind for seed in SEEDS for kind in Nesting(seed).kinds)
    assert min(counts[kind] for kind in LEAVES + BRANCHES) >= 10
