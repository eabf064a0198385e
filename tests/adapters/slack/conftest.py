import asyncio
import itertools

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from adapters.slack import SlackChannel
from core.errors import StoreError
from tests.fakes.slack import FakeSlack


class RecordingHost:
    def __init__(self):
        self.commands = {"cancel": "Stop", "help": "Explain"}
        self.seen = {}
        self.failures = 0
        self._delays = itertools.cycle([5, 0, 2])

    @property
    def inputs(self):
        return [incoming.input for incoming in self.seen.values()]

    async def receive(self, *incoming):
        # Commits take unequal times, so overlapping ones would finish out of order.
        for _ in range(next(self._delays)):
            await asyncio.sleep(0)
        if self.failures:
            self.failures -= 1
            raise StoreError("full")
        for one in incoming:
            self.seen.setdefault(one.key, one)


@pytest.fixture
def host():
    return RecordingHost()


@pytest.fixture
async def slack():
    async with FakeSlack() as fake:
        fake.ack_seconds = 1
        yield fake


@pytest.fixture
async def make(slack):
    """Makes channels from the fake's settings, with any changes, and closes them afterwards."""
    made = []

    def make(http=False, **changes):
        settings = {name[6:].lower(): value for name, value in slack.env(http).items()}
        made.append(SlackChannel(**settings | changes))
        return made[-1]

    yield make
    for channel in made:
        await channel.close()


@pytest.fixture
async def channel(make, host):
    channel = make()
    await channel.start(host)
    return channel


@pytest.fixture
async def webhook(make, slack):
    """A channel that is listening over HTTP, and is not started."""
    channel = make(http=True)
    app = web.Application()
    app.add_routes(channel.routes())
    async with TestServer(app) as server:
        slack.request_url = str(server.make_url("/webhooks/slack"))
        yield channel


@pytest.fixture(params=["socket", "http"])
def unstarted(request, make):
    return request.getfixturevalue("webhook") if request.param == "http" else make()


@pytest.fixture
async def either(unstarted, host):
    await unstarted.start(host)
    return unstarted
