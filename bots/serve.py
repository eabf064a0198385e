"""`bots serve`: the runtime, its channels and the one HTTP listener, until a signal stops them."""

import asyncio
import logging
import signal
from contextlib import AsyncExitStack, suppress

from aiohttp import web

from adapters.stores import make_store
from bots import channels
from bots.assembly import running
from bots.settings import Settings, read_texts
from core.bot import Bot
from core.errors import ConfigError


async def serve(bot: Bot, settings: Settings) -> None:
    logging.basicConfig(level=logging.WARNING)
    task = asyncio.current_task()
    assert task
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(
            number, lambda: task.cancelling() or task.cancel()
        )
    with suppress(asyncio.CancelledError):
        await _serve(bot, settings)
    print("Stopped.", flush=True)


async def _serve(bot: Bot, settings: Settings) -> None:
    # In this order, staff means Slack's approval channel, else Telegram's staff group.
    platforms = [found for make in (channels.slack, channels.telegram) if (found := make(settings))]
    app = web.Application()
    for platform in platforms:
        app.add_routes(platform.routes())
    async with AsyncExitStack() as stack:
        listener = web.AppRunner(app, access_log=None)
        await listener.setup()
        stack.push_async_callback(listener.cleanup)
        try:
            await web.TCPSite(listener, settings.host, settings.port).start()
        except OSError as error:
            raise ConfigError(
                f"Cannot listen on {settings.host}:{settings.port}: {error.strerror}. "
                "Change BOTS_HOST or BOTS_PORT."
            ) from None
        store = make_store(settings.database)
        parts = await stack.enter_async_context(
            running(bot, settings, store, channels=platforms, texts=read_texts())
        )
        for name, line in parts.report.items():
            print(f"{name.capitalize():<9} {line}")
        print("Ready. Press Ctrl-C to stop.", flush=True)
        await asyncio.Event().wait()
