import asyncio

import pytest

from bots import Agent, Approval, FunctionTool, LoopAgent, Map, ParallelAgent, RunError
from bots.testing import Chat, ScriptedModel, call
from tests.core.parts import (
    Gate,
    dialogue,
    echo,
    flow,
    of_kind,
    output,
    paying,
    responses,
    says,
    step,
    talk,
)
from tests.waiting import until


def payer(*replies, gate=True, **options):
    pay, paid = paying(require_confirmation=gate)
    model = ScriptedModel(*replies)
    return Chat(Agent(name="payer", tools=[pay]), model=model, **options), model, paid


async def test_a_gated_call_emits_a_request_and_pauses_before_it_runs():
    chat, _, paid = payer(call("pay", amount="5"))
    async with chat:
        await chat.say("go")
    (request,) = of_kind(chat, "request")
    assert request.data["id"]
    assert (request.data["tool"], request.data["args"], paid) == ("pay", {"amount": 5}, [])
    assert (chat.cards[0].to, chat.cards[0].fields) == ("staff", {"amount": "5"})


async def test_a_predicate_gates_each_call_by_its_validated_arguments():
    calls = call("pay", amount="5"), call("pay", amount="500")
    chat, _, paid = payer(*calls, gate=lambda amount: amount > 100)
    async with chat:
        await chat.say("go")
    assert (paid, [card.fields for card in chat.cards]) == ([5], [{"amount": "500"}])


@pytest.mark.parametrize("first", ["Approve", "Deny"])
async def test_the_first_answer_stands_however_many_follow(first):
    chat, model, paid = payer(call("pay", amount=5), "Over.")
    async with chat:
        await chat.say("go")
        assert await chat.press(first) == ["Over."]
        for again in ("Approve", "Deny"):
            assert await chat.press(again, card=chat.cards[0], by="other") == []
    assert paid == ([5] if first == "Approve" else [])
    assert list(responses(model.requests[1])[0]) == ["output" if first == "Approve" else "error"]


async def test_ungated_calls_run_at_once_and_the_model_waits_for_every_decision():
    calls = tuple(call("pay", amount=amount) for amount in (101, 1, 102, 103))
    chat, model, paid = payer(calls, "Over.", gate=lambda amount: amount > 100)
    async with chat:
        await chat.say("go")
        assert (paid, len(chat.cards)) == ([1], 3)
        await chat.press("Approve", card=chat.cards[2])
        await chat.restart()
        await chat.press("Deny", card=chat.cards[0], reason="Too much")
        assert (paid, len(model.requests)) == ([1, 103], 1)
        assert await chat.press("Approve", card=chat.cards[1]) == ["Over."]
    denied, *others = responses(model.requests[1])
    assert "Too much" in denied["error"]
    assert others == [{"output": f"paid {amount}"} for amount in (1, 102, 103)]
    assert paid == [1, 103, 102]


async def test_text_neither_approves_nor_starts_a_run_and_reaches_the_model_afterwards():
    chat, model, paid = payer(call("pay", amount=5), "Over.", gate=Approval(by="user"))
    async with chat:
        await chat.say("go")
        await chat.say("Approve")
        assert (paid, len(model.requests)) == ([], 1)
        await chat.press("Deny")
    assert dialogue(model.requests[1])[-2:] == [("tool", ""), ("user", "Approve")]
    assert {event.run for event in chat.events} == {1}


async def test_held_text_starts_the_next_run_if_the_model_could_not_read_it():
    tool = FunctionTool(lambda: "Found.", name="find", require_confirmation=True)
    async with Chat(flow(("START", Agent(name="a", tools=[tool]))), model="form") as chat:
        await chat.say("first")
        await chat.say("second")
        await chat.press("Approve")
    heard = [(event.run, event.data["text"]) for event in of_kind(chat, "user")]
    assert heard == [(1, "first"), (2, "second")]


async def test_a_repeated_call_gets_a_new_request_that_the_old_answer_cannot_satisfy():
    chat, _, paid = payer(call("pay", amount=5), call("pay", amount=5), "Over.")
    async with chat:
        await chat.say("go")
        await chat.press("Approve")
        await chat.press("Approve", card=chat.cards[0])
        assert (paid, len(chat.cards)) == ([5], 2)
        await chat.press("Approve")
    assert paid == [5, 5]


async def test_an_expired_request_runs_nothing_and_the_model_is_told():
    chat, model, paid = payer(call("pay", amount=5), "Over.", approval_timeout=60)
    async with chat:
        await chat.say("go")
        assert (await chat.advance(61))[-1] == "Over."
    assert not paid
    assert "No approval came in time" in responses(model.requests[1])[0]["error"]


async def test_an_approved_tool_sees_the_state_that_its_card_showed():
    def release(ctx):
        return ctx.state["patient"]

    def switch(ctx):
        ctx.state["patient"] = ctx.ask("Who else?")

    tool = FunctionTool(release, require_confirmation=Approval(title="Release to {patient}?"))
    both = ParallelAgent(name="both", sub_agents=[tool, switch])
    async with Chat(flow(("START", step("fill", state={"patient": "Ann"}), both))) as chat:
        await chat.say("go")
        await chat.say("Bob")
        await chat.press("Approve")
    assert (chat.cards[0].title, output(chat)["release"]) == ("Release to Ann?", "Ann")
    assert chat.state == {"patient": "Bob"}


@pytest.mark.parametrize(("button", "result"), [("Approve", "paid 5"), ("Deny", "refused")])
async def test_a_gated_tool_is_a_node_that_routes_on_the_decision(button, result):
    pay, paid = paying(require_confirmation=True)
    give = step("give", output={"amount": 5, "other": 1}, state={"amount": 9})
    async with Chat(
        flow(("START", give, pay, {"approved": echo, "denied": says("refused")}))
    ) as chat:
        await chat.say("go")
        await chat.press(button)
    assert (output(chat), paid) == (result, [5] if button == "Approve" else [])


async def test_a_tool_node_falls_back_on_the_state_and_names_what_is_missing():
    pay, _ = paying()
    assert output(await talk(flow(("START", step("s", state={"amount": 9}), pay)))) == "paid 9"
    with pytest.raises(RunError, match=r"input of pay does not fit.*amount: Field required"):
        await talk(flow(("START", pay)))


async def test_mapped_requests_are_each_answered_for_their_own_item():
    pay, paid = paying(require_confirmation=True)
    items = step("items", output=[{"amount": 1}, {"amount": 2}, {"amount": 3}])
    async with Chat(flow(("START", items, Map(name="each", node=pay)))) as chat:
        await chat.say("go")
        for at, button in ((2, "Approve"), (1, "Deny"), (0, "Approve")):
            await chat.press(button, card=chat.cards[at])
    assert (paid, output(chat)) == ([3, 1], ["paid 1", None, "paid 3"])


async def test_a_failing_tool_lets_its_sibling_finish_and_be_recorded():
    gate = Gate()

    async def slow():
        await gate.wait()
        return "finished"

    async def cancelled():
        await gate.reached.wait()
        raise asyncio.CancelledError

    model = ScriptedModel((call("cancelled"), call("slow")))
    bot = Agent(name="a", tools=[slow, cancelled])
    async with Chat(bot, model=model, raise_errors=False) as chat:
        await chat.say("go", wait=False)
        await until(lambda: of_kind(chat, "tool"))
        gate.opened.set()
        await chat.advance()
    assert of_kind(chat, "tool")[1].data["response"] == {"output": "finished"}
    assert "inside the tool cancelled was cancelled" in str(chat.errors[0])


async def test_a_tool_that_ends_during_a_shutdown_keeps_its_result_and_its_effects():
    gate, runs = Gate(), []

    async def last(ctx):
        runs.append(1)
        await gate.wait()
        ctx.exit_loop()
        return "over"

    bot = LoopAgent(name="loop", sub_agents=[FunctionTool(last)], max_iterations=3)
    async with Chat(bot) as chat:
        await chat.say("go", wait=False)
        await gate.reached.wait()
        await gate.open_during_restart(chat)
    assert (runs, output(chat)) == ([1], "over")


async def test_a_tool_that_ends_during_a_shutdown_leaves_its_callback_to_the_next_server():
    gate, steps = Gate(), []

    async def pay():
        await gate.wait()
        steps.append("tool")
        return "paid"

    def review(tool, args, tool_context, tool_response):
        steps.append(f"callback on {tool_response}")

    bot = Agent(name="a", tools=[pay], after_tool_callback=review)
    async with Chat(bot, model=ScriptedModel(call("pay"), "Done.")) as chat:
        await chat.say("go", wait=False)
        await gate.reached.wait()
        await gate.open_during_restart(chat)
    assert (steps, chat.messages) == (["tool", "callback on paid"], ["Done."])


async def test_a_tool_that_outlasts_a_cancel_and_ends_during_a_shutdown_is_recorded():
    gate = Gate()

    async def pay():
        await gate.wait()
        return "paid"

    bot = Agent(name="a", tools=[pay], after_tool_callback=lambda tool, args, ctx, got: got.upper())
    async with Chat(bot, model=ScriptedModel(call("pay"))) as chat:
        await chat.say("go", wait=False)
        await gate.reached.wait()
        await chat.say("/cancel", wait=False)
        await until(lambda: chat.messages)
        await gate.open_during_restart(chat)
    assert [event.data["response"] for event in of_kind(chat, "tool")] == [{"output": "PAID"}]
