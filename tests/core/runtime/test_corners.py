"""Where two things meet: a cancel and a hung tool, an upgrade and a timer, a purge and a card."""

import asyncio
import itertools
from collections import defaultdict

from bots import Agent, Approval, FunctionTool, ParallelAgent, Workflow
from bots.testing import Chat, ScriptedModel, call, outage
from core.errors import SendError, SendLater, StoreError
from tests.core.runtime.desk_bot import Desk
from tests.core.runtime.test_controls import GUESSING
from tests.core.runtime.test_delivery import disturb
from tests.waiting import until

DAY = 86400


async def stored_record(chat):
    [row, *_] = await chat._store.sessions("", 0, 1)
    return await chat._store.record(row.conversation)


async def test_a_tool_that_hangs_after_cancel_does_not_hold_the_conversation_for_ever():
    entered, freed = asyncio.Event(), asyncio.Event()

    async def hang(ctx):
        entered.set()
        await freed.wait()
        ctx.state["late"] = True

    model = ScriptedModel(call("hang"), "Hello again.")
    async with Chat(Agent(name="a", tools=[hang]), model=model) as chat:
        try:
            await chat.say("go", wait=False)
            await entered.wait()
            await chat.say("/cancel", wait=False)
            await chat.say("hello", wait=False)
            await until(lambda: chat.messages)
            chat._now += 61

            async def answered():
                await chat._runtime.sweep()
                return "Hello again." in chat.messages

            await until(answered)
        finally:
            freed.set()
        await chat.advance()
        assert "still running" in chat.cards[0].title
        assert [event.data["tool"] for event in chat.events if event.kind == "tool"] == ["hang"]
        assert chat.state == {}


async def test_an_upgrade_does_not_revive_a_session_that_has_expired():
    desk = Desk()
    async with desk.chat(session_timeout=100) as chat:
        await chat.say("hello")
        changed = Workflow(name="desk", edges=[("START", Agent(name="ask", mode="task"))])
        await chat.restart(changed)
        [notice] = await chat.advance(101)
        assert "closed this request" in notice


async def test_a_purge_takes_the_closed_cards_of_a_conversation_that_goes_on():
    async with Desk().chat(retention_days=10) as chat:
        await chat.say("room secret")
        await chat.press("Approve")
        await chat.say("/start")
        await chat.advance(6 * DAY)
        await chat.say("/status")
        assert "secret" in await stored_record(chat)
        await chat.advance(6 * DAY)
        assert chat.cards[0].title == "This was erased."
        assert "secret" not in await stored_record(chat)


async def test_forget_waits_out_a_database_that_is_away():
    async with Desk().chat() as chat:
        await chat.say("room 1")
        links, failures = chat._store.links, [StoreError("The database is away.")]

        async def unreliable(*arguments):
            if failures:
                raise failures.pop()
            return await links(*arguments)

        chat._store.links = unreliable
        assert "erased" in (await chat.say("/forget"))[0]


async def test_cards_with_the_same_ref_in_two_chats_are_both_brought_up_to_date():
    async with Desk().chat() as chat:
        refs, edited = defaultdict(itertools.count), []

        async def send(place, content, **_):
            return str(next(refs[place.chat, type(content)]))

        async def edit(place, ref, card):
            edited.append((place.chat, ref, list(card.buttons)))

        chat._screen.send, chat._screen.edit = send, edit
        for text in ("room 1", "hello?", "/cancel"):
            await chat.say(text)
        assert ("user", "0", []) in edited and ("staff", "0", []) in edited


async def test_a_decision_beside_an_open_question_is_not_called_technical_trouble():
    tool = FunctionTool(lambda: "ok", name="act", require_confirmation=Approval(by="user"))
    agents = [Agent(name="ask", mode="task"), Agent(name="do", tools=[tool], quiet=True)]
    model = ScriptedModel(ask=["Which room?"], do=[call("act"), "Acted."])
    async with Chat(ParallelAgent(name="both", sub_agents=agents), model=model) as chat:
        await chat.say("hello")
        [reply] = await chat.press("Approve")
        assert "Which room?" in reply


async def test_a_consent_card_that_cannot_be_posted_ends_in_a_notice():
    async with Desk().chat(consent=True) as chat:
        disturb(chat, "user", None, SendError("bad_card"))
        assert "went wrong" in (await chat.say("hello"))[-1]


async def test_a_message_held_when_consent_is_turned_on_gets_the_question():
    async with Chat(Agent(name="a"), model=ScriptedModel(outage(), "Hello.")) as chat:
        await chat.say("one")
        await chat.say("two")
        chat._settings = chat._settings.model_copy(update={"consent": True})
        await chat.restart()
        await chat.advance(5)
        assert chat.cards[0].buttons == ["I agree", "No, thanks"]


async def test_alerts_and_unsent_replies_do_not_pile_up_without_end():
    async with Desk().chat(max_messages_per_minute=2) as chat:
        for _ in range(14):
            await chat.say("chest pain")
            await chat.advance(61)
        assert sum(bool(card.buttons) for card in chat.cards) == 10
        await chat.say("/human")
        disturb(chat, "staff", SendLater("429", after=600))
        for _ in range(20):
            await chat.say("chest pain")
        assert (await chat._store.depths()).outbox < 10
        disturb(chat, "user", SendLater("429", after=600))
        for _ in range(20):
            await chat.say("/cancel")
        assert (await chat._store.depths()).outbox < 16


async def test_forget_cannot_keep_a_lock_from_reaching_staff():
    async with Chat(GUESSING) as chat:
        disturb(chat, "staff", SendLater("429", after=5))
        for text in ("1", "2", "3", "/forget"):
            await chat.say(text)
        await chat.restart()
        await chat.advance(6)
        assert [card.buttons for card in chat.cards] == [["Unlock"]]
