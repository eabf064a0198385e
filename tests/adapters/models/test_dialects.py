"""What the servers that imitate chat completions really send, and want back."""

import json

import pytest

from core.errors import (
    ModelBlocked,
    ModelError,
    ModelMalformed,
    ModelOverflow,
    ModelUnavailable,
    ModelUnpaid,
)
from core.model import HistoryEntry, ToolCall
from tests.adapters.models.talk import ADD, LOOK_UP, Identity, Talk, ask
from tests.fakes.gemini_and_openai import Verbatim, stream_of
from tests.fakes.openai import THOUGHT

ONE, TWO = ToolCall("add", {"x": 1}), ToolCall("add", {"x": 2})
either_way = pytest.mark.parametrize("on_text", [None, [].append], ids=["whole", "streamed"])


def deltas(*sent, reason="stop"):
    chunks = [{"choices": [{"delta": delta}]} for delta in sent]
    return stream_of(*chunks, {"choices": [{"delta": {}, "finish_reason": reason}]})


def sending(on_text, reason="stop", **message):
    whole = Verbatim({"choices": [{"finish_reason": reason, "message": message}]})
    return deltas(message, reason=reason) if on_text else whole


def piece(arguments, name="add", **fields):
    return {"function": {"name": name, "arguments": arguments}, **fields}


@either_way
@pytest.mark.parametrize("like", ["deepseek", "gemini", "openrouter"])
async def test_the_servers_own_turn_comes_back(openai, connect, like, on_text):
    openai.like = like
    openai.script += [[ONE, TWO], ONE, "Four."]
    talk = Talk(connect(openai), ask(tools=[ADD], on_text=on_text))
    await talk.say("Add")
    await talk.answer({"output": 3})
    assert (await talk.answer({"output": 4}), openai.refusals) == ("Four.", [])
    replayed = openai.requests[-1].body["messages"][2]
    assert replayed.get("reasoning_content") == (THOUGHT if like == "deepseek" else None)


@pytest.mark.parametrize("like", ["deepseek", "gemini", "mistral"])
async def test_a_call_stored_without_the_servers_turn_goes_on(openai, connect, like):
    openai.like = like
    openai.script.append("One.")
    talk = Talk(connect(openai), ask(tools=[ADD]))
    talk.history += [HistoryEntry("user", "Add"), HistoryEntry("model", calls=[ONE])]
    assert await talk.answer({"output": 1}) == "One."


@pytest.mark.parametrize(("spec", "refusals"), [("openai:large", 0), ("openai:small", 1)])
async def test_a_turn_is_kept_from_a_model_that_cannot_take_it(openai, connect, spec, refusals):
    openai.like = "deepseek"
    openai.script += [ONE, "One."]
    talk = Talk(connect(openai), ask(tools=[ADD]))
    await talk.say("Add")
    openai.like, talk.model = "mistral", connect(openai, spec)
    assert (await talk.answer({"output": 1}), len(openai.refusals)) == ("One.", refusals)


async def test_mistrals_rules_are_learnt_once(openai, connect):
    openai.like = "mistral"
    openai.script += [[ONE, TWO], "Three.", "Bye."]
    talk = Talk(connect(openai), ask(tools=[ADD], on_text=[].append))
    await talk.say("Add")
    assert await talk.answer({"output": 3}, HistoryEntry("user", "Hurry")) == "Three."
    assert (await talk.say("Thanks"), len(openai.refusals)) == ("Bye.", 2)


async def test_routers_and_schemas_work_without_a_response_format(openai, connect):
    openai.like = "deepseek"
    openai.script += ["billing", '```json\n{"name": "A"}\n```']
    model = connect(openai)
    assert (await model.generate(ask(labels=["billing", "tech"]))).text == "billing"
    reply = await model.generate(ask(output_schema=Identity.model_json_schema()))
    assert (reply.text, len(openai.refusals)) == ('{"name": "A"}', 1)
    assert "phone_number" in openai.requests[-1].request.instruction


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize(
    ("status", "why"),
    [
        (400, "JSON mode is not enabled for this model"),
        (400, "Invalid request parameters."),
        (422, "Extra inputs are not permitted"),
        (500, "JSON schema conversion failed"),
    ],
)
async def test_a_schema_is_given_up_however_it_is_refused(server, connect, status, why, streamed):
    server.script += [Verbatim({"error": {"code": status, "message": why}}, status), "{}", "{}"]
    model = connect(server)
    schema = Identity.model_json_schema()
    for _ in range(2):
        request = ask(output_schema=schema, on_text=[].append if streamed else None)
        assert (await model.generate(request)).text == "{}"
    first, *later = [sent.request for sent in server.requests]
    assert first.output_schema and not any(sent.output_schema for sent in later)
    assert all("phone_number" in sent.instruction for sent in later)


@pytest.mark.parametrize(
    ("status", "why", "calls"),
    [
        (400, "Something else is wrong.", 2),
        (400, "The context length is exceeded.", 1),
        (400, "API key not valid.", 1),
        (400, "Your credit balance is too low.", 1),
        (503, "Try later.", 1),
    ],
)
async def test_a_schema_that_was_not_to_blame_is_kept(server, connect, status, why, calls):
    server.outage = Verbatim({"error": {"code": status, "message": why}}, status)
    model, request = connect(server), ask(output_schema=Identity.model_json_schema())
    with pytest.raises(ModelError):
        await model.generate(request)
    assert server.calls == calls
    server.outage = None
    server.script.append("{}")
    await model.generate(request)
    assert server.requests[-1].request.output_schema


async def test_a_refusal_that_nothing_would_mend_is_not_repeated(openai, connect):
    openai.outage = Verbatim({"error": {"message": "No response_format or stream_options."}}, 400)
    with pytest.raises(ModelError, match="No response_format"):
        await connect(openai).generate(ask())
    assert openai.calls == 1


@pytest.mark.parametrize(
    ("name", "sent"),
    [
        ("small", "<think>Secret.</think>Drink water."),
        ("small", "\n<think>\nSecret <b>.\n</think>\n\nDrink water."),
        ("small", "<THINKING>Secret.</THINKING> <thought>Secret.</thought>Drink water."),
        ("small", "[THINK]Secret.[/THINK]Drink water."),
        ("small", "◁think▷Secret.◁/think▷Drink water."),
        ("small", "Drink <think>Secret.</think>water."),
        (
            "small",
            "<|channel|>analysis<|message|>Secret.<|end|>"
            "<|start|>assistant<|channel|>final<|message|>Drink water.<|return|>",
        ),
        ("DeepSeek-R1-Distill", "Secret.\n</think>\n\nDrink water."),
    ],
)
async def test_reasoning_reaches_neither_answer_nor_preview(openai, connect, name, sent):
    openai.models, drafts = [name], []
    openai.script += [deltas(*({"content": letter} for letter in sent)), sent]
    model = connect(openai, f"openai:{name}")
    for on_text in (drafts.append, None):
        assert (await model.generate(ask(on_text=on_text))).text == "Drink water."
    assert len(drafts) > 5 and all("Drink water.".startswith(draft) for draft in drafts)


async def test_a_model_seen_to_reason_unmarked_is_not_previewed_until_it_stops(openai, connect):
    openai.script += ["Secret. " * 9 + "</think>Drink water."] * 2
    model, drafts = connect(openai), []
    await model.generate(ask())
    await model.generate(ask(on_text=drafts.append))
    assert drafts[-1] == "Drink water." and "Secret" not in str(drafts)


@pytest.mark.parametrize(
    "text", ["1 < 2 [sic] <", "Close `<think>` with `</think>`.", '{"note": "a</think>b"}']
)
async def test_an_answer_that_only_resembles_reasoning_is_whole(openai, connect, text):
    openai.script.append(text)
    assert (await connect(openai).generate(ask(on_text=[].append))).text == text


@either_way
async def test_content_may_be_a_list_of_parts(openai, connect, on_text):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Secret."}]}
    parts = [thinking, {"type": "text", "text": "Drink "}, {"type": "text", "text": "water."}]
    openai.script.append(sending(on_text, content=parts))
    assert (await connect(openai).generate(ask(on_text=on_text))).text == "Drink water."


@either_way
async def test_arguments_are_read_however_they_are_encoded(openai, connect, on_text):
    sent = [{"x": 1}, json.dumps('{"x": 1}'), {}, None, " ", "null", '""']
    calls = [piece(arguments, index=index) for index, arguments in enumerate(sent)]
    openai.script.append(sending(on_text, tool_calls=calls))
    reply = await connect(openai).generate(ask(tools=[ADD], on_text=on_text))
    assert [call.args for call in reply.calls] == [{"x": 1}] * 2 + [{}] * 5


async def test_streamed_calls_are_told_apart(openai, connect):
    model, one, two = connect(openai), '{"x": 1}', '{"x": 2}'
    for pieces in [
        [piece(one), piece(two)],
        [piece(one, index=0, id=""), piece(two, index=0, id="")],
        [piece(one, index=0, id="a"), piece(two, index=0, id="a")],
        [piece(one, index=None, id="a"), piece("", id="b"), piece(two, None)],
        [piece("", id="a"), piece("", id="b"), piece(one, None, id="a"), piece(two, None, id="b")],
        [piece("", index=1), piece("", index=2), piece(one, "", index=1), piece(two, "", index=2)],
        [piece('{"x"', id="a"), piece(": 1}", id="a"), piece("", id="a"), piece(two, id="b")],
        [piece('{"x"', index=0, id="a"), piece(": 1}", "", index=0, id="b"), piece(two, index=1)],
    ]:
        openai.script.append(deltas(*({"tool_calls": [each]} for each in pieces)))
        reply = await model.generate(ask(tools=[ADD], on_text=[].append))
        assert reply.calls == [ONE, TWO], pieces


@pytest.mark.parametrize("given", ["", "call_0"])
async def test_missing_and_repeated_ids_are_replaced(openai, connect, given):
    calls = [piece("{}", "look_up", id=given), piece('{"x": 1}', id=given)]
    openai.script += [sending(None, tool_calls=calls, reasoning_content="Hm.")] * 2 + ["Done."]
    talk = Talk(connect(openai), ask(tools=[ADD, LOOK_UP]))
    await talk.say("Go")
    await talk.answer({"output": 1})
    assert await talk.answer({"output": 1}) == "Done."
    ids = {message.get("tool_call_id") for message in openai.requests[-1].body["messages"]}
    assert len(ids - {None, ""}) == 4


@either_way
async def test_only_a_known_good_ending_is_a_success(openai, connect, on_text):
    model = connect(openai)
    for reason in ("stop", "eos", "STOP", "end_turn"):
        openai.script.append(sending(on_text, reason, content="Fast."))
        assert (await model.generate(ask(on_text=on_text))).text == "Fast."
    for reply, expected in [
        (sending(on_text, "model_length", content="Fast for"), ModelOverflow),
        (sending(on_text, "error", content="Fast for"), ModelUnavailable),
        (sending(on_text, "insufficient_system_resource", content="Fast for"), ModelUnavailable),
        (sending(on_text, "content_filter: SAFETY", content="Fast for"), ModelBlocked),
        (sending(on_text, "abort", content="Fast for"), ModelMalformed),
        (sending(on_text, content="<think>Secret, and never closed."), ModelMalformed),
    ]:
        openai.script.append(reply)
        with pytest.raises(ModelError) as caught:
            await model.generate(ask(on_text=on_text))
        assert type(caught.value) is expected, reply


async def test_an_error_inside_a_success_is_read(openai, connect):
    model, half = connect(openai), {"choices": [{"delta": {"content": "Fast for"}}]}
    for body, expected, throttled in [
        ({"error": {"code": 429}}, ModelUnavailable, True),
        ({"error": {"code": "429"}}, ModelUnavailable, True),
        ({"error": "The runner has stopped."}, ModelUnavailable, False),
        ({"error": {"code": 402}}, ModelUnpaid, None),
        (
            {"choices": [{"error": {"code": 502}, "message": {"content": "A"}}]},
            ModelUnavailable,
            False,
        ),
        ({"object": "error", "code": 400, "message": "No."}, ModelError, None),
        ({"error": {"code": 400, "type": "exceed_context_size_error"}}, ModelOverflow, None),
    ]:
        whole = Verbatim(body)
        for reply, on_text in (
            (whole, None),
            (whole, [].append),
            (stream_of(half, body), [].append),
        ):
            openai.script.append(reply)
            with pytest.raises(ModelError) as caught:
                await model.generate(ask(on_text=on_text))
            got = caught.value
            assert (type(got), getattr(got, "throttled", None)) == (expected, throttled), reply


async def test_words_that_an_error_quotes_back_decide_nothing(openai, connect):
    detail = [{"msg": "Field required", "input": "I have insufficient funds"}]
    openai.script.append(Verbatim({"message": {"detail": detail}}, 422))
    with pytest.raises(ModelError, match=r"HTTP 422\): Field required$"):
        await connect(openai).generate(ask())
