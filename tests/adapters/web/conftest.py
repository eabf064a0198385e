import os
import secrets
import shutil
from contextlib import AsyncExitStack

import pytest
from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer

from adapters.stores import make_store
from adapters.web import Access, WebChannel, page_routes
from adapters.web.channel import address
from bots import Bot
from bots.assembly import running
from bots.models import Models
from bots.server.metrics import Metrics
from bots.settings import Settings
from core.channel import Incoming
from core.inputs import Message


class Site:
    """The page's routes on a real runtime and store, and a client that has the token."""

    token = "a-token-for-the-tests"
    visitor = "0123456789abcdef"

    async def open(self, stack, root, model=None, texts=None, accepts=(), ears=None, **given):
        bot = Bot(root, texts=texts or {}, emergencies=["chest pain"], accepts=accepts)
        settings = Settings(**given)
        self.channel, self.store = WebChannel(), make_store(settings.database)
        self.metrics = Metrics(self.store, [self.channel])
        access = Access(self.token, settings.host, settings.public_url)
        self.routes = page_routes(bot, self.channel, access)
        app = web.Application()
        app.add_routes([*self.routes, *self.metrics.routes()])
        self.client = await stack.enter_async_context(TestClient(TestServer(app)))
        self.link = str(self.client.make_url(f"/?token={self.token}"))
        self.admin = {"Authorization": f"Bearer {self.token}"}
        parts = running(
            bot,
            settings,
            self.store,
            models=Models(settings, model, transcriber=ears),
            channels=[self.channel],
            monitors=[self.channel.live, self.metrics],
        )
        self.runtime = (await stack.enter_async_context(parts)).runtime
        self.channel.connect(self.runtime)
        self.metrics.serving = True
        return self

    async def get(self, path, **query):
        response = await self.client.get(f"/api/{path}", params=query, headers=self.admin)
        assert response.status == 200, await response.text()
        return await response.json()

    async def post(self, path, **body):
        response = await self.client.post(f"/api/{path}", json=body, headers=self.admin)
        await self.runtime.settled()
        return response.status, await response.text()

    async def say(self, text, **more):
        """Send something, and return the chat once the bot has answered."""
        said = {"visitor": self.visitor, "id": secrets.token_hex(8), "text": text} | more
        assert await self.post("chat", **said) == (200, "{}")
        return await self.get("chat", visitor=said["visitor"])

    async def crowd(self, size, text):
        """So many visitors each say this."""
        for number in range(size):
            said = Message(address=address(f"{number:016x}"), text=text)
            await self.runtime.receive(Incoming(secrets.token_hex(8), said))
            await self.runtime.settled()

    async def order(self, card, action, **more):
        names = {"conversation": card["conversation"], "target": card["id"]}
        return await self.post("orders", action=action, **names | more)


async def write(page, text, label="Message"):
    await page.get_by_label(label, exact=True).fill(text)
    await page.keyboard.press("Enter")


@pytest.fixture
async def serving():
    async with AsyncExitStack() as stack:
        yield lambda root, model=None, **settings: Site().open(stack, root, model, **settings)


@pytest.fixture
async def page():
    """A tab in Chromium. The test fails if a script throws, or the page breaks its own policy."""
    builds = ("chromium-headless-shell", "chromium", "chromium-browser")  # the lightest first
    chromium = next(filter(None, map(shutil.which, builds)), None)
    if not chromium:
        stop = pytest.fail if os.environ.get("BOTS_TEST_NO_SKIPS") else pytest.skip
        stop("Chromium is not on PATH")
    from playwright.async_api import async_playwright, expect

    expect.set_options(timeout=20_000)
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=chromium, args=["--disable-background-networking"]
        )
        tab = await browser.new_page(viewport={"width": 1360, "height": 800})
        problems = []
        tab.on("pageerror", lambda error: problems.append(error))
        tab.on("console", lambda line: "Security Policy" in line.text and problems.append(line))
        yield tab
        await browser.close()
    assert problems == []
