import asyncio
import enum

import pytest

from bots import DEFAULT_ROUTE, Agent, Event, Join, RunError, Workflow
from bots.testing import Chat, ScriptedModel, call
from tests.core.parts import (
    Gate,
    asked,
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


def counter(limit):
    def count(laps: int = 0):
        return Event(output=laps + 1, state={"laps": laps + 1}, route=laps + 1 < limit)

    return count


async def test_a_chain_connects_functions_agents_and_workflows():
    def shout(node_input: str):
        return node_input.upper()

    inner = Workflow(name="inner", edges=[("START", shout)])
    model = ScriptedModel(lambda request: f"re: {seen(request)}")
    chat = await talk(flow(("START", echo, Agent(name="agent"), inner)), "hi", model=model)
    assert output(chat) == "RE: HI"


async def test_an_object_used_in_two_chains_is_one_node():
    chat = await talk(flow(("START", echo), (echo, step("last", output=1))))
    assert [event.path for event in of_kind(chat, "node")] == ["flow@1/echo@1", "flow@1/last@1"]


async def test_the_first_node_gets_the_message_and_the_rest_an_output_or_none():
    inputs = []

    def first(node_input):
        inputs.append(node_input)
        return 0

    def second(node_input):
        inputs.append(node_input)

    def third(node_input):
        inputs.append(node_input)

    await talk(flow(("START", first, second, third)), "hello")
    assert inputs == ["hello", 0, None]


class Colour(enum.Enum):
    RED = "red"


@pytest.mark.parametrize(
    ("route", "reached"),
    [
        ("1", ["text"]),
        (1, ["one"]),
        (True, ["true"]),
        (False, ["false"]),
        (Colour.RED, ["red"]),
        (["1", True, "unknown"], ["text", "true"]),
        (0, ["default"]),
        ("RED", ["default"]),
        (None, ["default"]),
    ],
)
async def test_routes_match_exactly_and_the_default_takes_the_rest(route, reached):
    choose = step("choose", route=route)
    text, one, true, false, red, default = (
        step(name, message=name) for name in ("text", "one", "true", "false", "red", "default")
    )
    bot = flow(
        ("START", choose, {"1": text, 1: one, Colour.RED: red, DEFAULT_ROUTE: default}),
        (choose, {True: true, False: false}),
    )
    assert (await talk(bot)).messages == reached


async def test_an_unlabelled_edge_fires_beside_the_matching_one():
    choose = step("choose", route="a")
    bot = flow(("START", choose, {"a": says("a")}), (choose, step("always", message="always")))
    assert (await talk(bot)).messages == ["a", "always"]


@pytest.mark.parametrize(("route", "named"), [("c", "the route 'c'"), (None, "no route")])
async def test_a_route_with_no_edge_fails_naming_the_choices(route, named):
    bot = flow(("START", step("choose", route=route), {"a": says("a"), "b": says("b")}))
    with pytest.raises(RunError, match=f"choose emitted {named}, but its choices are 'a', 'b'"):
        await talk(bot)


async def test_each_visit_in_a_cycle_has_its_own_number():
    count = counter(3)
    chat = await talk(flow(("START", count, {True: count, False: echo})))
    paths = [event.path for event in chat.events if event.author == "count"]
    assert paths == ["flow@1/count@1", "flow@1/count@2", "flow@1/count@3"]
    assert output(chat) == 3


@pytest.mark.parametrize(
    ("own", "settings", "cap"),
    [({}, {}, 100), ({}, {"max_steps": 7}, 7), ({"max_steps": 4}, {"max_steps": 7}, 4)],
)
async def test_a_runaway_cycle_stops_at_the_step_cap(own, settings, cap):
    count = counter(10**6)
    bot = flow(("START", count, {True: count}), **own)
    chat = await talk(bot, raise_errors=False, **settings)
    assert chat.state == {"laps": cap}
    assert f"flow made {cap} steps" in str(chat.errors[0])
    assert "count, or raise max_steps" in str(chat.errors[0])


async def test_the_step_cap_starts_again_when_a_person_answers():
    def ask(ctx):
        return Event(route=ctx.ask("More?") == "more")

    bot = flow(("START", ask, {True: ask, False: says("end")}), max_steps=2)
    assert output(await talk(bot, "go", *["more"] * 5, "stop")) == "end"


async def test_a_tuple_of_targets_runs_at_once_with_equal_input():
    both = asyncio.Barrier(2)

    async def left(node_input):
        node_input.append("left was here")
        await both.wait()
        return node_input

    async def right(node_input):
        await both.wait()
        return node_input

    chat = await talk(flow(("START", step("give", output=[1]), (left, right), Join("join"))))
    assert output(chat) == {"left": [1, "left was here"], "right": [1]}


async def test_fanned_out_branches_have_isolated_histories_until_they_join():
    model = ScriptedModel(late=["x"], after=["y"])
    late, join = Agent(name="late"), Join("join")
    before, left = says("before"), says("left")
    bot = flow(
        ("START", before, (left, echo)), (echo, late), ((left, late), join, Agent(name="after"))
    )
    await talk(bot, model=model)
    assert "[before]" in seen(asked(model, "late")[0])
    assert "left" not in seen(asked(model, "late")[0])
    assert "[left]" in seen(asked(model, "after")[0])


async def test_a_node_with_two_arrivals_runs_twice_and_never_overlaps_itself():
    log = []

    async def sink(node_input):
        log.append(f"in {node_input}")
        for _ in range(20):
            await asyncio.sleep(0)
        log.append(f"out {node_input}")

    await talk(flow(("START", (says("a"), says("b")), sink)))
    assert log == ["in a", "out a", "in b", "out b"]


async def test_a_join_waits_for_every_predecessor():
    gate = Gate()

    async def slow():
        await gate.wait()

    async with Chat(flow(("START", (slow, says("quick")), Join("join")))) as chat:
        await chat.say("go", wait=False)
        await until(lambda: "quick" in chat.messages)
        assert not [event for event in chat.events if event.author == "join"]
        gate.opened.set()
        await chat.advance()
    assert output(chat) == {"slow": None, "quick": "quick"}


async def test_a_join_in_a_cycle_waits_afresh_only_for_what_is_inside_it():
    joined = []
    count, join, once = counter(99), Join("join"), says("once")

    def check(node_input):
        joined.append(node_input)
        return Event(route=len(joined) < 2)

    def longer(node_input):
        return node_input * 10

    bot = flow(
        ("START", (once, count)),
        (count, echo, longer),
        ((once, count, longer), join, check, {True: count, False: says("end")}),
    )
    await talk(bot)
    assert joined == [{"once": "once", "count": n, "longer": n * 10} for n in (1, 2)]


async def test_a_join_that_can_never_be_satisfied_fails_the_run():
    bot = flow(("START", step("choose", route="a"), {"a": says("a"), "b": says("b")}, Join("j")))
    with pytest.raises(RunError, match="The join j is waiting for b"):
        await talk(bot)


async def test_the_output_is_that_of_the_one_terminal_that_gives_any():
    assert output(await talk(flow(("START", says("a"), (says("b"), step("mute")))))) == "b"


async def test_two_terminals_with_output_are_an_error():
    with pytest.raises(RunError, match=r"a and b both end flow with an output\. Lead them"):
        await talk(flow(("START", (says("a"), says("b")))))


async def test_a_nested_workflow_passes_on_its_output_but_not_its_route():
    inner = Workflow(name="inner", edges=[("START", step("end", output=7, route="leak"))])
    assert (
        output(await talk(flow(("START", inner, {"leak": says("no"), DEFAULT_ROUTE: echo})))) == 7
    )


async def test_a_fan_out_failure_lets_running_siblings_finish_and_starts_nothing_more():
    gate = Gate()
    pay, paid = paying(require_confirmation=True)

    async def slow():
        await gate.wait()
        return Event(message="slow finished")

    payer = Agent(name="payer", tools=[pay])
    bot = flow(("START", (fails("bad", gate.reached), slow, payer)), (slow, says("next")))
    async with Chat(bot, model=ScriptedModel(call("pay", amount=1)), raise_errors=False) as chat:
        await chat.say("go", wait=False)
        await until(lambda: of_kind(chat, "decision"))
        gate.opened.set()
        await chat.advance()
    assert "slow finished" in chat.messages
    assert "next" not in chat.messages
    assert of_kind(chat, "decision")[0].data["outcome"] == "cancelled"
    assert ([str(error) for error in chat.errors], paid) == (["bad"], [])
