"""One session with a server. The SDK's own errors can quote a header, so none is passed on."""

import asyncio
import json
import os
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import cache
from typing import Any

import httpx2
from mcp import Client, StdioServerParameters, stdio_client, types
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import MCPError, SessionNotFoundError

from adapters.mcp.target import Address, Program
from core.toolsets import OutcomeUnknown, ToolRefused, ToolUnavailable

MAX_PAGES = 100

_IN_DOUBT = (
    types.CONNECTION_CLOSED,
    types.REQUEST_TIMEOUT,
    types.INTERNAL_ERROR,
    types.PARSE_ERROR,
    types.INVALID_REQUEST,
)
"""The SDK gives the last three for a gateway's error page and for an answer that it cannot read."""

_trusted = cache(httpx2.create_ssl_context)
"""Reading the authorities' certificates stalls the event loop, so connections share them."""


class _TurnedAway(httpx2.RequestError):
    """An HTTP status which says that a call was not acted on."""

    def __init__(self, status: int) -> None:
        super().__init__(f"HTTP {status}")
        self.status = status


class Connection:
    """It opens at once, in a task of its own, since one task must enter and leave the SDK."""

    def __init__(self, target: Address | Program) -> None:
        self._target = target
        self._status = 0
        """That of the last answer to a POST. The SDK does not report it."""
        self._client: Client | None = None
        self._failure: BaseException | None = None
        self._settled = asyncio.Event()
        self.calls = 0
        """How many are waiting for their answers."""
        self._stopping = False
        self.task = asyncio.create_task(self._hold())

    def stop(self) -> None:
        """Begin to close. `task` ends once any program has exited."""
        if not self._stopping:  # A second cancellation would interrupt the SDK's clearing up.
            self._stopping = True
            self.task.cancel()

    async def list_tools(self) -> list[types.Tool]:
        """Raises `ToolUnavailable`. The caller limits the time."""
        await self._settled.wait()
        if self._client is None:
            raise ToolUnavailable(self._explain(self._failure))
        client, tools, cursor = self._client, [], None
        for _ in range(MAX_PAGES):
            try:
                page = await client.list_tools(cursor=cursor)
            except Exception as error:
                raise ToolUnavailable(self._explain(error)) from None
            tools += page.tools
            if not (cursor := page.next_cursor):
                return tools
        raise ToolUnavailable(f"Its list of tools has over {MAX_PAGES} pages.")

    async def call(self, name: str, args: dict[str, Any], timeout: float) -> types.CallToolResult:
        if self._client is None or self._stopping:
            raise ToolUnavailable("The connection has closed.")
        self.calls += 1
        try:
            async with asyncio.timeout(timeout):
                return await self._client.call_tool(name, args)
        except SessionNotFoundError:
            raise ToolUnavailable("The server has ended the session.") from None
        except MCPError as error:
            if isinstance(cause := error.__cause__, _TurnedAway):
                kind = ToolUnavailable if cause.status == 429 else ToolRefused
                raise kind(f"The server refused the call with HTTP {cause.status}.") from None
            if error.code in _IN_DOUBT:
                raise OutcomeUnknown(f"The call ended with error {error.code}.") from None
            raise ToolRefused(error.message) from None
        except Exception as error:
            raise OutcomeUnknown(f"The call ended with {type(error).__name__}.") from None
        finally:
            self.calls -= 1

    async def _hold(self) -> None:
        try:
            async with self._opened() as self._client:
                self._settled.set()
                await asyncio.Future()
        except Exception as error:
            self._failure = error
        finally:
            self._client = None
            self._settled.set()

    @asynccontextmanager
    async def _opened(self) -> AsyncIterator[Client]:
        async with AsyncExitStack() as stack:
            if isinstance(target := self._target, Program):
                # The SDK passes on only PATH, HOME and the like from our own environment.
                program = StdioServerParameters(
                    command=target.command, args=target.args, env=target.env
                )
                # What it prints may quote people's data, which our log promises to leave out.
                transport = stdio_client(program, stack.enter_context(open(os.devnull, "w")))  # noqa: SIM115
            else:
                http = httpx2.AsyncClient(
                    headers=target.headers,
                    verify=_trusted(),
                    timeout=None,
                    event_hooks={"response": [self._note]},
                )
                transport = streamable_http_client(
                    target.url,
                    http_client=await stack.enter_async_context(http),
                    keep_open_on_network_error=True,
                )
            client = Client(transport, cache=None, validate_tool_results=False)
            yield await stack.enter_async_context(client)

    async def _note(self, response: httpx2.Response) -> None:
        if response.request.method == "POST":
            self._status = status = response.status_code
            if status in (401, 403, 429):
                sent = json.loads(await response.request.aread())
                if sent.get("method") == "tools/call":
                    raise _TurnedAway(status)

    def _explain(self, error: BaseException | None) -> str:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if isinstance(self._target, Program):
            if isinstance(error, OSError):
                return (
                    f"{self._target.label} could not be started ({error.strerror}). Install it, "
                    "or give its full path as the command."
                )
            if isinstance(error, MCPError) and error.code == types.CONNECTION_CLOSED:
                return "Its program has exited. Run its command yourself to see why."
        elif error and isinstance(error.__cause__, httpx2.RequestError):
            why = type(error.__cause__).__name__
            return f"It could not be reached ({why}). Check that it is running, and the url."
        elif self._status >= 300:
            what = "the headers" if self._status in (401, 403) else "the url, and the server's log"
            return f"It answered HTTP {self._status}. Check {what}."
        why = f"error {error.code}" if isinstance(error, MCPError) else type(error).__name__
        return f"It did not list its tools ({why}). Check that it is an MCP server with tools."
