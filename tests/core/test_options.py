"""What every node takes: callbacks, retries and timeouts."""

import asyncio

import pytest

from bots import (
    Agent,
    Event,
    FunctionNode,
    FunctionTool,
    LoopAgent,
    Retry,
    RunError,
    SequentialAgent,
)
from bots.testing import Chat, ScriptedModel, call, finish
from tests.core.parts import echo, fails, flow, of_kind, output, responses, says, talk


def noting(log, name, content=None):
    def callback(ctx):
        log.append(name)
        return content

    return callback


async def test_callbacks_run_in_order_once_per_visit_whatever_the_pauses():
    log = []

    def around(name):
        return {
            "before_callback": [noting(log, f"{name} 1"), noting(log, f"{name} 2")],
            "after_callback": noting(log, f"{name} end"),
        }

    task = Agent(name="task", mode="task", **around("task"))
    bot = SequentialAgent(name="outer", sub_agents=[task], **around("outer"))
    await talk(bot, "go", "a", "b", model=ScriptedModel("One?", "Two?", finish(result="x")))
    assert log == ["outer 1", "outer 2", "task 1", "task 2", "task end", "outer end"]


async def test_before_content_replaces_the_body_and_after_callbacks_still_run():
    log = []
    agent = Agent(
        name="a",
        output_key="k",
        before_callback=[noting(log, "first", "Closed."), noting(log, "second")],
        after_callback=lambda ctx: log.append(ctx.output),
    )
    chat = await talk(flow(("START", agent, echo)))
    assert (log, chat.messages) == (["first", "Closed."], ["Closed."])
    assert output(chat) == chat.state["k"] == "Closed."


async def test_after_content_is_one_more_message_and_leaves_the_output():
    async def sign(ctx):
        ctx.state["signed"] = True
        return "Regards."

    agent = Agent(name="a", after_callback=[sign, lambda ctx: "Never."])
    chat = await talk(flow(("START", agent, echo)), model=ScriptedModel("Answer."))
    assert (chat.messages, output(chat)) == (["Answer.", "Regards."], "Answer.")
    assert chat.state == {"signed": True}


async def test_a_failed_body_skips_after_callbacks():
    log = []
    bot = SequentialAgent(name="s", sub_agents=[fails("bad")], after_callback=noting(log, "after"))
    with pytest.raises(ValueError, match="bad"):
        await talk(bot)
    assert not log


@pytest.mark.parametrize("when", ["before_callback", "after_callback"])
async def test_a_raising_callback_fails_its_node(when):
    node = FunctionNode(echo, **{when: lambda ctx: 1 / 0})
    chat = await talk(flow(("START", node, says("next"))), raise_errors=False)
    (error,) = of_kind(chat, "error")
    assert (error.author, error.data["type"]) == ("echo", "ZeroDivisionError")
    assert "next" not in chat.messages


async def test_an_event_from_a_callback_is_refused_and_never_sent_as_json():
    with pytest.raises(RunError, match="a callback of echo returned is an Event"):
        await talk(FunctionNode(echo, after_callback=lambda ctx: Event(message="Bye.")))


async def test_a_callback_can_leave_the_loop():
    node = FunctionNode(echo, after_callback=lambda ctx: ctx.exit_loop())
    bot = LoopAgent(name="loop", sub_agents=[says("once"), node, says("never")], max_iterations=2)
    assert (await talk(bot)).messages == ["once"]


def flaky(failures, error=ConnectionError, **options):
    tries = []

    def fetch():
        tries.append(1)
        if len(tries) <= failures:
            raise error("down")
        return "fetched"

    return FunctionNode(fetch, **options), tries


async def test_retries_are_opt_in_and_filtered_by_exception():
    for options in ({}, {"retry": Retry(delay=0, on=(KeyError, OSError))}):
        node, tries = flaky(1, ValueError, **options)
        with pytest.raises(ValueError, match="down"):
            await talk(node)
        assert len(tries) == 1


async def test_five_attempts_wait_a_doubling_delay_that_survives_restarts():
    node, tries = flaky(99, retry=Retry())
    async with Chat(node, raise_errors=False) as chat:
        await chat.say("go")
        for made, delay in enumerate([1, 2, 4, 8], 1):
            await chat.advance(delay * 0.79)
            await chat.restart()
            assert len(tries) == made
            await chat.advance(delay * 0.22)
    assert (len(tries), [str(error) for error in chat.errors]) == (5, ["down"])


def test_the_delay_is_capped_and_jittered():
    waits = {Retry().wait(2000) for _ in range(20)}
    assert len(waits) > 1
    assert 48 <= min(waits) <= max(waits) <= 60


async def test_children_inherit_a_retry_and_attempts_do_not_multiply():
    node, tries = flaky(2)
    retry = Retry(attempts=3, delay=0)
    chat = await talk(flow(("START", says("once"), node), retry=retry))
    assert (output(chat), chat.messages) == ("fetched", ["once"])

    node, tries = flaky(99)
    with pytest.raises(ConnectionError):
        await talk(flow(("START", SequentialAgent(name="s", sub_agents=[node])), retry=retry))
    assert len(tries) == 3


async def test_a_retried_agent_is_told_of_its_tools_failure_and_the_call_is_not_repeated():
    runs = []

    def broken():
        runs.append(1)
        raise OSError

    model = ScriptedModel(call("broken"), "It failed.")
    await talk(Agent(name="a", tools=[broken], retry=Retry(delay=0)), model=model)
    assert (runs, responses(model.requests[1])) == (
        [1],
        [{"error": "The tool failed with OSError."}],
    )


async def test_a_timeout_names_the_node_and_is_retryable():
    tries = []

    async def hang():
        tries.append(1)
        await asyncio.Event().wait()

    with pytest.raises(TimeoutError, match=r"hang took longer than 0\.01 s"):
        await talk(FunctionNode(hang, timeout=0.01, retry=Retry(attempts=2, delay=0)))
    assert len(tries) == 2


async def test_a_timeout_does_not_count_time_spent_waiting_for_a_person():
    def ask(ctx):
        return ctx.ask("Name?")

    async with Chat(FunctionNode(ask, timeout=30)) as chat:
        await chat.say("go")
        await chat.advance(3600)
        await chat.say("Ann")
    assert output(chat) == "Ann"


async def test_a_timeout_lets_a_started_tool_finish_and_a_retry_does_not_repeat_it():
    runs = []

    async def slow():
        runs.append(1)
        await asyncio.sleep(0.3)
        return "finished"

    bot = flow(("START", FunctionTool(slow)), timeout=0.2, retry=Retry(delay=0))
    chat = await talk(bot)
    assert [event.data["retrying"] for event in chat.events if "retrying" in event.data]
    assert (runs, output(chat)) == ([1], "finished")
