"""Quick functions in parallel branches take effect in the order in which they were started."""

import asyncio
import threading

import pytest

import bots
from bots.adk import START, Agent, Event, JoinNode, ParallelAgent, RequestInput, Workflow, node
from bots.testing import Chat, ScriptedModel, call, crash_test
from core import call_order
from tests.core.parts import talk
from tests.waiting import until


def graph(*edges, name="graph"):
    return Workflow(name=name, edges=list(edges))


def says(name, **options):
    return node(lambda: Event(message=name), name=name, **options)


class Race:
    """Each runner's thread is held until the next one's has got to the end, so the last wins."""

    def __init__(self, names):
        self.names, self.begun = names, False
        self.ended = {name: threading.Event() for name in names}

    def run(self, name):
        self.begun = True
        for later in self.names.partition(name)[2]:
            assert self.ended[later].wait(30), "they do not overlap"
        self.ended[name].set()
        return name

    def node(self, name, give=lambda name: Event(message=name)):
        return node(lambda: give(self.run(name)), name=name)

    def nodes(self, *give):
        return tuple(self.node(name, *give) for name in self.names)


@pytest.fixture
def race(monkeypatch):
    monkeypatch.setattr(call_order, "QUICK_TICKS", 10**6)  # however busy the machine is
    return Race("abc")


def fanned_out(race):
    return graph((START, race.nodes()))


def funnelled(race):
    async def tell(node_input):
        yield Event(message=node_input)

    return graph((START, race.nodes(str), tell))


def side_by_side(race):
    return ParallelAgent(name="all", sub_agents=race.nodes())


def mapped(race):
    @node(parallel_worker=True)
    def each(node_input):
        yield Event(message=race.run(node_input))

    return graph((START, node(lambda: list(race.names), name="split"), each))


def gathered(race):
    @node
    async def parent(ctx):
        await asyncio.gather(*map(ctx.run_node, race.nodes()))

    return parent


def called_back(race):
    def before(callback_context):
        return race.run(callback_context.agent_name)

    steps = [node(lambda: None, name=name, before_agent_callback=before) for name in race.names]
    return graph((START, steps, JoinNode(name="join")))


@pytest.mark.parametrize(
    "bot", [fanned_out, funnelled, side_by_side, mapped, gathered, called_back]
)
async def test_they_overlap_and_speak_in_order_whichever_thread_ends_first(bot, race):
    assert (await talk(bot(race))).messages == ["a", "b", "c"]


async def test_nodes_that_a_model_calls_at_once_speak_in_the_order_of_its_calls(race):
    model = ScriptedModel(tuple(map(call, race.names)), "Over.")
    chat = await talk(Agent(name="agent", tools=race.nodes()), model=model)
    assert chat.messages == ["a", "b", "c", "Over."]


async def test_an_async_function_does_not_overtake(race):
    async def between():
        return Event(message="between")

    a, b, c = race.nodes()
    assert (await talk(graph((START, (a, between, b, c))))).messages == ["a", "between", "b", "c"]


async def test_later_steps_keep_the_order_at_any_depth(race):
    a, b, c = race.nodes()
    inner = graph((START, b, says("b2")), name="inner")
    chat = await talk(graph((START, (a, inner, c)), (a, says("a2")), (c, says("c2"))))
    assert chat.messages == ["a", "b", "c", "a2", "b2", "c2"]


async def test_the_last_edge_has_the_last_word_in_the_state(race):
    chat = await talk(graph((START, race.nodes(lambda name: Event(state={"last": name})))))
    assert chat.state == {"last": "c"}


async def test_each_builds_on_the_state_that_the_one_before_left(race):
    def adding(name):
        def add(ctx):
            trail = ctx.state.get("trail", "") + race.run(name)
            return Event(message=trail, state={"trail": trail})

        return node(add, name=name)

    chat = await talk(graph((START, [adding(name) for name in race.names])))
    assert chat.messages == ["a", "ab", "abc"]


async def test_questions_come_in_order(race):
    asking = race.nodes(lambda name: RequestInput(message=name))
    chat = await talk(graph((START, asking, JoinNode(name="join"))), "go", "1", "2")
    assert chat.messages == ["a", "b", "c"]


async def test_a_crash_while_outcomes_wait_loses_and_repeats_none():
    async def scenario(chat):
        assert sorted(await chat.say("go")) == ["a", "b", "c"]

    await crash_test(graph((START, [says(name) for name in "abc"])), scenario)


async def test_a_function_that_hangs_holds_up_neither_its_siblings_nor_another_chat():
    freed = threading.Event()

    def hang(node_input):
        if node_input == "hang":
            freed.wait(30)
        return Event(message=f"after {node_input}")

    async with Chat(graph((START, (hang, says("b"), says("c"))))) as chat:
        try:
            await chat.say("hang", wait=False)
            await until(lambda: chat.messages == ["b", "c"])
            await chat.say("go", user="other", wait=False)
            await until(lambda: len(chat.messages) == 5)
        finally:
            freed.set()
        await chat.advance()
    assert chat.messages[5:] == ["after hang"]


def skip_ahead(monkeypatch, seconds):
    loop = asyncio.get_running_loop()
    now = loop.time
    monkeypatch.setattr(loop, "time", lambda: now() + seconds)


async def behind_a_held_call(race, monkeypatch, second, **options):
    """The chat after `second` has waited for its turn for a minute."""
    waiting = []
    reach_front = call_order.Line._reach_front

    def noted(line, place):
        waiting.append(place)
        return reach_front(line, place)

    monkeypatch.setattr(call_order.Line, "_reach_front", noted)
    bot = Workflow(name="graph", edges=[(START, (race.node("b"), second))], **options)
    async with Chat(bot, raise_errors=False) as chat:
        await chat.say("go", wait=False)
        await until(lambda: waiting)
        skip_ahead(monkeypatch, 60)
        await asyncio.wait([asyncio.Future()], timeout=0)  # The timers that are due fire first.
        race.run("c")
        await chat.advance()
    return chat


async def at_once():
    return Event(message="timed")


@pytest.mark.parametrize(
    "timed",
    [
        says("timed", timeout=30),
        node(at_once, timeout=30),
        Workflow(name="inner", edges=[(START, says("timed"))], timeout=30),
    ],
)
async def test_waiting_for_a_turn_does_not_use_up_a_timeout(timed, race, monkeypatch):
    chat = await behind_a_held_call(race, monkeypatch, timed)
    assert (chat.errors, chat.messages) == ([], ["b", "timed"])


async def test_a_timeout_around_both_branches_runs_on_while_one_waits(race, monkeypatch):
    chat = await behind_a_held_call(race, monkeypatch, says("x"), timeout=30)
    assert [str(error) for error in chat.errors] == ["graph took longer than 30 s."]


async def test_a_call_that_is_given_up_leaves_its_place(race):
    async def give_up(ctx):
        held = asyncio.create_task(ctx.run_node(race.node("a")))
        await until(lambda: race.begun)
        held.cancel()
        await ctx.run_node(says("next"))

    try:
        assert (await talk(node(give_up))).messages == ["next"]
    finally:
        race.run("c"), race.run("b")


async def test_the_branches_of_our_own_workflow_wait_for_nobody(race):
    async with Chat(
        bots.Workflow(name="ours", edges=[(START, (race.node("b"), says("x")))])
    ) as chat:
        await chat.say("go", wait=False)
        await until(lambda: chat.messages == ["x"])
        race.run("c")
        await chat.advance()
