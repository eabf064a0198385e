"""Real servers on a real PostgreSQL."""

import asyncio
import signal
from contextlib import AsyncExitStack
from pathlib import Path

from tests.fakes.telegram import FakeTelegram
from tests.served import Server, telegram_env
from tests.waiting import until

FAILOVER_SECONDS = 15
BOT = """
import asyncio, os
from pathlib import Path
from bots import Event, Workflow

async def work(node_input: str):
    Path(f"{node_input}-in-{os.getpid()}").touch()
    while not Path(f"{node_input}-may-end").exists():
        await asyncio.sleep(0.01)
    yield Event(message=f"{node_input} by {os.getpid()}")

bot = Workflow(name="slow", edges=[("START", work)])
"""


async def test_work_and_polling_pass_from_a_frozen_replica_and_from_a_killed_one(postgres_url):
    Path("slow.py").write_text(BOT)
    async with FakeTelegram() as telegram, AsyncExitStack() as stack:
        env = telegram_env(telegram) | {"BOTS_DATABASE": postgres_url}
        servers = [Server("slow.py:bot", env=env) for _ in range(2)]
        await asyncio.gather(*map(stack.enter_async_context, servers))

        async def interrupt(word, number):
            """Signal the replica that is working on a message, and see the other answer it."""
            telegram.say(7, word)
            [mark] = await until(lambda: list(Path().glob(f"{word}-in-*")))
            other, owner = sorted(servers, key=lambda s: mark.name.endswith(f"-{s.process.pid}"))
            owner.process.send_signal(number)
            Path(f"{word}-may-end").touch()
            await telegram.wait(7, f"{word} by {other.process.pid}", timeout=FAILOVER_SECONDS)
            return owner, other

        # Two pollers would cut each other off, each time with a warning.
        await until(lambda: telegram.calls["getUpdates"])
        frozen, other = await interrupt("one", signal.SIGSTOP)
        assert "Not receiving" not in frozen.output + other.output
        frozen.process.send_signal(signal.SIGCONT)
        await until(lambda: "taken over" in frozen.output and "PostgreSQL again" in frozen.output)

        _, survivor = await interrupt("two", signal.SIGKILL)
        Path("three-may-end").touch()
        telegram.say(7, "three")
        await telegram.wait(7, "three", timeout=FAILOVER_SECONDS)
        last = survivor.process.pid
        assert telegram.texts(7) == [
            f"one by {other.process.pid}",
            f"two by {last}",
            f"three by {last}",
        ]
        password = postgres_url.partition("@")[0].rpartition(":")[2]
        assert password not in frozen.output + other.output
