"""The promises, with the runtime killed before and after every commit and every outside call."""

import asyncio
import random
import time
from collections import Counter

import pytest

from bots import (
    Agent,
    Bot,
    Event,
    FunctionNode,
    FunctionTool,
    LoopAgent,
    ParallelAgent,
    SequentialAgent,
    Workflow,
)
from bots.lab import bot as lab
from bots.testing import ScriptedModel, call, finish
from bots.testing._mortal import MortalChat
from core.conversation import crashes
from core.conversation.journal import Journal
from tests.core.parts import all_write


class Trial:
    """One conversation, in which staff answer each card about an unknown outcome."""

    def __init__(self, bot, model, inputs, dies_at):
        self.name, self.inputs = bot.root.name, inputs
        self.chat = MortalChat(bot, dies_at, model=model, raise_errors=False)
        self.pressed = Counter()

    @property
    def runs(self):
        return Counter((tool.name, call_id) for tool, call_id in self.chat.tool_runs)

    def check_approved(self):
        gated = {call_id for tool, call_id in self.chat.tool_runs if tool.approval}
        assert len(gated) <= self.pressed["Approve"], "a tool ran unapproved"

    async def press(self, label):
        self.check_approved()
        self.pressed[label] += 1
        await self.chat.press(label)

    async def play(self, unknown="Run it again"):
        async with self.chat as chat:
            for step in self.inputs:
                if isinstance(step, int):
                    await chat.advance(step)
                elif step.startswith("trigger "):
                    name = step.removeprefix("trigger ")
                    await chat.trigger(name, name)
                else:
                    await (self.press(step) if step in ("Approve", "Deny") else chat.say(step))
                while offers(chat, unknown) and self.pressed[unknown] < 5:
                    await self.press(unknown)
            self.check_approved()
            self.depths = await chat._store.depths()
            [session] = await chat._store.sessions("", 0, 9)
            self.status = session.status
        return self


def offers(chat, label):
    return any(label in card.buttons for card in chat.cards)


def lab_trial(dies_at):
    bot = lab()
    for node in bot.root.walk():
        for tool in getattr(node, "tools", {}).values():
            tool.idempotent = False  # the harder case
    inputs = ["hello", "John Doe, 555-0000", "Jane Doe", "555-1234", "Approve"]
    return Trial(bot, "form", inputs, dies_at)


def nested_trial(dies_at):
    async def charge(ctx):
        return "charged"

    async def log(ctx):
        return "logged"

    async def look(ctx):
        return "seen"

    async def recap(node_input: dict):
        yield Event(message="First, a recap.")
        yield Event(message=f"Recap: {sorted(node_input)}")

    def with_tools(*names):
        def reply(request):
            results = request.history[-1].results
            return f"{request.agent} did {len(results)}" if results else tuple(map(call, names))

        return reply

    def task(request):
        said = request.history[-1].text
        return finish(result=said) if said == "blue" else "Which colour?"

    gated, safe = (
        FunctionTool(charge, require_confirmation=True),
        FunctionTool(look, idempotent=True),
    )
    inner = ParallelAgent(
        name="inner",
        sub_agents=[Agent(name="payer", tools=[gated, log]), Agent(name="asker", mode="task")],
    )
    laps = LoopAgent(name="laps", sub_agents=[Agent(name="looker", tools=[safe])], max_iterations=2)
    outer = ParallelAgent(name="outer", sub_agents=[inner, laps])
    bot = Bot(SequentialAgent(name="nested", sub_agents=[outer, recap]))
    model = ScriptedModel(payer=with_tools("charge", "log"), looker=with_tools("look"), asker=task)
    return Trial(bot, model, ["go", "blue", "Approve"], dies_at)


def timed_trial(dies_at):
    """Each message shows a shared count, so one that was lost or doubled changes what is said."""

    def count(ctx, what):
        for key in ("user:n", "app:n"):
            ctx.state[key] = ctx.state.get(key, 0) + 1
        return Event(message=f"{what}: {ctx.state['user:n']}, {ctx.state['app:n']}")

    async def charge(ctx):
        return count(ctx, "Charged").message

    async def wait(ctx):
        ctx.schedule("remind", at=600, data="Reminder")
        paid = ctx.wait_for("paid")
        ctx.sleep(3600)
        return count(ctx, paid)

    async def handle(ctx, node_input: str):
        return count(ctx, node_input)

    def reply(request):
        results = request.history[-1].results
        return results[0].response["output"] if results else call("charge")

    payer = Agent(name="payer", tools=[FunctionTool(charge, require_confirmation=True)])
    root = Workflow(name="timed", edges=[("START", payer, wait)])
    bot = Bot(root, on={"remind": handle, "news": handle})
    inputs = ["go", "Approve", "trigger news", 600, "trigger paid", 3600]
    return Trial(bot, ScriptedModel(payer=reply), inputs, dies_at)


def delegated_trial(dies_at):
    """A transfer, to an agent whose tool is a function that gathers two agents."""

    async def charge(ctx):
        return "charged"

    def use(name, **arguments):
        def reply(request):
            results = request.history[-1].results
            return str(results[0].response["output"]) if results else call(name, **arguments)

        return reply

    def task(request):
        return finish(result="blue") if request.history[-1].text == "blue" else "Which colour?"

    async def shout(tool, args, tool_context, tool_response):
        return tool_response.upper()

    gated = FunctionTool(charge, require_confirmation=True)
    payer = Agent(name="payer", tools=[gated], after_tool_callback=shout)
    children = [payer, Agent(name="asker", mode="task")]

    async def both(ctx):
        ctx.state["n"] = ctx.state.get("n", 0) + 1
        return [*await asyncio.gather(*map(ctx.run_node, children)), ctx.state["n"]]

    root = Agent(name="desk", sub_agents=[Agent(name="clerk", tools=[FunctionNode(both)])])
    model = ScriptedModel(
        desk=use("transfer_to_agent", agent_name="clerk"),
        clerk=use("both"),
        payer=use("charge"),
        asker=task,
    )
    return Trial(Bot(root), model, ["go", "blue", "Approve"], dies_at)


def check(trial, calm):
    chat = trial.chat
    reruns = trial.pressed["Run it again"]
    once = [call_id for tool, call_id in chat.tool_runs if not tool.idempotent]
    repeats = len(once) - len(set(once))
    assert repeats <= reruns, "a tool ran twice"
    assert Counter(n for n, _ in trial.runs) == Counter(n for n, _ in calm.runs), "a tool ran twice"
    assert (trial.status, *trial.depths) == ("completed", 0, 0, 0)

    def told(chat):  # a card about an unknown outcome brings one more "staff are checking"
        titles = [card.title for card in chat.cards if card.to == "user"]
        return [text for text in chat.messages + titles if "staff are checking" not in text]

    if trial.name == "lab":
        assert told(chat) == told(calm.chat)
    else:  # branches interleave as they please
        assert sorted(told(chat)) == sorted(told(calm.chat))
    for place in ("user", "staff"):
        assert sum(n - 1 for (to, _), n in chat.copies.items() if to == place) <= chat.deaths


async def crash_everywhere(make):
    calm = await make(lambda number, name: False).play()
    assert {"before tool", "after model", "after commit", "before edit"} <= set(calm.chat.passed)
    unknowns = 0
    for point in range(len(calm.chat.passed)):
        trial = await make(lambda number, name, point=point: number == point).play()
        check(trial, calm)
        unknowns += trial.pressed["Run it again"]
    assert unknowns


@pytest.mark.parametrize("make", [lab_trial, nested_trial, timed_trial, delegated_trial])
async def test_a_crash_at_any_point_loses_nothing_and_repeats_no_tool(make):
    await crash_everywhere(make)


@pytest.mark.parametrize("seed", range(8))
async def test_several_crashes_in_one_conversation(seed):
    calm = await nested_trial(lambda number, name: False).play()
    dice = random.Random(seed)
    points = {dice.randrange(20) + 25 * lap for lap in range(2)} | {dice.randrange(70, 90)}
    check(await nested_trial(lambda number, name: number in points).play(), calm)


async def test_the_check_fails_if_a_tools_start_is_not_committed_first(monkeypatch):
    async def skip(self):
        pass

    monkeypatch.setattr(Journal, "save", skip)
    with pytest.raises(AssertionError, match="a tool ran twice"):
        await crash_everywhere(nested_trial)


async def test_staff_can_give_up_on_a_tool_whose_outcome_is_unknown():
    trial = await lab_trial(lambda number, name: name == "after tool").play("Give up")
    assert list(trial.runs.values()) == [1]
    assert "may or may not have taken effect" in trial.chat.messages[-1]
    assert "Given up" in trial.chat.cards[-1].status


@pytest.fixture
def promptly(monkeypatch):
    monkeypatch.setattr(crashes, "GIVE_WAY_SECONDS", 0.01)


async def test_a_model_call_that_kills_the_server_ends_the_run_and_tells_both_sides(promptly):
    trial = lab_trial(lambda number, name: name == "after model")
    trial.inputs = ["hello"]
    await trial.play()
    assert (trial.chat.deaths, trial.status) == (7, "failed")
    assert "went wrong" in trial.chat.messages[-1]
    assert offers(trial.chat, "Mark as seen")


def poisoned(bot, reply):
    """A chat, and a function that kills its runtime."""
    model = ScriptedModel(agent=reply)
    chat = MortalChat(bot, lambda _, name: name == "before poison", model=model, raise_errors=False)
    return chat, chat.fragile("poison", None)


async def test_a_model_call_that_kills_the_server_slowly_is_given_up_too(promptly):
    async def reply(request):
        await asyncio.sleep(0)
        await chat._store._writes.drain()
        await poison()

    chat, poison = poisoned(Agent(name="agent"), reply)
    async with chat:
        await chat.say("hello")
    assert chat.deaths == 24 and "went wrong" in chat.messages[0]


@pytest.mark.parametrize("place", ["function", "tool", "reply"])
async def test_an_input_that_kills_the_server_does_not_fail_its_bystanders(place, promptly):
    async def strike(where, text):
        if (where, text) == (place, "poison"):
            await poison()

    async def work(node_input: str):
        await strike("function", node_input)
        return node_input

    async def look(text: str):
        await strike("tool", text)

    async def reply(request):
        text = request.history[0].text
        if text != "poison" and chat.deaths < 7:
            await asyncio.Future()  # still waiting each time that the poison strikes
        return "Fine." if request.history[-1].results else call("look", text=text)

    async def on_reply(ctx):
        await strike("reply", ctx.input)

    tools = [FunctionTool(look, idempotent=True)]
    agent = Agent(name="agent", tools=tools, after_callback=on_reply)
    chat, poison = poisoned(Workflow(name="w", edges=[("START", work, agent)]), reply)
    async with chat:
        await all_write(chat, ["poison", *"abcdefgh"])
    [other] = [text for text in chat.messages if text != "Fine."]
    assert "went wrong" in other and chat.deaths in (7, 8)
    assert chat.messages.count("Fine.") == 8


async def test_a_harmless_step_outlasts_kills_that_come_soon_after_every_start(promptly):
    last_kill = None

    async def work():
        nonlocal last_kill
        if last_kill is None or time.monotonic() - last_kill < 15 * crashes.GIVE_WAY_SECONDS:
            last_kill = time.monotonic()
            await kill()
        return Event(message="Fine.")

    chat, kill = poisoned(Workflow(name="w", edges=[("START", work)]), None)
    async with chat:
        await chat.say("hello")
    assert chat.deaths and chat.messages == ["Fine."]


@pytest.mark.parametrize(("people", "kills"), [(60, 5), (1, 19)])
async def test_runs_that_wait_for_a_model_resume_together_after_any_kill(people, kills):
    calling = Counter()

    async def reply(request):
        calling[chat.deaths] += 1
        if chat.deaths < kills:
            if calling[chat.deaths] == people:
                await asyncio.sleep(0)
                await chat._store._writes.drain()
                await kill()
            await asyncio.Future()
        return "Fine."

    chat, kill = poisoned(Agent(name="agent"), reply)
    async with chat:
        await all_write(chat, ["hello"] * people)
    assert chat.deaths == kills
    assert chat.messages == ["Fine."] * people
