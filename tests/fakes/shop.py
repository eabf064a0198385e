"""A real MCP server, made with the SDK. Run as a program, it speaks over stdio."""

import json
import os
import socket
import sys
from pathlib import Path

import uvicorn
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError


class Shop:
    """Serves HTTP on loopback inside `async with`, on the same port each time."""

    def __init__(self, token=None):
        self.token, self.port = token, 0
        self.sold = []
        self.after_selling = []
        """What befalls each of the next sales, once it has had its effect."""
        self.statuses = []
        """A gateway's answers to the next calls, which then do not reach the server."""
        self.hangs = False
        self.mcp = MCPServer("shop", log_level="CRITICAL")
        self.mcp.add_tool(self.sell)
        self.mcp.add_tool(self.stock, name="stock.level")

    async def sell(self, item: str, count: int = 1) -> str:
        """Sell an item."""
        if item == "moon":
            raise ToolError("That is not for sale.")
        self.sold.append((item, count))
        if self.after_selling:
            await self.after_selling.pop(0)()
        return f"{count} {item}"

    async def stock(self) -> dict[str, int]:
        """Count what is left."""
        return {"pen": 3}

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/mcp"

    async def cut(self):
        for connection in list(self._http.server_state.connections):
            connection.transport.abort()

    async def _gateway(self, scope, receive, send):
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers, status = dict(scope["headers"]), None
        while self.hangs:
            if (await receive())["type"] == "http.disconnect":
                return None
        if self.token and headers.get(b"authorization") != f"Bearer {self.token}".encode():
            status = 401
        elif self.statuses and headers.get(b"mcp-method") == b"tools/call":
            status = self.statuses.pop(0)
        if not status:
            return await self._app(scope, receive, send)
        await send({"type": "http.response.start", "status": status})
        return await send({"type": "http.response.body", "body": repr(headers).encode()})

    async def start(self):
        listener = socket.create_server(("127.0.0.1", self.port))
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer takes 40 ms
        self.port, self._app = listener.getsockname()[1], self.mcp.streamable_http_app()
        config = uvicorn.Config(self._gateway, interface="asgi3", log_config=None, ws="none")
        config.load()
        self._http = uvicorn.Server(config)
        self._http.lifespan = config.lifespan_class(config)
        await self._http.startup([listener])

    async def stop(self):
        if self._http.started:
            self._http.started = False
            for server in self._http.servers:
                server.close()
            await self.cut()
            for task in self._http.server_state.tasks:
                task.cancel()
            await self._http.lifespan.shutdown()

    async def __aenter__(self):
        await self.start()
        return self

    async def __aexit__(self, *_):
        await self.stop()


if __name__ == "__main__":
    shop = Shop()

    async def die():
        Path("sold.json").write_text(json.dumps(shop.sold))
        os._exit(1)

    @shop.mcp.tool()
    def surroundings() -> dict[str, int | dict[str, str]]:
        print(os.environ, file=sys.stderr, flush=True)
        return {"pid": os.getpid(), "env": dict(os.environ)}

    if not Path("sold.json").exists():
        shop.after_selling.append(die)
    shop.mcp.run()
