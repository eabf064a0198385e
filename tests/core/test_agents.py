from datetime import date
from typing import Annotated

import pytest
from pydantic import BaseModel, Field

from bots import DEFAULT_ROUTE, Agent, Event, FromUser, ParallelAgent, RunError, SequentialAgent
from bots.testing import Chat, ScriptedModel, call, finish, outage
from tests.core.parts import (
    asked,
    dialogue,
    flow,
    of_kind,
    output,
    paying,
    responses,
    says,
    seen,
    talk,
)


class Order(BaseModel):
    count: int
    size: str = "small"


def task(name="task", **options):
    return Agent(name=name, mode="task", **options)


async def test_the_default_mode_is_chat_at_the_root_and_single_turn_inside():
    agent, model = Agent(name="agent"), ScriptedModel("a", "b", "c")
    for bot in (agent, flow(("START", agent)), SequentialAgent(name="s", sub_agents=[agent])):
        await talk(bot, model=model)
    assert [request.mode for request in model.requests] == ["chat", "single_turn", "single_turn"]


async def test_a_single_turn_alternates_with_tools_and_never_waits_for_the_user():
    pay, paid = paying()
    model = ScriptedModel(call("pay", amount=1), call("pay", amount=2), "Anything else?")
    chat = await talk(flow(("START", Agent(name="a", tools=[pay]), says("next"))), model=model)
    assert (paid, chat.messages) == ([1, 2], ["Anything else?", "next"])
    assert responses(model.requests[2]) == [{"output": "paid 2"}]


async def test_an_answer_is_message_and_output_in_one_event():
    chat = await talk(
        flow(("START", Agent(name="a"), Agent(name="b"))), model=ScriptedModel("one", "two")
    )
    events = [(e.message, e.output, list(e.output_for)) for e in of_kind(chat, "model")]
    assert events == [("one", "one", []), ("two", "two", ["flow"])]


@pytest.mark.parametrize("text", ['{"count": "2"}', '```json\n{"count": 2}\n```'])
async def test_a_structured_answer_is_validated_and_not_sent(text):
    model = ScriptedModel(text)
    chat = await talk(flow(("START", Agent(name="a", output_schema=Order))), model=model)
    assert (output(chat), chat.messages) == ({"count": 2, "size": "small"}, ["Done."])
    assert model.requests[0].output_schema["required"] == ["count"]


async def test_an_invalid_structured_answer_goes_back_to_the_model():
    model = ScriptedModel("two, I think", '{"count": "zz"}', '{"count": 2}')
    chat = await talk(flow(("START", Agent(name="a", output_schema=Order))), model=model)
    assert "count: Input should be a valid integer" in model.requests[2].history[-1].text
    assert (output(chat)["count"], chat.messages) == (2, ["Done."])


async def test_a_quiet_agent_gives_output_and_sends_nothing():
    chat = await talk(flow(("START", Agent(name="a", quiet=True))), model=ScriptedModel("psst"))
    assert (output(chat), chat.messages) == ("psst", ["Done."])


@pytest.mark.parametrize(
    ("schema", "arguments", "value"),
    [
        (None, {"result": "x"}, "x"),
        (list[int], {"result": ["1"]}, [1]),
        (Order, {"count": "2", "size": "big"}, {"count": 2, "size": "big"}),
    ],
)
async def test_finish_task_takes_the_schema_and_ends_the_visit(schema, arguments, value):
    model = ScriptedModel(finish(**arguments))
    chat = await talk(flow(("START", task(output_schema=schema, output_key="k"))), model=model)
    (request,) = model.requests
    assert request.tools[-1].name == "finish_task"
    assert list(request.tools[-1].parameters["properties"]) == list(arguments)
    assert output(chat) == chat.state["k"] == value


async def test_a_task_pauses_on_text_and_the_reply_resumes_the_same_visit():
    model = ScriptedModel("Which?", finish(result="blue"))
    async with Chat(flow(("START", says("first"), task())), model=model) as chat:
        assert await chat.say("go") == ["first", "Which?"]
        await chat.say("blue")
    assert {event.path for event in of_kind(chat, "model")} == {"flow@1/task@1"}
    assert (chat.messages.count("first"), output(chat)) == (1, "blue")


async def test_invalid_arguments_return_field_errors_and_the_model_may_ask():
    model = ScriptedModel(finish(count="zz"), "How many?", finish(count=2))
    chat = await talk(flow(("START", task(output_schema=Order))), "go", "2", model=model)
    assert list(responses(model.requests[1])[0]["fields"]) == ["count"]
    assert output(chat)["count"] == 2


async def test_three_invalid_answers_in_a_row_fail_the_node():
    model = ScriptedModel(finish(), finish(), "How many?", finish(), finish(), finish())
    async with Chat(flow(("START", task(output_schema=Order))), model=model) as chat:
        await chat.say("go")
        with pytest.raises(RunError, match=r"task gave 3 invalid answers in a row.*count"):
            await chat.say("some")
    assert len(model.requests) == 6


async def test_parallel_tasks_ask_one_at_a_time_and_each_reply_goes_to_one():
    def finish_with_reply(request):
        return finish(result=request.history[-1].text)

    model = ScriptedModel(a=["A?", "A again?", finish_with_reply], b=["B?", finish_with_reply])
    bot = ParallelAgent(name="both", sub_agents=[task("a"), task("b")])
    async with Chat(bot, model=model) as chat:
        assert await chat.say("go") == ["**a**\n\nA?"]
        assert await chat.say("hmm") == ["**a**\n\nA again?"]
        assert await chat.say("apple") == ["**b**\n\nB?"]
        await chat.say("pear")
    assert output(chat) == {"a": "apple", "b": "pear"}
    assert "apple" not in seen(asked(model, "b")[-1])


async def test_a_chat_agent_in_a_graph_answers_every_message_with_the_history():
    model = ScriptedModel("one", "two")
    chat = await talk(flow(("START", Agent(name="a", mode="chat"))), "hi", "more", model=model)
    assert chat.messages == ["one", "two"]
    assert dialogue(model.requests[1]) == [("user", "hi"), ("model", "one"), ("user", "more")]


@pytest.mark.parametrize(
    ("bad", "why"),
    [
        (call("pay", amount="zz"), "amount: Input should be a valid integer"),
        (call("pay"), "amount: Field required"),
        (call("pay", amount=1, tip=2), "tip: Extra inputs"),
        (call("steal"), "no such tool. Yours are: pay"),
        (finish(result="x"), "no such tool"),
    ],
)
async def test_a_bad_call_runs_nothing_and_the_model_is_told(bad, why):
    pay, paid = paying()
    model = ScriptedModel(bad, "Sorry.")
    await talk(Agent(name="a", tools=[pay]), model=model)
    assert why in responses(model.requests[1])[0]["error"]
    assert not paid


async def test_a_tool_is_described_by_its_signature_and_gets_converted_arguments():
    got = []

    async def ship(ctx, order: Order, json: Annotated[date, Field(description="When.")], n=1):
        """Ship an order."""
        got.extend([order, json, n])
        ctx.state["shipped"] = True

    model = ScriptedModel(call("ship", order={"count": 1}, json="2030-01-02"), "Shipped.")
    chat = await talk(Agent(name="a", tools=[ship]), model=model)
    (spec,) = model.requests[0].tools
    assert (spec.description, spec.parameters["required"]) == ("Ship an order.", ["order", "json"])
    assert spec.parameters["properties"]["json"]["description"] == "When."
    assert (got, chat.state) == ([Order(count=1), date(2030, 1, 2), 1], {"shipped": True})


async def test_an_exception_in_a_tool_fails_the_node():
    def broken():
        raise KeyError("secret")

    model = ScriptedModel(call("broken"))
    chat = await talk(Agent(name="a", tools=[broken]), model=model, raise_errors=False)
    assert [(e.author, e.data["type"]) for e in of_kind(chat, "error")] == [("a", "KeyError")]
    assert "secret" not in "".join(chat.messages)


async def test_runaway_model_calls_stop_at_the_cap():
    pay, paid = paying()
    model = ScriptedModel(a=lambda _: call("pay", amount=1))
    with pytest.raises(RunError, match=r"a made 4 model calls.*raise max_model_calls"):
        await talk(Agent(name="a", tools=[pay]), model=model, max_model_calls=4)
    assert len(model.requests) == len(paid) == 4


async def test_an_empty_reply_is_asked_for_again_a_few_times():
    assert (await talk(Agent(name="a"), model=ScriptedModel("", " ", "Hi."))).messages == ["Hi."]
    chat = await talk(Agent(name="a"), model=ScriptedModel("", "", ""), raise_errors=False)
    assert str(chat.errors[0]) == "The model's reply to a was empty."
    assert "something went wrong" in chat.messages[0]


async def test_an_outage_gets_one_notice_and_the_answer_comes_unaided():
    model = ScriptedModel(outage(), outage(), "Back.")
    async with Chat(Agent(name="a"), model=model, max_model_calls=1) as chat:
        (notice,) = await chat.say("hi")
        assert "technical trouble" in notice
        assert await chat.advance(1) == []
        await chat.restart()
        assert await chat.advance(2) == ["Back."]


class Identity(BaseModel):
    name: Annotated[str, FromUser]
    phone: Annotated[str, FromUser]
    born: Annotated[date | None, FromUser] = None


@pytest.mark.parametrize(
    ("text", "fields", "refused"),
    [
        ("I'm here for my blood work", {}, ["name", "phone"]),
        ("JOSE o’brien, (555) 12 34", {}, []),
        ("José O'Brien, 555-1234", {"name": "José O'Bri"}, ["name"]),
        ("José O'Brien, 555-12345", {}, ["phone"]),
        ("José O'Brien, 555-1234", {"name": ""}, ["name"]),
        ("José O'Brien, 555-1234, 3rd of May 1990", {"born": "1990-05-03"}, []),
        ("José O'Brien, 555-1234, 3rd of May 1990", {"born": "1990-06-03"}, ["born"]),
    ],
)
async def test_a_from_user_field_must_be_in_the_users_words(text, fields, refused):
    given = {"name": "José O'Brien", "phone": "555-1234"} | fields
    model = ScriptedModel(finish(**given), "Please tell me.")
    chat = await talk(flow(("START", task(output_schema=Identity))), text, model=model)
    assert list(of_kind(chat, "tool")[0].data["response"].get("fields", [])) == refused
    assert bool(of_kind(chat, "completed")) == (not refused)


async def test_from_user_guards_a_tools_arguments_and_ignores_the_bots_own_words():
    sent = []

    def text(number: Annotated[str, FromUser]):
        sent.append(number)

    model = ScriptedModel(
        "Is it 111?", call("text", number="111"), call("text", number="222"), "ok"
    )
    await talk(Agent(name="a", tools=[text]), "text me", "no, 222", model=model)
    assert sent == ["222"]


def checked(agent):
    def check(node_input: Identity):
        if node_input.name == "Jane Doe":
            return Event(message="Welcome.", output=node_input)
        return Event(message="No such patient.", route="retry")

    return check, [("START", agent, check), (check, {"retry": agent})]


async def test_a_task_that_is_sent_back_cannot_resubmit_the_same_values_unasked():
    agent, wrong = task(output_schema=Identity), finish(name="John Doe", phone="1")
    model = ScriptedModel(wrong, wrong, "Could you check them?")
    chat = await talk(flow(*checked(agent)[1]), "John Doe, 1", model=model)
    assert chat.messages == ["No such patient.", "Could you check them?"]


JANE = finish(name="Jane Doe", phone="555-1234")


@pytest.mark.parametrize("button", ["Approve", "Deny"])
@pytest.mark.parametrize(
    ("texts", "script", "replies"),
    [
        (["Jane Doe, 555-1234"], [JANE], []),
        (["Hi", "Jane Doe", "555-1234"], ["Name?", "Phone?", JANE], ["Name?", "Phone?"]),
        (
            ["John Doe, 555-1234", "Jane Doe"],
            [finish(name="John Doe", phone="555-1234"), "Name again?", JANE],
            ["No such patient.", "Name again?"],
        ),
    ],
    ids=["complete", "across turns", "wrong then right"],
)
async def test_an_intake_verifies_the_patient_and_releases_only_on_approval(
    texts, script, replies, button
):
    pay, paid = paying(require_confirmation=True)
    check, edges = checked(task(output_schema=Identity))
    model = ScriptedModel(
        task=script, advise=[call("pay", amount=5), lambda r: next(iter(responses(r)[0]))]
    )
    bot = flow(*edges, (check, {DEFAULT_ROUTE: Agent(name="advise", tools=[pay])}))
    async with Chat(bot, model=model) as chat:
        for text in texts:
            await chat.say(text)
        assert (chat.messages[:-1], paid) == ([*replies, "Welcome."], [])
        outcome = await chat.press(button), paid
    assert outcome == ((["output"], [5]) if button == "Approve" else (["error"], []))
    assert "Jane Doe" in seen(asked(model, "advise")[0])
    assert "John" not in seen(asked(model, "advise")[0])
