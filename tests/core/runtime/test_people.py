"""What belongs to a person and not to one conversation: state, identity, strikes and limits."""

import asyncio
import secrets
from contextlib import AsyncExitStack
from dataclasses import replace

import pytest

from bots import Agent, Bot, Event, FunctionNode, FunctionTool, Runner, Workflow
from bots.testing import Chat, ScriptedModel, call
from bots.testing._chat import _USER
from core.channel import Incoming
from core.inputs import Message
from tests.waiting import until

DAY = 86400


def bot(function, **options):
    return Bot(FunctionNode(function, name="desk"), **options)


def in_thread(thread, text):
    message = Message(address=replace(_USER, thread=str(thread)), text=text)
    return Incoming(secrets.token_hex(8), message)


async def say_in(chat, thread, text):
    return await chat._give(in_thread(thread, text).input, wait=True)


def remember(ctx):
    keys = ("plain", "user:x", "app:x", "temp:x")
    had = [ctx.state.get(key) for key in keys]
    return Event(message=str(had), state=dict.fromkeys(keys, ctx.message))


async def test_each_kind_of_state_has_its_own_reach(database):
    async with Chat(bot(remember), database=database) as chat:
        await chat.say("a")
        assert await chat.say("b") == ["['a', 'a', 'a', None]"]
        await chat.say("/start")
        await chat.restart()
        assert await chat.say("c") == ["[None, 'b', 'b', None]"]
        assert await say_in(chat, 1, "d") == ["[None, 'c', 'c', None]"]
        assert await chat.say("e", user="ann") == ["[None, None, 'd', None]"]
        assert chat.state == {"plain": "e", "user:x": "e", "app:x": "e"}


async def test_temporary_state_outlasts_a_pause_and_templates_take_every_kind():
    def prepare(ctx):
        ctx.state.update({"temp:a": 1, "user:b": 2, "app:c": 3})

    def ask(ctx):
        ctx.ask("Ready?")

    model = ScriptedModel("Hi.")
    agent = Agent(name="a", instruction="{temp:a} {user:b} {app:c} {user:no?}{{user:b}}")
    async with Chat(
        Workflow(name="w", edges=[("START", prepare, ask, agent)]), model=model
    ) as chat:
        await chat.say("go")
        await chat.restart()
        await chat.say("yes")
        assert model.requests[0].instruction.startswith("1 2 3 {user:b}")
        assert "temp:a" not in chat.state


def count(ctx):
    for key in ("user:n", "app:n"):
        ctx.state[key] = ctx.state.get(key, 0) + 1
    return Event(message=str(ctx.state["app:n"]))


async def tally(ctx):
    before = ctx.state.get("app:n", 0), ctx.state.get("user:n", 0)
    await asyncio.sleep(0)
    ctx.state["app:n"], ctx.state["user:n"] = before[0] + 1, before[1] + 1


@pytest.mark.parametrize("step", [count, FunctionTool(tally)])
async def test_no_write_is_lost_between_threads_or_replicas(database, step):
    root = Workflow(name="desk", edges=[("START", step)])
    async with AsyncExitStack() as stack:
        chats = [
            await stack.enter_async_context(Chat(root, database=database))
            for _ in range(2 if "://" in database else 1)
        ]
        await asyncio.gather(
            *(chats[n % len(chats)]._runtime.receive(in_thread(n, "go")) for n in range(12))
        )
        for chat in chats * 2:
            await chat.advance()
        assert chats[0].state == {"user:n": 12, "app:n": 12}
        told = sorted(int(text) for chat in chats for text in chat.messages if text.isdigit())
        assert told == (list(range(1, 13)) if step is count else [])


async def test_the_user_is_the_requester_and_the_default_card_names_them():
    def pay(ctx):
        return f"{ctx.user.id} {ctx.user.name} {ctx.user.channel}"

    def identify(ctx):
        if ctx.message == "known":
            ctx.identify("Ann B.", reference="004217", details={"Desk": 4}, channel="north")

    def tell(node_input):
        return Event(message=node_input)

    gate = FunctionTool(pay, require_confirmation=True)
    edges = [("START", identify, gate, {"approved": tell, "denied": tell})]
    async with Chat(Workflow(name="desk", edges=edges)) as chat:
        await chat.say("go", user="ann")
        assert chat.cards[0].about == "Asked by ann (test user ann). Not verified."
        assert await chat.press("Approve", by="nurse") == ["test:ann ann test"]
        await chat.say("known", user="ann")
        await chat.say("/human", user="ann")
        approval, handoff = chat.cards[1:]
        assert (approval.to, handoff.to) == ("north", "north")
        assert "Ann B., 004217" in approval.about and handoff.fields["Desk"] == "4"


def guess(ctx):
    ctx.strike(limit=3, lock_for=600, target=ctx.message if " " in ctx.message else "")
    return Event(message="No.")


async def test_a_lock_holds_in_every_thread_and_through_forget(database):
    async with Chat(bot(guess), database=database) as chat:
        await say_in(chat, 1, "a")
        await say_in(chat, 2, "/forget")
        await say_in(chat, 3, "b")
        assert "paused for 10 min" in (await say_in(chat, 4, "c"))[-1]
        for text in ("d", "/status"):
            assert ["paused" in said for said in await say_in(chat, 5, text)] == [True]
        assert await chat.say("a", user="ann") == ["No."]
        await chat.press("Unlock")
        assert await say_in(chat, 6, "e") == ["No."]


async def test_many_accounts_trying_one_target_are_noticed_and_get_one_try_each():
    async with Chat(bot(guess)) as chat:
        assert await chat.say("Jane Doe", user="a") == await chat.say("DOE, jane", user="b")
        assert not chat.cards
        for user in "cd":
            assert "paused" in (await chat.say("Jane Doe", user=user))[-1]
        [alert] = chat.cards
        assert alert.title.startswith("3 accounts have made failed attempts")
        assert await chat.say("John Roe", user="e") == ["No."]
        await chat.say("/forget", user="d")
        assert "paused" in (await chat.say("a", user="d"))[-1]
        await chat.advance(601)
        assert (await chat.say("a", user="d"))[-1] == "No."


async def test_a_lock_card_counts_one_attempt_in_the_singular():
    async with Chat(bot(lambda ctx: ctx.strike(limit=1))) as chat:
        await chat.say("a")
        assert chat.cards[0].title.endswith("after 1 failed attempt")


async def test_the_rate_limit_holds_across_threads_and_forget_but_not_a_clock_step(database):
    async with Chat(bot(remember), database=database, max_messages_per_minute=2) as chat:
        await say_in(chat, 1, "a")
        await say_in(chat, 2, "b")
        await chat.say("/forget")
        assert "skipping the rest" in (await say_in(chat, 3, "c"))[0]
        await chat.advance(-3600)
        assert (await chat.say("d"))[0].startswith("[")


def keep(ctx):
    ctx.state["user:secret"] = ctx.message
    ctx.identify(ctx.message, reference=ctx.message)
    if "later" in ctx.message:
        ctx.schedule("remind", at=100 * DAY, data=ctx.message)


@pytest.mark.parametrize("how", ["forget", "retention"])
async def test_nothing_of_a_person_outlasts_erasure_or_retention(how, tmp_path):
    async with Chat(bot(keep, on={"remind": remember}), database="bots.db") as chat:
        await say_in(chat, 1, "zebra later" if how == "forget" else "zebra")
        await chat.say("zebra")
        if how == "forget":
            await chat.say("/forget")
        else:
            for _ in range(2):
                await chat.advance(31 * DAY)
        assert await chat._store.scrub()
        assert not [file for file in tmp_path.iterdir() if b"zebra" in file.read_bytes()]


async def test_a_runners_user_keeps_their_state_across_sessions():
    def note(ctx):
        ctx.state["user:seen"] = [*ctx.state.get("user:seen", []), ctx.user.id]

    runner = Runner(Agent(name="a", before_callback=note), model=ScriptedModel("1", "2"))
    for session in "ab":
        [event async for event in runner.run("hi", user_id="ann", session_id=session)]
    assert await runner.state(user_id="ann", session_id="c") == {"user:seen": ["library:ann"] * 2}
    assert await runner.state(user_id="bob") == {}


async def test_a_tool_that_outlasts_forget_writes_nothing_of_the_person():
    entered, freed = asyncio.Event(), asyncio.Event()

    async def slow(ctx):
        entered.set()
        await freed.wait()
        ctx.state.update({"user:secret": 1})

    async with Chat(Agent(name="a", tools=[slow]), model=ScriptedModel(call("slow"))) as chat:
        await chat.say("go", wait=False)
        await entered.wait()
        await chat.say("/forget", wait=False)
        await until(lambda: chat.messages)
        freed.set()
        await chat.advance()
        assert chat.state == {}
