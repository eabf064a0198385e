from typing import ClassVar

import pytest

from adapters.telegram import TelegramChannel, receiving
from core.errors import StoreError
from tests.fakes.telegram import FakeTelegram
from tests.waiting import until


class RecordingHost:
    commands: ClassVar = {"start": "Begin again", "cancel": "Stop", "Not-A-Command": "Left out"}

    def __init__(self):
        self.received = []
        self.broken = False
        self.refusals = 0
        self.leader = True
        self.jobs = []
        self._taken = 0

    async def receive(self, *incoming):
        if self.broken:
            self.refusals += 1
            raise StoreError("locked")
        self.received += incoming

    async def leads(self, job):
        self.jobs.append(job)
        return self.leader

    async def next(self):
        await until(lambda: len(self.received) > self._taken)
        self._taken += 1
        return self.received[self._taken - 1]

    async def input(self):
        return (await self.next()).input


@pytest.fixture
async def telegram():
    async with FakeTelegram() as fake:
        yield fake


@pytest.fixture
def host():
    return RecordingHost()


@pytest.fixture
async def make(telegram, monkeypatch):
    """Make channels that point at the fake, and close them afterwards."""
    monkeypatch.setattr(receiving, "STANDBY_SECONDS", 0.01)
    channels = []

    def make(**settings):
        defaults = {"token": telegram.token, "api_url": telegram.url, "staff_chat": "-100"}
        channels.append(TelegramChannel(**defaults | settings))
        return channels[-1]

    yield make
    for channel in channels:
        await channel.close()


@pytest.fixture
async def channel(make, host):
    channel = make()
    await channel.start(host)
    return channel
