import asyncio

import pytest

from adapters.models.fallback import OUTAGE_MEMORY, Fallback
from core.errors import ModelError, ModelUnavailable
from core.model import ToolCall
from tests.adapters.models.talk import LOOK_UP, Identity, Talk, ask, task
from tests.waiting import until


async def test_form_takes_over_in_the_middle_of_a_task(gemini, connect):
    gemini.script += ["Welcome! May I have your name, please?", 503]
    talk = Talk(connect(gemini, fallback="form"), task(Identity))
    assert await talk.say("Hello", "jane doe") == "What is your phone number?"
    assert await talk.say("555-1234") == {"name": "jane doe", "phone_number": "555-1234"}
    assert gemini.calls == 2


async def test_an_agent_beyond_the_fallback_waits_and_its_success_ends_the_outage(gemini, connect):
    model = connect(gemini, fallback="form")
    talk = Talk(model, ask(tools=[LOOK_UP]))
    gemini.script += [503, "Hello.", "Here they are."]
    with pytest.raises(ModelUnavailable):
        await model.generate(ask(mode="chat"))
    await talk.say("Orders?")
    assert talk.history[-1].calls == [ToolCall("look_up")]
    assert (await model.generate(ask(mode="chat"))).text == "Hello."
    assert await talk.answer({"output": "CBC"}) == "Here they are."


async def test_one_call_tests_the_primary_once_the_outage_is_old(gemini, openai, connect):
    now = 0
    model = Fallback(connect(gemini), connect(openai), clock=lambda: now)
    gemini.script += [503, "primary", "primary"]
    openai.brain = lambda _: "backup"
    assert (await model.generate(ask())).text == "backup"
    now += OUTAGE_MEMORY
    gemini.hold()
    trial = asyncio.create_task(model.generate(ask()))
    await until(lambda: gemini.held)
    assert (await model.generate(ask())).text == "backup"
    gemini.release()
    assert [(await trial).text, (await model.generate(ask())).text] == ["primary", "primary"]


async def test_a_broken_backup_leaves_the_run_waiting_for_the_primary(gemini, openai, connect):
    model = Fallback(connect(gemini), connect(openai))
    gemini.script += [503, "Back."]
    openai.outage = 401
    with pytest.raises(ModelUnavailable):
        await model.generate(ask())
    assert (await model.generate(ask())).text == "Back."


async def test_a_refusal_is_no_outage(gemini, connect):
    gemini.outage = 400
    with pytest.raises(ModelError, match="HTTP 400"):
        await connect(gemini, fallback="form").generate(task(Identity))
