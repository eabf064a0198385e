"""`crash_test` passes a sound bot, and names what an unsound one repeats or loses."""

import asyncio
import gc
import itertools

import pytest

from bots import Agent, Attachment, Bot, ConfigError, Event, FunctionNode, FunctionTool, Retry
from bots.testing import ScriptedModel, call, crash_test, outage
from tests.core.parts import flow, of_kind, paying


async def go(chat):
    await chat.say("go")


def mailing():
    sent = []

    def mail():
        sent.append("receipt")

    return mail, sent


async def test_a_sound_bot_looks_the_same_to_its_scenario_whenever_it_dies():
    pay, paid = paying(require_confirmation=True)
    model = ScriptedModel(outage(), call("pay", amount=5), "Paid.")
    # A callback runs in a thread, so a commit can come between a reply and its being stored.
    bot = Agent(
        name="a",
        tools=[pay],
        after_model_callback=lambda ctx, reply: None,
        after_tool_callback=lambda tool, args, ctx, response: None,
    )
    ended = []

    async def scenario(chat):
        await chat.say("go")
        await chat.advance(60)
        assert await chat.press("Approve") == ["Paid."]
        assert (len(chat.cards), len(of_kind(chat, "completed"))) == (1, 1)
        ended.append(chat.passed)

    crashes = await crash_test(bot, scenario, model=model, effects=paid)
    assert {point.split()[1] for point in ended[0]} == {
        *("input", "commit", "send", "edit", "model", "tool")
    }
    assert 15 < crashes / 2 < len(ended) - 3 < crashes  # some are left to staff


@pytest.mark.parametrize("place", ["function", "callback", "idempotent tool"])
async def test_an_effect_in_code_that_may_rerun_is_reported(place):
    mail, sent = mailing()
    bot = {
        "function": FunctionNode(mail),
        "callback": FunctionNode(lambda: 1, name="f", before_callback=lambda ctx: mail()),
        "idempotent tool": flow(("START", FunctionTool(mail, idempotent=True))),
    }[place]
    report = r"- The effect 'receipt' happened twice instead of once\. Killed .* in action 1"
    with pytest.raises(AssertionError, match=report):
        await crash_test(bot, go, effects=sent)


async def test_the_same_effect_in_a_tool_passes():
    mail, sent = mailing()
    assert await crash_test(flow(("START", FunctionTool(mail))), go, effects=sent) > 10


async def test_a_tool_that_is_called_anew_on_each_pass_is_reported():
    (pay, _), amounts = paying(), itertools.count()

    async def settle(ctx):
        async def one():
            return await ctx.run_node(pay, {"amount": next(amounts)})

        await asyncio.gather(one())
        await ctx.run_node(FunctionTool(lambda: None, name="log", idempotent=True))

    with pytest.raises(AssertionError, match="The tool pay ran twice instead of once"):
        await crash_test(FunctionNode(settle), go)


async def test_a_lost_effect_and_a_changed_answer_are_reported():
    mail, sent = mailing()
    begun = []

    async def check(ctx):
        """It notes outside its state that it has begun, so a second pass skips the work."""
        if begun:
            return Event(message="Skipped.")
        begun.append(True)
        await ctx.run_node(FunctionTool(mail))
        return Event(message="Sent.")

    async def scenario(chat):
        begun.clear()
        await chat.say("go")

    async def strict(chat):
        await scenario(chat)
        assert chat.messages == ["Sent."], "wrong answer"

    with pytest.raises(AssertionError, match="'receipt' happened 0 times instead of once"):
        await crash_test(FunctionNode(check), scenario, effects=sent)
    with pytest.raises(AssertionError, match="scenario failed with AssertionError: wrong answer"):
        await crash_test(FunctionNode(check), strict)


async def test_a_test_that_could_show_nothing_is_refused():
    effects, numbers = [], itertools.count()
    bot = FunctionNode(lambda: effects.append(next(numbers)), name="f")

    async def idle(chat):
        pass

    async def wrong(chat):
        await chat.press("Approve")

    with pytest.raises(AssertionError, match="Two plays with no crash differ"):
        await crash_test(bot, go, effects=effects)
    with pytest.raises(AssertionError, match="nothing to do"):
        await crash_test(bot, idle)
    with pytest.raises(AssertionError, match=r"^There is no button"):
        await crash_test(bot, wrong)
    with pytest.raises(TypeError, match="the list"):
        await crash_test(bot, go, effects=set())
    with pytest.raises(ConfigError, match="Leave database= out"):
        await crash_test(bot, go, database="a.db")


@pytest.mark.parametrize("attempts", [1, 2])
async def test_a_step_whose_tool_raises_is_repeated_only_by_its_retry(attempts):
    mail, sent = mailing()

    def mail_and_fail():
        mail()
        raise OSError

    async def scenario(chat):
        await chat.say("go")
        await chat.advance(60)
        assert len(sent) == attempts

    bot = flow(("START", FunctionTool(mail_and_fail)), retry=Retry(attempts=attempts))
    assert await crash_test(bot, scenario, effects=sent, raise_errors=False)


async def test_a_failure_that_is_no_exception_still_says_where_the_crash_was():
    mail, sent = mailing()

    async def scenario(chat):
        await chat.say("go")
        if len(sent) > 1:
            pytest.fail("Mailed twice.")

    with pytest.raises(pytest.fail.Exception, match=r"twice\.\nKilled .* in action 1"):
        await crash_test(FunctionNode(mail), scenario, effects=sent)


async def test_a_crash_while_a_file_is_stored_leaves_no_stray_error(caplog):
    async def send_a_file(chat):
        assert await chat.say("go", attachments=[Attachment(name="a.txt", data=b"abc")]) == ["Done"]

    bot = Bot(Agent(name="a"), accepts=["text/plain"])
    assert await crash_test(bot, send_a_file, model=ScriptedModel(a=lambda _: "Done"))
    gc.collect()
    assert "never retrieved" not in caplog.text
