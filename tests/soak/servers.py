"""`bots serve` under a supervisor that starts it again whenever it ends."""

import asyncio
import multiprocessing
import os
from pathlib import Path
from typing import NamedTuple

from tests.waiting import until

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["tests.soak.launcher"])


class Usage(NamedTuple):
    megabytes: int
    tasks: int
    descriptors: int


def _serve(*arguments):
    from tests.soak.launcher import serve

    serve(*arguments)


class Supervised:
    def __init__(self, number, target, env, folder):
        self._folder = folder
        self._log = folder / f"server-{number}.log"
        self._log.touch()
        self._arguments = (target, env | {"BOTS_PORT": "0"}, folder, self._log)
        self.ready = False
        self.exits = 0
        """How often it ended by itself after it was ready."""

    async def __aenter__(self):
        self._supervisor = asyncio.create_task(self._supervise())
        return self

    async def __aexit__(self, *_):
        self._supervisor.cancel()
        await asyncio.wait([self._supervisor])

    def signal(self, number):
        os.kill(self._process.pid, number)

    def kill(self):
        self.ready = False
        self._process.kill()

    def usage(self):
        pid = self._process.pid
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        return Usage(
            pages * os.sysconf("SC_PAGE_SIZE") >> 20,
            int((self._folder / f"tasks-{pid}").read_text()),
            len(os.listdir(f"/proc/{pid}/fd")),
        )

    def count(self, text):
        return self._log.read_text().count(text)

    async def _supervise(self):
        with self._log.open("rb") as log:
            while True:
                start = log.seek(0, os.SEEK_END)
                self._process = process = FORKS.Process(target=_serve, args=self._arguments)
                process.start()
                try:
                    while process.is_alive() and not self.ready:
                        await asyncio.sleep(0.02)
                        log.seek(start)
                        self.ready = b"Ready." in log.read()
                    while process.is_alive():
                        await asyncio.sleep(0.02)
                finally:
                    process.kill()
                    process.join()
                self.exits += self.ready
                self.ready = False


async def all_ready(servers):
    await until(lambda: all(server.ready for server in servers), 90)
