"""The tools that wait for one commit start a few at a time, and the owner can leave meanwhile."""

import asyncio
from collections import Counter

from bots import Agent
from bots.testing import Chat, ScriptedModel
from core.model import ToolCall
from tests.waiting import until

TOOLS = 200


def chat_with(entered):
    async def work(number: int):
        entered(number)

    calls = [ToolCall("work", {"number": number}) for number in range(TOOLS)]
    model = ScriptedModel(tuple(calls), "Done.")
    return Chat(Agent(name="a", tools=[work]), model=model)


async def test_no_turn_of_the_loop_starts_more_than_a_few_tools():
    turn, started = 0, Counter()

    async def count_turns():
        nonlocal turn
        while True:
            turn += 1
            await asyncio.sleep(0)

    async with chat_with(lambda _: started.update([turn])) as chat:
        counting = asyncio.create_task(count_turns())
        try:
            assert await chat.say("go") == ["Done."]
        finally:
            counting.cancel()
    assert started.total() == TOOLS
    assert max(started.values()) <= 32


async def test_a_stop_while_tools_are_being_woken_runs_each_once():
    entered = []

    def stop(number):
        entered.append(number)
        if len(entered) == 1:
            [(wakeup, _)] = chat._runtime._owners.values()
            wakeup.for_stop()

    async with chat_with(stop) as chat:
        await chat.say("go")
        await chat.restart()
        assert (chat.messages, chat.cards) == (["Done."], [])
    assert sorted(entered) == list(range(TOOLS))


async def test_an_owner_cancelled_while_it_wakes_tools_leaves_none_waiting():
    entered = []

    def cancel(number):
        entered.append(number)
        if len(entered) == 1:
            [(_, owner)] = chat._runtime._owners.values()
            owner.cancel()

    async with chat_with(cancel) as chat:
        before = asyncio.all_tasks()
        await chat.say("go", wait=False)
        await until(lambda: entered and asyncio.all_tasks() <= before)
        assert len(entered) < TOOLS
