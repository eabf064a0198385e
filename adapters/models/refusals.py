"""Reading a server's "no". Statuses alone do not tell: a 429 can mean wait, pay or send less."""

import json
import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import Any

# "Billing" and "quota" alone prove nothing, since both appear in ordinary rate limits.
_UNPAID = re.compile(
    r"insufficient[_ ](quota|balance|credit|funds)|billing_(disabled|hard_limit|not_active)"
    r"|credit[_ ]balance|credits are depleted|spend(ing)?[_ ](cap|limit)|key limit exceeded"
    r'|budget has been exceeded|(requires|enable) billing|"quotaId": "\w*PerDay',
    re.IGNORECASE,
)
_TOO_LONG = re.compile(
    r"context[_ ](length|size|window)|maximum (prompt|model) length|input token count"
    r"|(prompt|input) (is )?too (long|large)|request[_ ]too[_ ]large|payload size exceeds"
    r"|reduce the length of the messages|string_above_max_length",
    re.IGNORECASE,
)
_BUSY = re.compile(r"overload|high demand|busy|capacity|slow[_ ]down|rate[_ ]limit", re.IGNORECASE)
_BLOCKED = re.compile(
    r'"code": "(content_filter|content_policy_violation|invalid_prompt)"|was flagged'
)
_ABOUT_A_FILE = re.compile(
    r"(image|audio) input|multi-?modal|mmproj|unsupported content"
    r"|failed to (load|decode) (image|audio)|cannot identify image|invalid data found",
    re.IGNORECASE,
)
ABOUT_A_SCHEMA = (
    r"json[_ ]?(schema|mode)|response[_ ]?(format|schema|mime)|text\.format|structured.output"
    r"|grammar"
)
_QUOTING = ("input", "flagged_input", "failed_generation")
_RETRY_INFO = re.compile(r'"retryDelay": "([\d.]+)s"')


@dataclass(eq=False)
class Refusal(Exception):
    """It never leaves the adapters, since it can quote a key or a user."""

    status: int
    body: Any
    """The error as it was sent. Servers nest it differently, so it is searched as text."""
    headers: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def within(cls, error: Any) -> "Refusal":
        """An error that came inside a 200, with the status that it would have had."""
        fields = error if isinstance(error, dict) else {}
        code = str(fields.get("code"))
        if re.fullmatch("[45][0-9][0-9]", code):
            return cls(int(code), error)
        return cls(400 if "invalid" in f"{code} {fields.get('type')}" else 500, error)

    @cached_property
    def text(self) -> str:
        return json.dumps(_unquoted(self.body), ensure_ascii=False)

    @property
    def blocked(self) -> bool:
        return bool(_BLOCKED.search(self.text))

    @property
    def message(self) -> str:
        """The server's own sentence, without any fields that quote the request back."""
        found = self.body
        while isinstance(found, dict | list) and found:
            if isinstance(found, list):
                found = found[0]
            else:
                keys = ("error", "message", "detail", "msg")
                found = next((found[key] for key in keys if found.get(key)), "")
        return str(found or "")

    @property
    def unpaid(self) -> bool:
        return self.status == 402 or bool(_UNPAID.search(self.text))

    @property
    def too_long(self) -> bool:
        return self.status == 413 or bool(_TOO_LONG.search(self.text))

    @property
    def about_a_file(self) -> bool:
        """Some servers say so with a 404 or a 5xx, as though the model were missing or down."""
        return self.status in (404, 500, 501) and bool(_ABOUT_A_FILE.search(self.text))

    @property
    def about_the_key(self) -> bool:
        return self.status in (401, 403) or "api key" in self.message.lower()

    @property
    def maybe_about_a_schema(self) -> bool:
        """Each server words this its own way, so any bad request with no known cause may be."""
        if self.throttled or self.blocked or self.unpaid or self.too_long or self.about_the_key:
            return False
        return self.status in (400, 422) or bool(re.search(ABOUT_A_SCHEMA, self.text, re.I))

    @property
    def passing(self) -> bool:
        return self.status in (408, 429, 499) or self.status >= 500

    @property
    def throttled(self) -> bool:
        return self.status in (429, 529) or bool(_BUSY.search(self.text))

    @property
    def after(self) -> float | None:
        """The seconds that the server asked us to wait."""
        header = self.headers.get("retry-after", "")
        info = _RETRY_INFO.search(self.text)
        for given, unit in (
            (self.headers.get("retry-after-ms", ""), 0.001),
            (header, 1),
            (info[1] if info else "", 1),
        ):
            with suppress(ValueError):
                if 0 <= float(given) < math.inf:
                    return float(given) * unit
        with suppress(ValueError):
            return max(0, parsedate_to_datetime(header).timestamp() - time.time())
        return None


def _unquoted(body: Any) -> Any:
    """An error without the fields that repeat the request, so that users' words decide nothing."""
    if isinstance(body, dict):
        return {key: _unquoted(value) for key, value in body.items() if key not in _QUOTING}
    return [_unquoted(item) for item in body] if isinstance(body, list) else body
