import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bots import (
    DEFAULT_ROUTE,
    Agent,
    ConditionalAgent,
    Event,
    LoopAgent,
    ParallelAgent,
    RunError,
    SequentialAgent,
    exit_loop,
)
from bots.testing import Chat, ScriptedModel, call, finish
from core.templates import render
from tests.core.parts import asked, dialogue, flow, paying, says, seen, step, talk


async def test_a_single_turn_in_a_graph_sees_its_input_and_function_messages_only():
    model = ScriptedModel(other=lambda _: "chatter", agent=lambda _: "answer")
    greet = step("greet", message="Welcome.", output={"id": 7})
    await talk(
        flow(("START", Agent(name="other"), greet, Agent(name="agent"))), "a", "b", model=model
    )
    assert dialogue(asked(model, "agent")[1]) == [
        ("note", "For context, [greet] said:\n> Welcome."),
        ("note", 'Your input:\n{"id":7}'),
    ]


async def test_a_single_turn_with_no_input_is_not_given_the_users_message():
    model = ScriptedModel("answer")
    await talk(flow(("START", step("mute"), Agent(name="agent"))), "I am John", model=model)
    assert dialogue(model.requests[0]) == [("note", "Carry out your instruction now.")]


async def test_the_full_history_is_opt_in():
    model = ScriptedModel("one", "two")
    await talk(flow(("START", Agent(name="a", include_history=True))), "x", "y", model=model)
    assert dialogue(model.requests[1]) == [("user", "x"), ("model", "one"), ("user", "y")]


async def test_a_task_sent_back_sees_its_earlier_dialogue_and_the_reason():
    agent = Agent(name="task", mode="task")

    def check(node_input):
        return Event(message="Too dark.", route="retry") if node_input == "black" else None

    model = ScriptedModel("Colour?", finish(result="black"), "Another?", finish(result="pink"))
    bot = flow(("START", agent, check, {"retry": agent, DEFAULT_ROUTE: says("end")}))
    await talk(bot, "hello", "black", "pink", model=model)
    assert dialogue(model.requests[-1]) == [
        ("user", "hello"),
        ("model", "Colour?"),
        ("user", "black"),
        ("model", ""),
        ("tool", ""),
        ("note", "For context, [check] said:\n> Too dark."),
        ("note", "The workflow has sent you back to this task. Do it again, with the user."),
        ("model", "Another?"),
        ("user", "pink"),
    ]


@pytest.mark.parametrize("at_root", [False, True])
async def test_a_task_inherits_nothing_from_an_earlier_run(at_root):
    agent = Agent(name="task", mode="task")
    model = ScriptedModel("Name?", finish(result="Ann"), "Name?")
    await talk(agent if at_root else flow(("START", agent)), "hi", "Ann", "next", model=model)
    assert dialogue(model.requests[-1]) == [("user", "next")]


@pytest.mark.parametrize(
    "wrap",
    [
        lambda agent: agent,
        lambda agent: ParallelAgent(name="w", sub_agents=[agent]),
        lambda agent: LoopAgent(name="w", sub_agents=[agent], max_iterations=1),
        lambda agent: ConditionalAgent(name="w", condition=bool, if_agent=agent),
    ],
)
async def test_children_of_composites_see_the_conversation_with_others_quoted(wrap):
    model = ScriptedModel("a1\nmore", "b1", "c1", "a2", "b2", "c2")
    children = [Agent(name="a"), Agent(name="b"), wrap(Agent(name="c"))]
    await talk(SequentialAgent(name="s", sub_agents=children), "x", "y", model=model)
    assert dialogue(model.requests[-1]) == [
        ("user", "x"),
        ("note", "For context, [a] said:\n> a1\n> more"),
        ("note", "For context, [b] said:\n> b1"),
        ("model", "c1"),
        ("user", "y"),
        ("note", "For context, [a] said:\n> a2"),
        ("note", "For context, [b] said:\n> b2"),
    ]


async def test_the_window_drops_whole_runs_and_is_the_same_after_a_restart():
    pay, _ = paying()
    model = ScriptedModel(a=lambda r: "ok" if r.history[-1].results else call("pay", amount=1))
    async with Chat(Agent(name="a", tools=[pay]), model=model, history_runs=2) as chat:
        for text in "1234":
            await chat.say(text)
        await chat.restart()
        await chat.say("5")
    for request, (old, new) in ((model.requests[-4], "34"), (model.requests[-2], "45")):
        earlier = [("user", old), ("model", ""), ("tool", ""), ("model", "ok")]
        assert dialogue(request) == [*earlier, ("user", new)]


async def test_a_call_that_was_cancelled_unanswered_is_left_out_of_later_history():
    pay, _ = paying(require_confirmation=True)
    model = ScriptedModel(call("pay", amount=1), "Hello.")
    await talk(Agent(name="a", tools=[pay]), "pay", "/cancel", "hi", model=model)
    assert dialogue(model.requests[-1]) == [("user", "pay"), ("user", "hi")]


async def test_an_output_key_is_stored_before_the_next_node_starts():
    model = ScriptedModel("Paris", "ok")
    bot = flow(("START", Agent(name="a", output_key="city"), Agent(name="b", instruction="{city}")))
    await talk(bot, model=model)
    assert model.requests[1].instruction == "Paris"


async def test_no_output_leaves_the_output_key_unchanged():
    agent = Agent(name="a", output_key="k", tools=[exit_loop])
    model = ScriptedModel("kept", call("exit_loop"))
    assert (await talk(LoopAgent(name="l", sub_agents=[agent]), model=model)).state == {"k": "kept"}


async def test_an_instruction_renders_state_as_text_and_json():
    state = {"s": "{none}", "none": None, "data": {"é": [True, None]}}
    agent = Agent(name="a", instruction='{s}|{none}|{gone?}|{data}|{{s}}|{"x": 1}|{ s }|{1}')
    model = ScriptedModel("ok")
    await talk(flow(("START", step("fill", state=state), agent)), model=model)
    assert model.requests[0].instruction == '{none}|||{"é":[true,null]}|{s}|{"x": 1}|{ s }|{1}'


async def test_a_missing_key_fails_by_name():
    with pytest.raises(RunError, match=r"The instruction of a uses \{city\}.*\{city\?\}"):
        await talk(Agent(name="a", instruction="Go to {city}."))


async def test_an_instruction_is_fixed_for_the_visit():
    def bump(ctx):
        ctx.state["n"] = 2

    model = ScriptedModel(call("bump"), "ok")
    agent = Agent(name="a", instruction="{n}", tools=[bump])
    await talk(flow(("START", step("fill", state={"n": 1}), agent)), model=model)
    assert [request.instruction for request in model.requests] == ["1", "1"]
    assert "go" not in seen(model.requests[0])


KEYS = st.sampled_from(["a", "b_2", "_c", "größe"])
TRICKY = st.text("{}?a\\1é \n", max_size=6)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | TRICKY,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TRICKY, inner, max_size=2),
    max_leaves=4,
)
PROSE = st.text("ab?\\1é \n", max_size=4) | st.sampled_from(
    ["{}", "{ a }", "{1a}", "{a-b}", "{a.b}", '{"a": {"b": 1}}', "{a??}", "{{ a }}"]
)
PIECES = st.tuples(st.sampled_from(["needed", "optional", "doubled"]), KEYS) | st.tuples(
    st.just("prose"), PROSE
)


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.lists(PIECES, max_size=6), st.dictionaries(KEYS, VALUES))
def test_a_template_renders_as_its_pieces_do(pieces, state):
    def shown(kind, text):
        if kind in ("prose", "doubled"):
            return text if kind == "prose" else "{" + text + "}"
        value = state.get(text)
        if value is None or isinstance(value, str):
            return value or ""
        return json.dumps(value, ensure_ascii=False, separators=(",", ":"))

    forms = {"prose": "%s", "needed": "{%s}", "optional": "{%s?}", "doubled": "{{%s}}"}
    template = "".join(forms[kind] % text for kind, text in pieces)
    if missing := [key for kind, key in pieces if kind == "needed" and key not in state]:
        with pytest.raises(RunError, match=f"there is no '{missing[0]}'"):
            render(template, state, "It")
    else:
        assert render(template, state, "It") == "".join(shown(*piece) for piece in pieces)
