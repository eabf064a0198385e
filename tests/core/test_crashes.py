"""What reruns after a crash. A copy of the database, taken inside a step, is what one leaves."""

import sqlite3
from contextlib import closing

import pytest

from bots import Agent, FunctionTool, RunError
from bots.testing import Chat, ScriptedModel, call
from tests.core.parts import flow, output, responses, says


def crashing(**options):
    """A tool that takes the copy when first run, and the call ids that it has been run with."""
    ids = []

    def transfer(ctx):
        if not ids:
            with closing(sqlite3.connect("live.db")) as live:
                live.execute("VACUUM INTO 'crashed.db'")
        ids.append(ctx.call_id)
        return "moved"

    return FunctionTool(transfer, **options), ids


async def crash(bot, *replies):
    """The chat as the next process finds it, and its model."""
    async with Chat(bot, model=ScriptedModel(call("transfer"), "lost"), database="live.db") as chat:
        await chat.say("go")
    model = ScriptedModel(*replies)
    return Chat(bot, model=model, database="crashed.db"), model


@pytest.mark.parametrize(
    ("button", "runs", "result"), [("Run it again", 2, "output"), ("Give up", 1, "error")]
)
async def test_a_tool_that_was_running_waits_for_staff_to_choose(button, runs, result):
    tool, ids = crashing()
    chat, model = await crash(Agent(name="a", tools=[tool]), "Over.")
    async with chat:
        await chat.advance()
        assert (len(ids), model.requests) == (1, [])
        assert await chat.press(button) == ["Over."]
    assert (len(ids), list(responses(model.requests[0])[0])) == (runs, [result])


async def test_an_idempotent_tool_reruns_by_itself_with_the_same_call_id():
    tool, ids = crashing(idempotent=True)
    chat, _ = await crash(flow(("START", tool)))
    async with chat:
        await chat.advance()
    assert (ids, output(chat), chat.cards) == ([ids[0]] * 2, "moved", [])


async def test_giving_up_on_a_tool_node_does_not_pass_for_success():
    chat, _ = await crash(flow(("START", crashing()[0], says("receipt"))))
    async with chat:
        await chat.advance()
        with pytest.raises(RunError, match="transfer has no result"):
            await chat.press("Give up")
    assert "receipt" not in chat.messages
