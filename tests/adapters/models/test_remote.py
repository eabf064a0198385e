"""What holds for every model behind HTTP."""

import asyncio
import logging
import threading
import traceback
from dataclasses import replace

import pytest

from adapters.models import side_loop
from adapters.models.gemini import Gemini
from core.errors import ConfigError, ModelError, ModelMalformed, ModelUnavailable
from core.model import HistoryEntry, ModelReply, ToolCall, ToolResult
from tests.adapters.models.talk import ADD, LOOK_UP, Identity, Talk, ask, task
from tests.fakes.gemini import Verbatim
from tests.fakes.lab_brain import lab_brain
from tests.fakes.tls import untrusted_server
from tests.waiting import until


@pytest.mark.parametrize("streamed", [False, True])
async def test_parallel_calls_are_answered_in_order(server, connect, streamed):
    calls = [ToolCall("add", {"x": 1}), ToolCall("look_up"), ToolCall("add", {"x": 2})]
    server.script += [ModelReply("One moment.", calls), "Three.", [calls[0]], "One."]
    request = ask(tools=[ADD, LOOK_UP], on_text=[].append if streamed else None)
    talk = Talk(connect(server), request)
    await talk.say("Add these")
    assert (talk.history[-1].text, talk.history[-1].calls) == ("One moment.", calls)
    assert await talk.answer({"output": 3}, HistoryEntry("user", "Hurry")) == "Three."
    await talk.say("Again")
    assert await talk.answer({"error": "Declined."}) == "One."
    seen = server.requests[-1].request
    assert [result.call for result in seen.history[2].results] == calls
    assert seen.history[-1].results[0].response == {"error": "Declined."}
    assert (seen.instruction, [tool.name for tool in seen.tools]) == ("Help.", ["add", "look_up"])


async def test_streaming_shows_the_whole_answer_so_far(server, connect):
    text, drafts = "Fast for twelve hours before the test, and drink water. Ünï 👍", []
    server.script.append(text)
    reply = await connect(server).generate(ask(on_text=drafts.append))
    assert drafts == [text[:24], text[:48], text]
    assert (reply.text, reply.input_tokens, reply.output_tokens) == (text, 10, 5)


async def test_odd_histories_are_made_acceptable(server, connect):
    server.script += [ToolCall("look_up"), "Fine."]
    talk = Talk(connect(server), ask(tools=[LOOK_UP], instruction=""))
    await talk.send(
        HistoryEntry("note", "Go"),
        HistoryEntry("user"),
        HistoryEntry("model", "A"),
        HistoryEntry("model"),
        HistoryEntry("user", "B"),
    )
    assert await talk.answer({"output": None}) == "Fine."


@pytest.mark.parametrize("tools", [[], [LOOK_UP]])
async def test_a_schema_is_enforced_unless_it_would_shut_out_tools(server, connect, tools):
    schema = Identity.model_json_schema()
    server.script.append('```json\n{"name": "A"}\n```')
    reply = await connect(server).generate(ask(output_schema=schema, tools=tools))
    seen = server.requests[0].request
    assert reply.text == '{"name": "A"}'
    assert "phone_number" in seen.instruction if tools else seen.output_schema == schema


@pytest.mark.parametrize("streamed", [False, True])
async def test_each_failure_has_its_class_and_is_tried_once(server, connect, streamed):
    model = connect(server)
    # Unless it streams, Gemini's SDK gives the same blank reply for an error as for other JSON.
    other_json = ModelUnavailable if isinstance(model, Gemini) and not streamed else ModelMalformed
    failures = [
        *((status, ModelUnavailable) for status in (408, 429, 500, 503, 529, server.DROP)),
        (Verbatim("<html>Bad gateway</html>", 502), ModelUnavailable),
        (400, ModelError),
        *((bad, ModelMalformed) for bad in ("", " \n", Verbatim("<html>"))),
        *((Verbatim(body), other_json) for body in ("[1]", {})),
        (Verbatim({"candidates": [7], "choices": [7]}), ModelMalformed),
    ]
    for count, (failure, expected) in enumerate(failures, 1):
        server.script.append(failure)
        with pytest.raises(ModelError) as caught:
            await model.generate(ask(on_text=[].append if streamed else None))
        assert (type(caught.value), server.calls) == (expected, count), failure


async def test_an_untrusted_certificate_is_named(server, connect):
    async with untrusted_server() as url:
        model = connect(server, env={"OPENAI_BASE_URL": url, "GOOGLE_GEMINI_BASE_URL": url})
        with pytest.raises(ModelUnavailable, match=r"certificate is not trusted.*SSL_CERT_FILE"):
            await model.generate(ask())


async def test_a_silent_server_times_out(server, connect):
    server.hold()
    with pytest.raises(ModelUnavailable, match=r"did not answer in 0\.05 s"):
        await connect(server, timeout=0.05).generate(ask())


async def test_cancelling_hangs_up_and_closing_is_not_final(server, connect):
    model = connect(server)
    server.script.append("Hello.")
    server.hold()
    call = asyncio.create_task(model.generate(ask()))
    await until(lambda: server.held)
    call.cancel()
    await until(lambda: not server.held)
    assert call.cancelled()
    server.release()
    await model.close()
    assert (await model.generate(ask())).text == "Hello."


LONG = [HistoryEntry(("user", "model")[number % 2], f"Turn {number}") for number in range(301)]


def watched(seen, *fields, **more):
    """A turn that calls `seen` whenever it is being converted."""

    class Watched(HistoryEntry):
        def __getattribute__(self, name):
            if name == "role":
                seen()
            return super().__getattribute__(name)

    return Watched(*fields, **more)


async def test_a_long_history_is_converted_off_the_loop_and_previewed_on_it(server, connect):
    readers, previews = set(), []

    def preview(text):
        previews.append((text, threading.current_thread()))

    server.script.append("Fine.")
    last = watched(lambda: readers.add(threading.current_thread()), "user", "Last")
    request = replace(ask(on_text=preview), history=[*LONG[:-1], last])
    readers.clear()
    assert (await connect(server).generate(request)).text == "Fine."
    assert len(server.requests[0].request.history) == len(LONG)
    assert readers and threading.current_thread() not in readers
    assert previews == [("Fine.", threading.current_thread())]


async def test_a_long_historys_call_fails_hangs_up_and_closes_as_any_other(server, connect):
    model, long = connect(server), replace(ask(), history=LONG)
    server.script += ["Short.", 429, server.DROP]
    assert (await model.generate(ask())).text == "Short."
    for _ in range(2):
        with pytest.raises(ModelUnavailable):
            await model.generate(long)
    server.script.append("Hello.")
    server.hold()
    call = asyncio.create_task(model.generate(long))
    await until(lambda: server.held)
    call.cancel()
    await until(lambda: not server.held)
    server.release()
    await model.close()
    assert (await model.generate(long)).text == "Hello."


@pytest.mark.parametrize("place", ["arguments", "result"])
@pytest.mark.parametrize(("rows", "aside"), [(100, False), (4000, True)])
async def test_a_short_history_of_many_values_is_converted_off_the_loop(
    server, connect, place, rows, aside
):
    table, readers = {"rows": [{"id": row, "tags": [1]} for row in range(rows)]}, set()
    call = ToolCall("look_up", table if place == "arguments" else {})
    result = ToolResult(call, table if place == "result" else {"output": "x" * 200_000})
    first = watched(lambda: readers.add(side_loop.is_current()), "user", "Hi")
    history = first, HistoryEntry("model", calls=[call]), HistoryEntry("tool", results=[result])
    server.script.append("Fine.")
    assert (await connect(server).generate(ask(*history, tools=[LOOK_UP]))).text == "Fine."
    assert readers == {aside}


async def test_calls_cancelled_in_line_never_begin_and_closing_leaves_no_client(server, connect):
    model, began, go_on = connect(server), set(), threading.Event()

    def call(name):
        last = watched(lambda: (began.add(name), go_on.wait()), "user", "Last")
        return asyncio.create_task(model.generate(ask(*LONG[:-1], last)))

    calls = [call("first"), call("second")]
    try:
        await until(lambda: began)
        for one in calls:
            one.cancel()
        await asyncio.wait(calls)
        closing = asyncio.create_task(model.close())
        await asyncio.sleep(0)
    finally:
        go_on.set()
    await closing
    await side_loop.run(lambda: asyncio.sleep(0))
    assert began == {"first"}
    assert not model._clients


async def test_probe_names_the_setting_to_change(server, connect, caplog):
    model = connect(server)
    await model.probe()
    assert server.calls == 0
    server.models = ()
    await model.probe()
    assert "name in BOTS_MODEL" in caplog.text
    key, server.key = server.key, "another"
    with pytest.raises(ConfigError, match=r"Check (GEMINI|OPENAI)_API_KEY") as caught:
        await model.probe()
    assert key not in "".join(traceback.format_exception(caught.value))


async def test_a_key_that_cannot_look_up_models_is_tried_on_a_question(server, connect):
    server.may_look_up = False
    server.script += ["OK", 403]
    model = connect(server)
    await model.probe()
    with pytest.raises(ConfigError, match="refused the credentials"):
        await model.probe()


async def test_an_outage_does_not_stop_start_up(server, connect, caplog):
    server.error = lambda *_, error=server.error: error(503, "Down.")
    model = connect(server)
    server.key = "another"
    await model.probe()
    assert "unchecked" in caplog.text


async def test_logs_hold_no_text_and_no_key(server, connect, caplog):
    caplog.set_level(logging.DEBUG)
    server.brain = lab_brain
    model = connect(server)
    for on_text in (None, [].append):
        talk = Talk(model, replace(task(Identity), on_text=on_text))
        assert await talk.say("I am Jane Doe") == "What is your phone number?"
        assert await talk.say("555-1234") == {"name": "Jane Doe", "phone_number": "555-1234"}
    assert not [secret for secret in ("Jane", "555-1234", server.key) if secret in caplog.text]
