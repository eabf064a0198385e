import json
from dataclasses import replace
from pathlib import Path

import aiohttp
import pytest
from google.oauth2.credentials import Credentials
from pydantic import BaseModel, Field

from adapters.models.gemini import PLACEHOLDER_SIGNATURE, Gemini
from adapters.models.remote import BadCredentials
from core.errors import ConfigError, ModelBlocked, ModelError, ModelMalformed
from core.model import HistoryEntry, ToolCall, ToolResult, ToolSpec
from tests.adapters.models.talk import ADD, LOOK_UP, Identity, Talk, ask
from tests.fakes.gemini import Verbatim, decode

FAILURES = {
    "streaming-failure-image-rejected": ModelError,
    "streaming-failure-prompt-blocked-safety": ModelBlocked,
    "streaming-failure-recitation-no-content": ModelBlocked,
    "unary-failure-api-key": BadCredentials,
    "unary-failure-finish-reason-safety": ModelBlocked,
    "unary-failure-generativelanguage-api-not-enabled": BadCredentials,
    "unary-failure-only-prompt-feedback": ModelMalformed,
    "unary-failure-unknown-model": ModelError,
    "unary-failure-with-message-no-content": ModelMalformed,
}


def signatures(fake):
    parts = [part for content in fake.requests[-1].body["contents"] for part in content["parts"]]
    return [part["thoughtSignature"] for part in parts if "thoughtSignature" in part]


def chunks_of(text):
    lines = [line[5:] for line in text.splitlines() if line.startswith("data:")]
    return [json.loads(line) for line in lines or [text]]


async def test_every_sample_has_an_outcome(gemini, connect, samples):
    model = connect(gemini)
    files = sorted((samples / "gemini").glob("*-*"))
    assert {file.stem for file in files if "failure" in file.stem} == set(FAILURES)
    for file in files:
        chunks = chunks_of(file.read_text())
        gemini.script.append(
            Verbatim(file.read_text(), chunks[0].get("error", {}).get("code", 200))
        )
        request = ask(on_text=[].append if file.stem.startswith("streaming") else None)
        if file.stem in FAILURES:
            with pytest.raises(ModelError) as caught:
                await model.generate(request)
            assert type(caught.value) is FAILURES[file.stem], file.name
            continue
        reply = await model.generate(request)
        parts = [p for c in chunks for p in c["candidates"][0].get("content", {}).get("parts", ())]
        calls = [part["functionCall"] for part in parts if "functionCall" in part]
        assert reply.text == "".join(p.get("text", "") for p in parts if not p.get("thought"))
        assert reply.calls == [ToolCall(call["name"], call.get("args", {})) for call in calls]
        kept = json.loads(json.dumps(reply.raw))["content"]["parts"]
        assert [
            p["thoughtSignature"].replace("-", "+").replace("_", "/")
            for p in kept
            if "thoughtSignature" in p
        ] == [p["thoughtSignature"] for p in parts if "thoughtSignature" in p]


async def test_the_fake_speaks_like_the_samples(gemini, samples):
    def paths(value, prefix=""):
        if isinstance(value, list):
            return {path for item in value for path in paths(item, prefix)}
        if isinstance(value, dict) and not prefix.endswith("args"):
            return {path for key, item in value.items() for path in paths(item, f"{prefix}.{key}")}
        return {prefix}

    real = paths([chunks_of(file.read_text()) for file in (samples / "gemini").glob("*-*")])
    gemini.script += ["Hello.", ToolCall("look_up"), 429]
    ours = paths([(await post(gemini, [USER]))[1] for _ in range(3)])
    # The samples predate call ids.
    assert ours - real == {".candidates.content.parts.functionCall.id"}


@pytest.mark.parametrize("streamed", [False, True])
async def test_signatures_and_call_ids_survive_a_restart(gemini, connect, streamed):
    gemini.script += ["Who?", ToolCall("look_up"), "Done."]
    talk = Talk(connect(gemini), ask(tools=[LOOK_UP], on_text=[].append if streamed else None))
    await talk.say("Hi", "Jane")
    talk.model = connect(gemini)
    assert await talk.answer({"output": 1}) == "Done."
    assert len(signatures(gemini)) == 2
    assert PLACEHOLDER_SIGNATURE not in signatures(gemini)
    assert gemini.requests[-1].body["contents"][-1]["parts"][0]["functionResponse"]["id"]


@pytest.mark.parametrize("kind", ["tools", "streamed", "schema"])
async def test_turns_that_release_1_stored_replay_with_their_signatures(gemini, connect, kind):
    """The file holds the `raw` of each reply that 1.0.0 got from the fake in this conversation."""
    raws = json.loads(Path(__file__).with_name("gemini_turns_v1.json").read_text())[kind]
    history = [
        HistoryEntry("user", "Hi"),
        HistoryEntry("model", "Who?", raw=raws[0]),
        HistoryEntry("user", "José"),
    ]
    if kind == "schema":
        fields = {"output_schema": Identity.model_json_schema()}
        history.append(HistoryEntry("model", "Thanks.", raw=raws[1]))
    else:
        fields = {"tools": [LOOK_UP, ADD]}
        calls = [ToolCall("look_up"), ToolCall("add", {"x": 1, "odd_key": None})]
        history += [
            HistoryEntry("model", calls=calls, raw=raws[1]),
            HistoryEntry(
                "tool", results=[ToolResult(c, {"output": {"some_key": None}}) for c in calls]
            ),
            HistoryEntry("model", "Done.", raw=raws[2]),
        ]
    parts = [part for raw in raws for part in raw["content"]["parts"]]
    issued = [decode(part["thoughtSignature"]) for part in parts if "thoughtSignature" in part]
    gemini.script.append("Bye.")
    await connect(gemini).generate(ask(*history, HistoryEntry("user", "Bye"), **fields))
    assert len(issued) == len(raws)
    assert [decode(signature) for signature in signatures(gemini)] == issued


async def test_a_stored_field_that_the_sdk_lacks_does_not_cost_the_signature(gemini, connect):
    gemini.script += [ToolCall("look_up"), "Thanks."]
    talk = Talk(connect(gemini), ask(tools=[LOOK_UP]))
    await talk.say("Hi")
    [part] = talk.history[1].raw["content"]["parts"]
    part["newField"] = part["functionCall"]["newField"] = 1
    assert await talk.answer({"output": 1}) == "Thanks."
    assert signatures(gemini) == [part["thoughtSignature"]]


@pytest.mark.parametrize("change", ["model", "instruction", "tool", "history", "lost", "foreign"])
async def test_a_signature_that_would_be_refused_gives_way(gemini, connect, change):
    gemini.script += [[ToolCall("look_up")] * 2, ToolCall("look_up"), "Done."]
    talk = Talk(connect(gemini), ask(tools=[LOOK_UP]))
    await talk.say("Hi")
    if change == "model":
        talk.model = connect(gemini, "gemini:gemini-4-neon")
    elif change == "instruction":
        talk.request = replace(talk.request, instruction="Be brief.")
    elif change == "tool":
        talk.request = replace(talk.request, tools=[replace(LOOK_UP, description="Reworded.")])
    elif change == "history":
        talk.history[0] = HistoryEntry("user", "Hello")
    else:
        talk.history[1] = replace(talk.history[1], raw=None if change == "lost" else ["theirs"])
    await talk.answer({"output": 1})
    assert await talk.answer({"output": 2}) == "Done."
    assert [signature == PLACEHOLDER_SIGNATURE for signature in signatures(gemini)] == [True, False]


@pytest.mark.parametrize("signed", [True, False])
async def test_a_parameter_that_gemini_refuses_goes_by_another_name(gemini, connect, signed):
    names = ["page_size", "page-size", "$filter", "2fa", "größe", "x" * 65]
    schema = {"type": "object", "properties": {name: {} for name in names}, "required": names}

    def fill_in(request):
        shown = request.tools[0].parameters
        assert shown["required"] == list(shown["properties"])
        assert shown["properties"]["gr__e"] == {"description": "(größe)"}
        return ToolCall("search", {name: at for at, name in enumerate(shown["required"])})

    gemini.brain = fill_in
    talk = Talk(connect(gemini), ask(tools=[ToolSpec("search", "Search.", schema)]))
    assert await talk.say("Hi") == {name: at for at, name in enumerate(names)}
    if not signed:
        talk.history[1] = replace(talk.history[1], raw=None)
    await talk.answer({"output": 1})
    request = gemini.requests[-1].request
    assert request.history[1].calls == [fill_in(request)]
    assert request.history[1].calls[0].args["page_size"] == 0
    assert (signatures(gemini) != [PLACEHOLDER_SIGNATURE]) == signed


async def test_a_described_reference_does_not_cost_the_response_schema(gemini, connect):
    class Visit(BaseModel):
        who: Identity = Field(description="The patient.")

    gemini.script.append("{}")
    await connect(gemini).generate(ask(output_schema=Visit.model_json_schema()))
    assert not gemini.refusals
    assert gemini.requests[-1].request.output_schema["properties"]["who"] == {
        "anyOf": [{"$ref": "#/$defs/Identity"}],
        "description": "The patient.",
    }


@pytest.mark.filterwarnings("ignore:NEW_REASON is not a valid")
@pytest.mark.parametrize("reason", ["MAX_TOKENS", "MALFORMED_FUNCTION_CALL", "NEW_REASON", None])
async def test_an_unfinished_reply_yields_no_call(gemini, connect, reason):
    content = {"role": "model", "parts": [{"functionCall": {"name": "look_up"}}]}
    gemini.script.append(Verbatim({"candidates": [{"content": content, "finishReason": reason}]}))
    with pytest.raises(ModelMalformed):
        await connect(gemini).generate(ask(tools=[LOOK_UP]))


@pytest.mark.parametrize(
    ("name", "version"),
    [("gemini-4-neon", "v1"), ("gemini-flash-latest", "v1beta"), ("gemini-pro-latest", "v1beta")],
)
async def test_a_model_is_asked_in_a_version_that_has_it(gemini, connect, name, version):
    gemini.script.append("Hello.")
    assert (await connect(gemini, f"gemini:{name}").generate(ask())).text == "Hello."
    assert gemini.requests[-1].path.startswith(f"/{version}/models/{name}")


async def test_a_version_that_is_set_holds_for_an_alias_too(gemini, connect):
    model = connect(gemini, "gemini:gemini-flash-latest", {"GOOGLE_GENAI_API_VERSION": "v1"})
    with pytest.raises(ModelError, match="not found"):
        await model.generate(ask())


async def test_vertex(gemini, connect, monkeypatch):
    gemini.script += [ToolCall("look_up"), "Done."]
    talk = Talk(connect(gemini), ask(tools=[LOOK_UP]))
    await talk.say("Hi")
    monkeypatch.setenv("GOOGLE_VERTEX_BASE_URL", gemini.url)
    monkeypatch.setenv("GOOGLE_CLOUD_PROJECT", "lab")
    talk.model = Gemini("gemini-4-hydrogen", vertex=True, credentials=Credentials(gemini.token))
    try:
        await talk.model.probe()
        assert await talk.answer({"output": 1}) == "Done."
        assert gemini.requests[-1].path.startswith("/v1beta1/projects/lab/locations/global/")
        assert signatures(gemini) == [PLACEHOLDER_SIGNATURE]
        gemini.token = "another"
        with pytest.raises(ConfigError, match="GOOGLE_APPLICATION_CREDENTIALS"):
            await talk.model.probe()
    finally:
        await talk.model.close()


USER = {"role": "user", "parts": [{"text": "Hi"}]}
RESULT = {"role": "user", "parts": [{"function_response": {"name": "f", "response": {}}}]}


def call(**more):
    return {"role": "model", "parts": [{"function_call": {"name": "f"}, **more}]}


async def post(fake, contents):
    url = f"{fake.url}/v1/models/gemini-4-hydrogen:generateContent"
    async with (
        aiohttp.ClientSession(headers={"x-goog-api-key": fake.key}) as http,
        http.post(url, json={"contents": contents}) as response,
    ):
        return response.status, await response.json()


SIGNED = call(thought_signature=PLACEHOLDER_SIGNATURE)


@pytest.mark.parametrize(
    ("contents", "complaint"),
    [
        ([USER, call(), RESULT], "missing a thought_signature"),
        ([USER, call(thought_signature="AAAA"), RESULT], "Corrupted"),
        ([USER, SIGNED, USER], "must match"),
        ([USER, RESULT], "must match"),
        ([SIGNED, RESULT], "must follow"),
        ([USER, {"role": "model", "parts": [{"text": "A"}]}], "ending with a model turn"),
        ([{"role": "system", "parts": [{"text": "A"}]}], "valid role"),
    ],
)
async def test_the_fake_refuses_what_gemini_does(gemini, contents, complaint):
    status, body = await post(gemini, contents)
    assert status == 400
    assert complaint in body["error"]["message"]
