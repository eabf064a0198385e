import json

import pytest

from core.errors import ModelBlocked, ModelMalformed, ModelUnavailable
from core.model import ToolCall
from tests.adapters.models.talk import ADD, ask
from tests.fakes.openai import Verbatim


def completion(reason="stop", **message):
    return Verbatim({"choices": [{"finish_reason": reason, "message": message}]})


def calling(arguments):
    return completion(tool_calls=[{"function": {"name": "add", "arguments": arguments}}])


async def test_a_local_server_needs_no_key(openai, connect):
    openai.key = None
    openai.script.append("Hello.")
    assert (await connect(openai).generate(ask())).text == "Hello."


@pytest.mark.parametrize(
    ("sent", "text"), [('{"answer": "billing"}', "billing"), ("Billing.", "Billing."), ("7", "7")]
)
async def test_a_router_is_held_to_its_labels_or_none(openai, connect, sent, text):
    openai.script.append(sent)
    assert (await connect(openai).generate(ask(labels=["billing", "tech"]))).text == text
    schema = openai.requests[0].request.output_schema
    assert schema["properties"]["answer"]["enum"] == ["billing", "tech", "?"]


async def test_a_schema_that_is_no_object_is_wrapped(openai, connect):
    schema = {"type": "array", "items": {"$ref": "#/$defs/N"}, "$defs": {"N": {"type": "integer"}}}
    openai.script.append('{"answer": [1, 2]}')
    assert json.loads((await connect(openai).generate(ask(output_schema=schema))).text) == [1, 2]
    assert openai.requests[0].request.output_schema["$defs"] == schema["$defs"]


@pytest.mark.parametrize(("arguments", "args"), [("", {}), ({"x": 1}, {"x": 1})])
async def test_loosely_formed_arguments_are_read(openai, connect, arguments, args):
    openai.script.append(calling(arguments))
    assert (await connect(openai).generate(ask(tools=[ADD]))).calls == [ToolCall("add", args)]


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (completion("length", content="Fast for"), ModelMalformed),
        (completion("content_filter", content="Some"), ModelBlocked),
        (completion(refusal="No."), ModelBlocked),
        (Verbatim({"error": {"code": "content_filter", "message": "No."}}, 400), ModelBlocked),
        (calling('{"x": '), ModelMalformed),
        (calling("[1]"), ModelMalformed),
        (Verbatim('data: {"choices": [{"delta": {"content": "Fast"}}]}\n\n'), ModelMalformed),
        (Verbatim('data: {"error": {"message": "Out of memory."}}\n\n'), ModelUnavailable),
    ],
)
async def test_a_bad_reply_is_never_an_answer(openai, connect, reply, error):
    openai.script.append(reply)
    with pytest.raises(error):
        await connect(openai).generate(
            ask(on_text=[].append if isinstance(reply.body, str) else None)
        )
