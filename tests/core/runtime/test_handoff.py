"""Passing a conversation to staff and back."""

from bots import Agent, Event, Workflow
from bots.testing import Chat, ScriptedModel, call
from tests.core.runtime.desk_bot import Desk


async def test_messages_are_relayed_both_ways_and_the_question_returns_afterwards():
    desk = Desk()
    async with desk.chat() as chat:
        await chat.say("hello")
        await chat.say("/human about my bill")
        assert chat.cards[0].fields["Reason"] == "about my bill"
        assert await chat.say("room 1") == []
        await chat.restart()
        assert chat.staff_messages == ["They wrote: room 1"]
        assert await chat.reply("How can I help?") == ["Staff: How can I help?"]
        assert len(desk.model.requests) == 1
        assert "Which room?" in (await chat.press("Hand back to the bot"))[-1]
        assert await chat.reply("One more thing") == []
        assert "was not sent" in chat.staff_messages[-1]
        assert "staff are checking" in (await chat.say("room 2"))[0]


async def test_if_nobody_comes_the_person_is_told():
    async with Desk().chat(handoff_timeout=60) as chat:
        await chat.say("/human")
        assert "nobody from our staff" in (await chat.advance(61))[0]
        assert await chat.say("hello") == ["Which room?"]


async def test_a_handoff_that_staff_joined_outlives_the_timeout_and_start():
    async with Desk().chat(handoff_timeout=60) as chat:
        await chat.say("/human")
        await chat.reply("I'm here")
        assert await chat.advance(3600) == []
        assert "going to our staff" in (await chat.say("/start"))[-1]
        await chat.say("/cancel")
        assert await chat.say("hello") == ["Which room?"]


async def test_staff_talk_under_an_approval_card_never_reaches_the_user():
    async with Desk().chat() as chat:
        await chat.say("room 1")
        assert await chat.reply("Is this one suspicious?") == []


async def test_a_model_call_is_suspended_for_the_handoff_and_resumed():
    desk = Desk()
    desk.may_answer.clear()
    async with desk.chat() as chat:
        await chat.say("hello", wait=False)
        await desk.thinking.wait()
        assert len(await chat.say("/human")) == 1
        desk.may_answer.set()
        assert await chat.advance(1) == []
        assert (await chat.press("Hand back to the bot"))[-1] == "Which room?"


async def test_an_approval_given_during_a_handoff_runs_after_it():
    desk = Desk()
    async with desk.chat() as chat:
        await chat.say("room 1")
        await chat.say("/human")
        assert await chat.press("Approve") == []
        assert (await chat.press("Hand back to the bot"))[-1] == "Booked room 1."


async def test_a_node_can_hand_off():
    def escalate(ctx):
        ctx.handoff("Needs a person")

    def after():
        return Event(message="Anything else?")

    async with Chat(Workflow(name="w", edges=[("START", escalate, after)])) as chat:
        assert len(await chat.say("hi")) == 1
        assert (await chat.press("Hand back to the bot"))[-1] == "Anything else?"
        assert len(chat.cards) == 1


async def test_a_tool_can_hand_off_and_runs_once():
    def escalate(ctx):
        ctx.handoff()

    model = ScriptedModel(call("escalate"), "Welcome back.")
    async with Chat(Agent(name="a", tools=[escalate]), model=model) as chat:
        assert len(await chat.say("hi")) == 1
        await chat.restart()
        assert (await chat.press("Hand back to the bot"))[-1] == "Welcome back."
        assert len(chat.cards) == 1
