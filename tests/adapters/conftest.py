"""For the tests of a chat platform, whose own conftest says how to `build` its channel."""

import pytest

from tests.adapters.recording_host import RecordingHost


@pytest.fixture
def host():
    return RecordingHost()


@pytest.fixture
async def make(build):
    """Makes channels that point at the fake, with any changes, and closes them afterwards."""
    made = []

    def make(**changes):
        made.append(build(**changes))
        return made[-1]

    yield make
    for channel in made:
        await channel.close()


@pytest.fixture
async def channel(make, host):
    channel = make()
    await channel.start(host)
    return channel
