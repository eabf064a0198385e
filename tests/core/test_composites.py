import asyncio

import pytest

from bots import (
    Agent,
    ConditionalAgent,
    Event,
    FunctionNode,
    LlmConditionalAgent,
    LoopAgent,
    Map,
    ParallelAgent,
    RunError,
    SequentialAgent,
    exit_loop,
)
from bots.testing import Chat, ScriptedModel, call, finish
from tests.core.parts import (
    Gate,
    asked,
    dialogue,
    echo,
    fails,
    flow,
    of_kind,
    output,
    paying,
    says,
    seen,
    step,
    talk,
)
from tests.waiting import until


def sequence(*children, name="sequence"):
    return SequentialAgent(name=name, sub_agents=children)


def parallel(*children, name="parallel", **options):
    return ParallelAgent(name=name, sub_agents=children, **options)


def loop(*children, name="loop", times=3):
    return LoopAgent(name=name, sub_agents=children, max_iterations=times)


async def test_a_sequence_runs_in_order_and_outputs_its_last_non_empty_output():
    chat = await talk(sequence(says("a"), says("b"), step("blank", output=""), step("mute")))
    assert (chat.messages, output(chat)) == (["a", "b"], "b")


async def test_an_error_stops_a_sequence():
    chat = await talk(sequence(says("a"), fails("bad"), says("b")), raise_errors=False)
    assert {event.author for event in chat.events if event.path} == {"a", "bad"}


@pytest.mark.parametrize(("empty", "result"), [(sequence, None), (loop, None), (parallel, {})])
async def test_an_empty_composite_does_nothing(empty, result):
    assert output(await talk(empty())) == result


@pytest.mark.parametrize(
    ("quiet", "messages"), [(False, ["**a**\n\none", "**b**\n\ntwo"]), (True, ["two"])]
)
async def test_messages_show_their_author_only_where_several_agents_speak(quiet, messages):
    bot = sequence(Agent(name="a", quiet=quiet), Agent(name="b"))
    assert (await talk(bot, model=ScriptedModel("one", "two"))).messages == messages


async def test_parallel_children_get_one_input_on_named_branches():
    chat = await talk(sequence(says("x"), parallel(echo, parallel(says("y"), name="inner"))))
    assert output(chat) == {"echo": "x", "inner": {"y": "y"}}
    assert {event.author: event.branch for event in of_kind(chat, "node")} == {
        "x": "",
        "echo": "sequence.parallel.echo",
        "y": "sequence.parallel.inner.inner.y",
    }


async def test_a_branch_never_sees_its_siblings_and_later_steps_see_every_depth():
    a, b, c, d, e, f, g, h = (Agent(name=name) for name in "abcdefgh")
    model = ScriptedModel(**{name: [name] for name in "abcdefgh"})
    left = sequence(parallel(b, c, name="inner"), d, name="left")
    await talk(sequence(a, parallel(left, sequence(e, f, g, name="right")), h), model=model)
    saw = {r.agent: "".join(n for n in "abcdefg" if f"[{n}]" in seen(r)) for r in model.requests}
    assert saw == dict(a="", b="a", c="a", d="abc", e="a", f="ae", g="aef", h="abcdefg")  # noqa: C408


async def test_a_slow_branch_delays_no_sibling_even_across_its_pauses():
    gate = Gate()

    async def slow():
        yield Event(message="slow 1")
        await gate.wait()
        yield Event(message="slow 2")

    def quick(ctx):
        return Event(message=f"quick {ctx.ask('Which?')}")

    async with Chat(parallel(slow, quick)) as chat:
        await chat.say("go", wait=False)
        await until(lambda: "Which?" in chat.messages)
        await chat.say("one", wait=False)
        await until(lambda: "quick one" in chat.messages)
        gate.opened.set()
        await chat.advance()
    assert chat.messages == ["slow 1", "Which?", "quick one", "slow 2"]


async def test_the_earliest_declared_failure_is_raised_and_waiting_requests_are_voided():
    gate = Gate()
    pay, paid = paying(require_confirmation=True)
    both = parallel(fails("first", gate), pay, fails("second"), says("fine"))
    async with Chat(sequence(step("s", output={"amount": 1}), both), raise_errors=False) as chat:
        await chat.say("go", wait=False)
        await until(lambda: of_kind(chat, "decision"))
        assert not chat.errors
        gate.opened.set()
        await chat.advance()
    assert [str(error) for error in chat.errors] == ["first"]
    assert [event.author for event in of_kind(chat, "error")] == ["first"]
    assert (of_kind(chat, "decision")[0].data["outcome"], paid) == ("cancelled", [])
    assert "fine" in chat.messages


async def test_a_failure_is_remembered_across_a_restart_while_a_sibling_finishes():
    gate, tries = Gate(), []

    async def bad():
        tries.append(1)
        raise ValueError("bad")

    async with Chat(parallel(bad, FunctionNode(gate.wait)), raise_errors=False) as chat:
        await chat.say("go", wait=False)
        await gate.reached.wait()
        gate.opened = asyncio.Event()
        gate.opened.set()
        await chat.restart()
    (error,) = of_kind(chat, "error")
    assert (error.author, error.data["text"], tries) == ("bad", "ValueError: bad", [1])


async def test_cancelling_ends_every_branch_and_a_started_tool_is_recorded():
    tool_gate, node_gate, ended = Gate(), Gate(), []

    async def transfer():
        await tool_gate.wait()
        return "moved"

    async def idle():
        try:
            await node_gate.wait()
        finally:
            ended.append("idle")

    model = ScriptedModel(call("transfer"))
    async with Chat(parallel(Agent(name="a", tools=[transfer]), idle), model=model) as chat:
        await chat.say("go", wait=False)
        await tool_gate.reached.wait()
        await chat.say("/cancel", wait=False)
        await until(lambda: ended)
        tool_gate.opened.set()
        await chat.advance()
    assert of_kind(chat, "tool")[0].data["response"] == {"output": "moved"}
    assert (len(model.requests), of_kind(chat, "completed")) == (1, [])


async def test_shared_state_passes_between_branches_and_is_fresh_each_time():
    found = []

    async def take(ctx):
        found.append(ctx.shared.get("key", "nothing"))
        ctx.shared.set("ready", True)
        found.append(await ctx.shared.wait_for("key", 10))

    async def give(ctx):
        await ctx.shared.wait_for("ready", 10)
        await asyncio.to_thread(ctx.shared.set, "key", len(found))

    chat = await talk(loop(parallel(take, give, shared_state=True), times=2))
    assert (found, chat.state) == (["nothing", 1, "nothing", 3], {})


@pytest.mark.parametrize(
    ("shared", "timeout", "error", "why"),
    [
        (True, 0.001, TimeoutError, "No branch set 'key'"),
        (True, 301, RunError, "0.001 to 300"),
        (False, 1, RunError, "shared_state=True"),
    ],
)
async def test_waiting_for_shared_state_fails_clearly(shared, timeout, error, why):
    async def take(ctx):
        await ctx.shared.wait_for("key", timeout)

    with pytest.raises(error, match=why):
        await talk(parallel(take, shared_state=shared))


async def test_a_loop_accumulates_history_and_reaching_its_limit_is_success():
    model = ScriptedModel("one", "two", "three")
    chat = await talk(loop(Agent(name="a")), model=model)
    assert output(chat) == "three"
    assert [t for role, t in dialogue(model.requests[-1]) if role == "model"] == ["one", "two"]


async def test_a_loop_stops_after_a_thousand_iterations_by_default():
    async def count(node_input):
        return node_input + 1

    bot = sequence(step("zero", output=0), LoopAgent(name="loop", sub_agents=[count]))
    assert output(await talk(bot)) == 1000


@pytest.mark.parametrize(
    "wrap",
    [
        lambda *nodes: sequence(*nodes, name="wrap"),
        lambda *nodes: flow(("START", *nodes)),
        lambda first, _: parallel(first),
        lambda first, _: ConditionalAgent(name="wrap", condition=bool, if_agent=first),
    ],
)
async def test_exit_loop_skips_the_rest_of_the_nearest_loop_only(wrap):
    model = ScriptedModel(call("exit_loop"), call("exit_loop"))
    inner = loop(wrap(Agent(name="a", tools=[exit_loop]), says("no")), says("never"), name="inner")
    chat = await talk(sequence(loop(inner, says("outer"), times=2), says("end")), model=model)
    assert (chat.messages, len(model.requests)) == (["outer", "outer", "end"], 2)


async def test_exit_loop_outside_a_loop_ends_only_its_agent():
    bot = sequence(Agent(name="a", tools=[exit_loop]), says("next"))
    assert output(await talk(bot, model=ScriptedModel(call("exit_loop")))) == "next"


@pytest.mark.parametrize(
    ("text", "otherwise", "result"), [("yes", "b", "a"), ("no", "b", "b"), ("no", None, None)]
)
async def test_a_conditional_runs_one_child_or_nothing(text, otherwise, result):
    bot = ConditionalAgent(
        name="rule",
        condition=lambda ctx: ctx.message == "yes",
        if_agent=says("a"),
        else_agent=otherwise and says(otherwise),
    )
    assert output(await talk(bot, text)) == result


def router(**options):
    tech = says("tech")
    routes = {"technical": tech, "Tech support": tech, "billing": says("bills")}
    return LlmConditionalAgent(name="router", instruction="Sort it.", routes=routes, **options)


async def test_a_router_sees_its_instruction_and_the_current_message_only():
    model = ScriptedModel("billing", "billing")
    await talk(sequence(says("before"), router()), "old", "new", model=model)
    request = model.requests[1]
    assert request.instruction.startswith("Sort it.")
    assert (dialogue(request), list(request.tools)) == ([("user", "new")], [])


@pytest.mark.parametrize(
    ("answer", "reached"),
    [
        (" BILLING\n", "bills"),
        ("tech SUPPORT", "tech"),
        ("I'd say it is technical.", "tech"),
        ("nontechnical", "other"),
        ("technical or billing", "other"),
    ],
)
async def test_a_routers_answer_matches_a_label_as_a_whole_word(answer, reached):
    chat = await talk(router(default=says("other")), model=ScriptedModel(answer))
    assert chat.messages == [reached]


async def test_a_routers_decision_is_a_route_event_and_one_node_may_fill_several_routes():
    only = says("only")
    routes = {"a": only, "b": only}
    bot = LlmConditionalAgent(name="router", instruction="Sort.", routes=routes, default=only)
    chat = await talk(bot, model=ScriptedModel("B"))
    assert [(e.author, e.route, e.message) for e in chat.events if e.route] == [
        ("router", "b", None)
    ]
    assert chat.messages == ["only"]


async def test_a_router_with_no_match_and_no_default_fails():
    with pytest.raises(RunError, match=r"router answered 'sales'.*Give it a default"):
        await talk(router(), model=ScriptedModel("sales"))


async def test_a_deep_pause_resumes_in_place_and_nothing_finished_runs_again():
    pay, paid = paying(require_confirmation=True)
    conditions = []
    task = Agent(name="task", mode="task", tools=[pay])
    rule = ConditionalAgent(
        name="rule",
        condition=lambda ctx: not conditions.append(1),
        if_agent=flow(("START", says("b"), loop(task, says("c"), times=1))),
    )
    choose = LlmConditionalAgent(name="choose", instruction="Pick.", routes={"x": rule})
    model = ScriptedModel(choose=["x"], task=["Sum?", call("pay", amount=5), finish(result="ok")])
    async with Chat(sequence(says("a"), parallel(choose), says("d")), model=model) as chat:
        assert await chat.say("go") == ["a", "b", "Sum?"]
        await chat.restart()
        await chat.say("5")
        await chat.restart()
        assert await chat.press("Approve") == ["c", "d"]
    assert (conditions, paid, len(asked(model, "choose"))) == ([1], [5], 1)


async def test_a_map_keeps_the_lists_order_and_its_concurrency_bound():
    running, peak = set(), []

    async def double(node_input: int):
        running.add(node_input)
        peak.append(len(running))
        for _ in range(30 - node_input * 3):
            await asyncio.sleep(0)
        running.remove(node_input)
        return node_input * 2

    each = Map(name="each", node=double, concurrency=3)
    chat = await talk(flow(("START", step("items", output=list(range(10))), each)))
    assert (output(chat), max(peak)) == (list(range(0, 20, 2)), 3)


async def test_a_mapped_agent_sees_only_its_own_item():
    model = ScriptedModel(a=lambda request: seen(request).upper())
    bot = sequence(step("items", output=["x", "y"]), Map(name="each", node=Agent(name="a")))
    assert output(await talk(bot, model=model)) == ["YOUR INPUT:\nX", "YOUR INPUT:\nY"]


async def test_a_map_takes_an_empty_list_and_refuses_anything_but_a_list():
    each = Map(name="each", node=echo)
    assert output(await talk(flow(("START", step("none", output=[]), each)))) == []
    with pytest.raises(RunError, match="each maps over a list, but its input is a str"):
        await talk(each)
