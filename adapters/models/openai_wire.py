"""What OpenAI's two protocols share: the query as it is put, and what servers insist on."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any

from adapters.models.files import data_url
from adapters.models.refusals import ABOUT_A_SCHEMA, Refusal
from core.attachments import Attachment
from core.model import HistoryEntry, ToolCall, ToolSpec

Json = dict[str, Any]


class Concession(Enum):
    """A change to the request that some servers need. Its value matches how they ask for it."""

    OTHER_PROTOCOL = r"v1/responses|responses api|api\.responses\.write"
    NO_SCHEMA = ABOUT_A_SCHEMA
    NO_USAGE = r"stream_options|include_usage"
    NO_ENCRYPTION = r"encrypted content is not supported"
    BLANK_REASONING = (
        r"reasoning_content.*passed back|missing.*reasoning_content|reasoning_content is missing"
    )
    PLACEHOLDER_SIGNATURE = r"missing a .?thought_signature"
    REPLY_AFTER_TOOL = r"'user' after role 'tool'|roles must alternate"
    NO_REPLAY = r"encrypted.content|reasoning|signature|extra_content|not persisted"

    @classmethod
    def answering(cls, refusal: Refusal) -> list["Concession"]:
        """Those that might mend it: the ones that it asks for, and then a guess."""
        if refusal.throttled:
            return []
        asked = [one for one in cls if re.search(one.value, refusal.text, re.IGNORECASE)]
        return [*asked, cls.NO_SCHEMA] if refusal.maybe_about_a_schema else asked


@dataclass(frozen=True, slots=True)
class Query:
    """A model's request as this server is to be sent it, in either protocol."""

    instruction: str
    history: Sequence[HistoryEntry]
    tools: Sequence[ToolSpec]
    schema: Json | None
    """An object's schema for the server to enforce."""
    streamed: bool
    origin: str
    """Names the server and the model. What one of them stored means nothing to another."""
    concessions: frozenset[Concession]
    settings: Json
    """Those that the agent gave, by our names for them."""

    def stored(self, turn: HistoryEntry, key: str) -> Any:
        """What this model kept of its own turn under `key`, or None."""
        ours = isinstance(turn.raw, dict) and turn.raw.get("origin") == self.origin
        return turn.raw.get(key) if ours and Concession.NO_REPLAY not in self.concessions else None


def call_id(position: int, index: int) -> str:
    """An id that only pairs a call with its result. Mistral wants nine letters or digits."""
    return f"c{position:05}{index:03}"


def document(file: Attachment) -> Json:
    """The fields of a PDF. Some servers go by its name."""
    return {"filename": f"{file.name.removesuffix('.pdf')}.pdf", "file_data": data_url(file)}


def read_call(name: str, arguments: str) -> ToolCall:
    args = json.loads(arguments.strip() or "{}")
    if isinstance(args, str):
        # Some servers encode arguments that the model had already encoded.
        args = json.loads(args or "{}")
    if not name or not isinstance(args, dict | None):
        raise ValueError("A tool call needs a name and an object.")
    return ToolCall(name, args or {})


def raise_any_error(sent: Json) -> None:
    """A server that has already answered 200 can only report a failure in the body."""
    if error := sent.get("error"):
        raise Refusal.within(error)
    if "error" in (sent.get("object"), sent.get("type")):
        raise Refusal.within(sent)
