"""Tools that are listed at run time, and may change or be out of reach."""

import pytest

from bots import Agent, FunctionTool
from bots.testing import Chat, ScriptedModel, call
from core.toolsets import OutcomeUnknown, ToolRefused, Toolset, ToolUnavailable
from tests.core.parts import Gate, responses


class Shop(Toolset):
    name = "shop"

    def __init__(self, *troubles):
        self.up, self.troubles, self.sold = True, list(troubles), 0
        self.known = [FunctionTool(self.sell, require_confirmation=True)]
        self.model = ScriptedModel(call("sell"), "Over.")
        self.chat = Chat(Agent(name="a", tools=[self]), model=self.model, approval_timeout=10**6)

    async def sell(self):
        if self.troubles:
            raise self.troubles.pop(0)
        self.sold += 1

    async def tools(self, *, fresh=False):
        if not self.up:
            raise ToolUnavailable("down")
        return self.known

    def error(self):
        return responses(self.model.requests[-1])[0]["error"]


async def test_an_approved_call_waits_for_its_toolset_and_needs_no_second_card():
    shop = Shop(ToolUnavailable())
    async with shop.chat as chat:
        await chat.say("go")
        shop.up = False
        await chat.restart()
        await chat.press("Approve")
        shop.up = True
        await chat.advance(60)
        await chat.advance(60)
    assert (shop.sold, len(chat.cards), chat.messages[-1]) == (1, 1, "Over.")


async def test_a_long_outage_ends_the_call_and_the_model_goes_on_without_the_tools():
    shop = Shop()
    async with shop.chat as chat:
        await chat.say("go")
        shop.up = False
        await chat.press("Approve")
        for _ in range(3):
            await chat.advance(500)
    assert shop.error() == "The tool could not be reached. It did not run."
    assert not shop.model.requests[-1].tools
    assert "out of reach" in shop.model.requests[-1].instruction


async def test_a_denial_does_not_wait_for_the_toolset():
    shop = Shop()
    async with shop.chat as chat:
        await chat.say("go")
        shop.up = False
        assert await chat.press("Deny") == ["Over."]


async def test_a_tool_that_has_gone_restarts_nothing():
    shop = Shop()
    async with shop.chat as chat:
        await chat.say("go")
        shop.known = []
        await chat.restart()
        assert await chat.press("Approve") == ["Over."]
    assert "no longer offered" in shop.error()


async def test_only_staff_repeat_a_call_whose_answer_was_lost():
    shop = Shop(OutcomeUnknown(), ToolRefused("Sold out."))
    async with shop.chat as chat:
        await chat.say("go")
        await chat.press("Approve")
        await chat.advance(60)
        assert len(shop.troubles) == 1
        await chat.press(chat.cards[-1].buttons[0])
    assert (shop.error(), chat.messages[-1]) == ("Sold out.", "Over.")


@pytest.mark.parametrize("change", [{"up": False}, {"known": []}])
async def test_a_result_that_awaits_its_callback_outlasts_its_toolset(change):
    shop, gate = Shop(), Gate()

    async def sell():
        await gate.wait()
        return "sold"

    def review(tool, args, tool_context, tool_response):
        return f"{tool.name}: {tool_response}"

    shop.known = [FunctionTool(sell)]
    bot = Agent(name="a", tools=[shop], after_tool_callback=review)
    async with Chat(bot, model=shop.model) as chat:
        await chat.say("go", wait=False)
        await gate.reached.wait()
        vars(shop).update(change)
        await gate.open_during_restart(chat)
    assert responses(shop.model.requests[-1]) == [{"output": "sell: sold"}]
    assert chat.messages == ["Over."]
