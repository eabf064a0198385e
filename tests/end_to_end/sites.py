"""The real `bots serve`, with the fakes that it talks to."""

import asyncio
import secrets
import time
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from pathlib import Path

from tests.end_to_end.platforms import Slack, Telegram, eventually
from tests.end_to_end.together import Stage
from tests.fakes.gemini import FakeGemini
from tests.fakes.lab_brain import lab_brain
from tests.served import HURRIED_PATH, Server

TRANSPORTS = {
    "telegram-polling": Telegram,
    "telegram-webhook": partial(Telegram, over_http=True),
    "slack-socket": Slack,
    "slack-http": partial(Slack, over_http=True),
}
ONE_OF_EACH = ("telegram-polling", "slack-socket")
"""For scenarios that wait on a clock or a rate limit, where the transport changes nothing."""
CLERK = f"{Path(__file__).with_name('clerk.py')}:bot"

# Servers that all start at once would each take too long over their start-up checks.
_starting = asyncio.Semaphore(2)


class Site:
    def __init__(self, server, platforms, private):
        self.server, self._platforms, self._private = server, platforms, private
        self.platform = platforms[0]
        self.gemini = None

    @asynccontextmanager
    async def running(self):
        async with AsyncExitStack() as stack:
            for platform in self._platforms:
                await stack.enter_async_context(platform.fake)
                self.server.env |= platform.env(self.server)
            self.server.env["BOTS_LOG_LEVEL"] = "debug"
            async with _starting:
                await stack.enter_async_context(self.server)
            yield self

    def check(self):
        """What must hold after every scenario."""
        output = self.server.output
        for platform in self._platforms:
            assert platform.refused == []
            assert [secret for secret in platform.secrets if secret in output] == []
        assert [words for words in self._private if words in output] == []
        assert "Traceback" not in output and "Trouble in" not in output
        assert not (self.gemini and self.gemini.refusals)


class Office(Site):
    """Serves `clerk.py`, which reports and waits through files in the server's folder."""

    def ran(self, what):
        """How often a tool has run with this argument."""
        path = self.server.cwd / "ran"
        return path.read_text().splitlines().count(what) if path.exists() else 0

    async def slow_call(self, say):
        """Have the model called, and return a function that lets it answer."""
        name = secrets.token_hex(4)
        await say(f"slow {name}")
        await eventually((self.server.cwd / f"{name}.called").exists)
        return (self.server.cwd / f"{name}.go").touch


def office(toml="", transports=TRANSPORTS):
    """The clerk on each transport, with this `bots.toml`."""

    def build(transport, folder):
        (folder / "bots.toml").write_text(toml)
        private = ["You said", "hello", "parcel", "chest pain", "nurse", "2025550142"]
        return Office(Server(CLERK, cwd=folder), [TRANSPORTS[transport]()], private).running()

    return Stage(build, *transports)


class FrontDesk(Office):
    def skip(self, minutes):
        """Put the server's clock ahead."""
        with (self.server.cwd / "minutes").open("a") as file:
            file.write("." * minutes)


def _front_desk(transport, folder):
    """The clerk, whose staff came in at the last full hour, on a clock that can be put ahead."""
    (folder / "minutes").touch()
    hour = time.gmtime().tm_hour
    env = {
        "BOTS_STAFF_HOURS": "12:00-15:00",
        "BOTS_TIMEZONE": f"Etc/GMT{hour - 12:+}",  # where it is just past noon
        "PYTHONPATH": HURRIED_PATH,
    }
    server, private = Server(CLERK, cwd=folder, env=env), ["remark", "chest pain", "plenty"]
    return FrontDesk(server, [TRANSPORTS[transport]()], private).running()


FRONT_DESK = Stage(_front_desk, *ONE_OF_EACH)


@asynccontextmanager
async def _lab(model, folder):
    private = ["Jane", "Brien", "García", "555-1234", "555-0177", "blood work", "Lipid", "nurse"]
    async with FakeGemini(brain=lab_brain) as gemini:
        server = Server(cwd=folder, env=gemini.env if model == "gemini" else {})
        site = Site(server, [Telegram(), slack := Slack()], [*private, gemini.key])
        site.telegram, site.slack, site.gemini = site.platform, slack, gemini
        async with site.running():
            yield site


LAB = Stage(_lab, "gemini", "form")
