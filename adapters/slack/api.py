"""The Web API: one connection pool, one attempt a call, and failures as `SendError`s."""

import logging
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

import aiohttp
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse
from slack_sdk.webhook.async_client import AsyncWebhookClient

from core.certificates import certificate_problem
from core.errors import SendError, SendLater, SendUnknown

CALL_SECONDS = 15.0

# The SDK quotes payloads and socket tickets at every level, errors included. This logger is outside
# the hierarchy, so no configuration turns it on, and Bolt copies its state to the ones it makes.
SILENT = logging.Logger("bots.slack.sdk", logging.CRITICAL + 1)
SILENT.disabled = True

BAD_TOKEN = {"invalid_auth", "not_authed", "account_inactive", "token_revoked", "token_expired"}
# A message outlives a bad token: it goes out once the setting is mended.
_NOT_NOW = BAD_TOKEN | {"ratelimited", "rate_limited", "service_unavailable"}
_MAYBE_DONE = {"internal_error", "fatal_error", "request_timeout"}


class Api:
    """Make it inside the event loop, and close it."""

    def __init__(self, token: str, url: str) -> None:
        timeout = aiohttp.ClientTimeout(total=CALL_SECONDS, connect=CALL_SECONDS / 3)
        self.session = aiohttp.ClientSession(timeout=timeout)
        # The default retry handler repeats a POST on a dropped connection, and so posts twice.
        self.client = AsyncWebClient(
            token, url, session=self.session, retry_handlers=[], logger=SILENT
        )
        # The SDK reads HTTPS_PROXY but not NO_PROXY.
        host = urlsplit(url).hostname or ""
        if host in ("localhost", "127.0.0.1", "::1") or proxy_bypass_environment(host):
            self.client.proxy = None

    @contextmanager
    def calling(self) -> Iterator[AsyncWebClient]:
        """The client, with whatever it raises turned into a `SendError` that quotes nobody."""
        try:
            yield self.client
        except SlackApiError as error:
            raise _refusal(error.response) from None
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
            raise SendLater(certificate_problem(error) or "unreachable") from None
        except TimeoutError:
            raise SendUnknown("timeout") from None
        except (aiohttp.ClientError, OSError, AttributeError, KeyError) as error:
            # The last two are how the SDK, and we, trip over an answer that is not Slack's.
            raise SendUnknown(type(error).__name__) from None

    async def respond(self, url: str, message: dict[str, Any]) -> None:
        """Post to an interaction's `response_url`, the only way to change an ephemeral message."""
        hook = AsyncWebhookClient(url, session=self.session, retry_handlers=[], logger=SILENT)
        hook.proxy = self.client.proxy
        with self.calling():
            answer = await hook.send_dict(message)
        if answer.status_code == 429:
            raise SendLater("ratelimited", retry_after(answer.headers))
        if answer.status_code != 200:
            raise SendError(f"http_{answer.status_code}")

    async def close(self) -> None:
        await self.session.close()


def retry_after(headers: Mapping[str, str]) -> float | None:
    after = headers.get("Retry-After", "")
    return float(after) if after.isdecimal() else None


def _refusal(response: object) -> SendError:
    if not isinstance(response, AsyncSlackResponse):
        return SendUnknown("unreadable_answer")
    status = response.status_code
    said = response.data.get("error") if isinstance(response.data, dict) else None
    code = said if isinstance(said, str) and re.fullmatch(r"\w{1,64}", said) else f"http_{status}"
    if status == 429 or code in _NOT_NOW:
        return SendLater(code, retry_after(response.headers))
    if status >= 500 or code in _MAYBE_DONE or code == "http_200":
        return SendUnknown(code)
    return SendError(code)
