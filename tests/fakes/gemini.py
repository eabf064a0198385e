"""A strict loopback Gemini, for the Developer API and Vertex.

async with FakeGemini("Hello.", ToolCall("find_orders"), brain=lab_brain) as gemini:
    os.environ.update(gemini.env)
"""

import base64
import binascii
import hashlib
import json
import re
from dataclasses import replace

from aiohttp import web

from core.model import FINISH_TASK, HistoryEntry, ModelRequest, ToolCall, ToolResult, ToolSpec
from tests.fakes.gemini_and_openai import (
    FakeModelServer,
    Refusal,
    Verbatim,
    decoded,
    events,
    pieces,
    sound,
)

__all__ = ["FakeGemini", "Verbatim"]

PLACEHOLDER = "skip_thought_signature_validator"
PATH = re.compile(
    r"/(?:v1|v1beta|(?P<vertex>v1beta1/(?:projects/[^/]+/locations/[^/]+/)?publishers/google))"
    r"/models/(?P<model>[^/:]+)(?::(?P<method>generateContent|streamGenerateContent))?"
)
STATUS = {
    400: "INVALID_ARGUMENT",
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    429: "RESOURCE_EXHAUSTED",
    503: "UNAVAILABLE",
}
BODY = "contents systemInstruction tools toolConfig generationConfig safetySettings labels store"
DATA = {"text", "functionCall", "functionResponse", "inlineData"}
DATA |= {"executableCode", "codeExecutionResult"}
SEEN = {"application/pdf", *(f"image/{kind}" for kind in ("png", "jpeg", "webp", "heic", "heif"))}
SOUNDS = "wav mp3 mpeg aiff aac ogg flac m4a opus webm"
HEARD = {f"audio/{kind}" for kind in SOUNDS.split()}
HYDROGEN_LEVELS = {"LOW", "MEDIUM", "HIGH", "XHIGH"}
# What these hold belongs to the caller, so its keys keep their case.
OPAQUE = {"args", "response", "parameters", "parametersJsonSchema", "responseJsonSchema"}


class FakeGemini(FakeModelServer):
    token = "fake-vertex-token"
    models = ("gemini-4-hydrogen", "gemini-4-neon", "gemini-3.8-flash", "gemini-3.5-flash-lite")
    aliases = ("gemini-flash-latest", "gemini-flash-lite-latest", "gemini-pro-latest")
    """These exist only on the Developer API's v1beta."""
    bind_signatures = True
    """Whether a signature is valid only after the very prefix that it was issued for."""

    @property
    def url(self):
        return self.root

    @property
    def env(self):
        return {"GEMINI_API_KEY": self.key, "GOOGLE_GEMINI_BASE_URL": self.url}

    def error(self, status, message):
        error = {"code": status, "message": message, "status": STATUS.get(status, "INTERNAL")}
        return web.json_response({"error": error}, status=status)

    async def serve(self, http):
        path = PATH.fullmatch(http.path)
        if not path or http.method != ("POST" if path["method"] else "GET"):
            raise Refusal(f"No such method: {http.method} {http.path}", 404)
        if http.headers.get("x-goog-api-key") != self.key:
            if not path["vertex"]:
                raise Refusal("API key not valid. Please pass a valid API key.")
            if http.headers.get("Authorization") != f"Bearer {self.token}":
                raise Refusal("Request had invalid authentication credentials.", 401)
        if path["model"] not in self.models + self.aliases * http.path.startswith("/v1beta/"):
            raise Refusal(f"models/{path['model']} is not found.", 404)
        if not path["method"]:
            if not self.may_look_up:
                raise Refusal("API keys are not supported by this API.", 401)
            return web.json_response({"name": f"models/{path['model']}"})
        stream = path["method"] == "streamGenerateContent"
        if stream and http.query.get("alt") != "sse":
            raise Refusal("Streaming needs alt=sse.")
        body = camel(await http.json())
        level = body.get("generationConfig", {}).get("thinkingConfig", {}).get("thinkingLevel")
        if level and path["model"] == "gemini-4-hydrogen" and level not in HYDROGEN_LEVELS:
            raise Refusal(f"Thinking level {level} is not supported for this model.")
        request = read(body)
        signature = self._check_signatures(body, f"{bool(path['vertex'])} {path['model']}")
        if any(file.media_type in HEARD for file in request.history[-1].attachments):
            return await self.transcribe(
                http, body, request, lambda r: self._render(as_asked(r, request), signature, stream)
            )
        return await self.answer(
            http, body, request, lambda reply: self._render(reply, signature, stream)
        )

    def _check_signatures(self, body, issuer):
        """Return the signature of the turn that comes next."""
        contents = body["contents"]
        prefix = hashlib.sha256(issuer.encode())

        def extend(value):
            if self.bind_signatures:
                prefix.update(json.dumps(value, sort_keys=True).encode())

        extend([body.get("systemInstruction"), body.get("tools")])
        turn_start = max(
            index
            for index, content in enumerate(contents)
            if content["role"] == "user" and not taken(content, "functionResponse")
        )
        for index, content in enumerate(contents):
            calls = [part for part in content["parts"] if "functionCall" in part]
            if calls and index > turn_start and "thoughtSignature" not in calls[0]:
                raise Refusal("Function call is missing a thought_signature.")
            if any("thoughtSignature" in part for part in calls[1:]):
                raise Refusal("Only the first function call of a step has a thought_signature.")
            for signature in taken(content, "thoughtSignature"):
                if signature != PLACEHOLDER and decode(signature) != prefix.digest():
                    raise Refusal("Corrupted thought signature, or its prefix has changed.")
            unsigned = [{**part, "thoughtSignature": None} for part in content["parts"]]
            extend([content["role"], unsigned])
        return base64.b64encode(prefix.digest()).decode()

    def _render(self, reply, signature, stream):
        texts = pieces(reply.text) if stream else [reply.text] * bool(reply.text)
        parts = [{"text": text} for text in texts]
        for index, call in enumerate(reply.calls):
            sent = {"id": f"fc-{signature[:6]}-{index}", "name": call.name, "args": call.args}
            parts.append({"functionCall": sent})
        if stream and not reply.calls:
            parts.append({"text": ""})
        if parts:
            parts[len(texts) if reply.calls else -1]["thoughtSignature"] = signature
        groups = [[part] for part in parts] if stream else [parts]
        chunks = [{"candidates": [{"content": {"role": "model", "parts": g}}]} for g in groups]
        chunks[-1]["candidates"][0]["finishReason"] = "STOP"
        chunks[-1]["usageMetadata"] = {
            "promptTokenCount": reply.input_tokens or 10,
            "candidatesTokenCount": reply.output_tokens or 5,
        }
        return events(chunks) if stream else web.json_response(chunks[0])


def as_asked(reply, request):
    """The words that were heard, in the one field of the response schema if there is one."""
    for field in (request.output_schema or {}).get("properties", ()):
        return replace(reply, text=json.dumps({field: reply.text}))
    return reply


def read_file(inline):
    data, media_type = decode(inline["data"]), inline["mimeType"]
    if media_type not in SEEN | HEARD:
        raise Refusal(f"Unsupported MIME type: {media_type}")
    read = sound if media_type in HEARD else decoded
    return read(data, media_type, "Request contains an invalid argument.")


def camel(value):
    """The service takes each key in either casing."""
    if isinstance(value, list):
        return [camel(item) for item in value]
    if not isinstance(value, dict):
        return value
    keys = [re.sub(r"_(.)", lambda m: m[1].upper(), key) if "_" in key else key for key in value]
    pairs = zip(keys, value.values(), strict=True)
    return {key: item if key in OPAQUE else camel(item) for key, item in pairs}


def decode(signature):
    try:
        return base64.urlsafe_b64decode(signature + "==")
    except binascii.Error:
        return b""


def taken(content, key):
    return [part[key] for part in content["parts"] if key in part]


def read(body):
    if unknown := set(body) - set(BODY.split()):
        raise Refusal(f"Invalid JSON payload received. Unknown name {unknown}.")
    config = body.get("generationConfig", {})
    if "responseJsonSchema" in config and config.get("responseMimeType") != "application/json":
        raise Refusal("A response schema needs the response mime type application/json.")
    check_references(config.get("responseJsonSchema"))
    tools = [
        read_tool(item) for tool in body.get("tools", ()) for item in tool["functionDeclarations"]
    ]
    return ModelRequest(
        agent="",
        mode="task" if any(tool.name == FINISH_TASK for tool in tools) else "single_turn",
        instruction="".join(taken(body.get("systemInstruction", {"parts": []}), "text")),
        history=read_history(body.get("contents")),
        tools=tools,
        output_schema=config.get("responseJsonSchema"),
    )


def check_references(schema):
    if isinstance(schema, dict):
        if isinstance(schema.get("$ref"), str) and not all(key[0] == "$" for key in schema):
            raise Refusal("In a response schema, $ref allows only siblings that start with $.")
        schema = list(schema.values())
    for part in schema if isinstance(schema, list) else ():
        check_references(part)


def read_tool(declaration):
    if not re.fullmatch(r"[A-Za-z_][\w.:-]{0,127}", declaration["name"], re.ASCII):
        raise Refusal("Invalid function name.")
    if "parameters" in declaration and "parametersJsonSchema" in declaration:
        raise Refusal("parameters_json_schema excludes parameters.")
    schema = declaration.get("parametersJsonSchema") or declaration.get("parameters") or {}
    if schema and schema.get("type", "").lower() != "object":
        raise Refusal("A function's parameters must be an object.")
    for name in schema.get("properties", ()):
        if not re.fullmatch(r"[A-Za-z_]\w{0,63}", name, re.ASCII):
            raise Refusal("Invalid parameter name.")
    return ToolSpec(declaration["name"], declaration.get("description", ""), schema)


def read_history(contents):
    if not contents:
        raise Refusal("contents is not specified.")
    history, open_calls = [], []
    for content in contents:
        if content.get("role") not in ("user", "model"):
            raise Refusal("Please use a valid role: user, model.")
        if not content.get("parts") or any(len(DATA & set(p)) != 1 for p in content["parts"]):
            raise Refusal("A turn needs parts, each with exactly one kind of data.")
        responses, calls = taken(content, "functionResponse"), taken(content, "functionCall")
        if [(r.get("id"), r["name"]) for r in responses] != [
            (c.get("id"), c["name"]) for c in open_calls
        ]:
            raise Refusal("The function response parts must match the function call parts.")
        text = "".join(p.get("text", "") for p in content["parts"] if not p.get("thought"))
        if (responses and content["role"] != "user") or (calls and content["role"] != "model"):
            raise Refusal("Calls belong to the model, and responses to the user.")
        if responses:
            if not all(isinstance(response.get("response"), dict) for response in responses):
                raise Refusal("A function response must be an object.")
            pairs = zip(history[-1].calls, responses, strict=True)
            history.append(
                HistoryEntry("tool", results=[ToolResult(c, r["response"]) for c, r in pairs])
            )
        elif calls and (not history or history[-1].role == "model"):
            raise Refusal("A function call turn must follow a user or function response turn.")
        elif not text and not calls:
            raise Refusal("Unable to submit request because it must have a text parameter.")
        else:
            made = [ToolCall(call["name"], call.get("args") or {}) for call in calls]
            files = [read_file(inline) for inline in taken(content, "inlineData")]
            history.append(HistoryEntry(content["role"], text, made, attachments=files))
        open_calls = calls
    if history[-1].role == "model":
        raise Refusal("Requests ending with a model turn are not supported.")
    return history
